"""The words and the label under which a topic is shown."""

from collections.abc import Container, Iterable, Mapping
from itertools import islice

from topics_schema.models import Terms

SHOWN_WORDS = 20
CANDIDATES = 50  # only a topic's heaviest terms can be shown
_LABEL_WORDS = 3
_ABSORBED = 0.5  # a phrase stands for a word when it makes up this much of its use


def shown_words(terms: Terms, usage: Mapping[str, float], relevance: float) -> list[str]:
    """Rank by relevance (Sievert and Shirley, 2014), with phrases in place of their words.

    `usage` is how much all topics together use each word.
    """
    candidates = dict(islice(terms.items(), CANDIDATES))
    power = relevance - 1
    score = {w: weight * usage[w] ** power for w, weight in candidates.items() if "_" not in w}
    phrases = _phrases_by_word(candidates)
    shown: list[str] = []
    covered: set[str] = set()
    for word in sorted(score, key=score.__getitem__, reverse=True):
        if word in covered:
            continue
        covered.add(word)
        for parts in phrases.get(word, ()):
            if covered.intersection(parts) == {word}:
                covered.update(parts)
                shown.append("_".join(parts))
                break
        else:
            shown.append(word)
        if len(shown) == SHOWN_WORDS:
            break
    return shown


def _phrases_by_word(terms: Terms) -> dict[str, list[list[str]]]:
    """The phrases that can stand for each word, longest first."""
    found: dict[str, list[list[str]]] = {}
    phrases = [term for term in terms if "_" in term]
    for phrase in sorted(phrases, key=lambda phrase: -phrase.count("_")):
        parts = phrase.split("_")
        for word in parts:
            if terms[phrase] >= _ABSORBED * terms.get(word, 0.0):
                found.setdefault(word, []).append(parts)
    return found


def label_for(words: Iterable[str], taken: Container[str]) -> str:
    """The first few words, and more of them until no other topic has the same label."""
    label, used = "", list[str]()
    for word in words:
        if any(_forms_of_one_word(word, other) for other in used):
            continue
        used.append(word)
        label = ", ".join(used).replace("_", " ")
        if (len(used) >= _LABEL_WORDS or label.count(" ") >= _LABEL_WORDS) and label not in taken:
            break
    return label


def _forms_of_one_word(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return len(short) >= 4 and len(long) - len(short) <= 3 and long.startswith(short)
