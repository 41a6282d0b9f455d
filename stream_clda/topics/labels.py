"""The words and the label under which a topic is shown."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice

from stream_clda.topics.terms import is_phrase, stack
from topics_schema.models import Terms

SHOWN_WORDS = 20
CANDIDATES = 50  # only a topic's heaviest terms can be shown
_LABEL_WORDS = 3
_ABSORBED = 0.5  # a phrase stands for a word when it makes up this much of its use


def background(centroids: Sequence[Terms]) -> Terms:
    """How much each term is used by all of these topics together."""
    matrix, vocabulary = stack(centroids, 2 * CANDIDATES)
    return dict(zip(vocabulary, matrix.sum(axis=0).A1.tolist(), strict=True))


def shown_words(terms: Terms, usage: Mapping[str, float], relevance: float) -> list[str]:
    """Rank by relevance (Sievert and Shirley, 2014), with phrases in place of their words."""
    candidates = dict(islice(terms.items(), CANDIDATES))
    score = {
        word: weight / max(usage.get(word, 0.0), 1e-12) ** (1 - relevance)
        if word in usage
        else weight**relevance
        for word, weight in candidates.items()
        if not is_phrase(word)
    }
    phrases = sorted(filter(is_phrase, candidates), key=lambda phrase: -phrase.count("_"))
    shown: list[str] = []
    covered: set[str] = set()
    for word in sorted(score, key=score.__getitem__, reverse=True):
        if word not in covered and len(shown) < SHOWN_WORDS:
            shown.append(_phrase_for(word, phrases, candidates, covered))
            covered.update(shown[-1].split("_"))
    return shown


def _phrase_for(word: str, phrases: list[str], weights: Terms, covered: set[str]) -> str:
    for phrase in phrases:
        if word in phrase and weights[phrase] >= _ABSORBED * weights[word]:
            parts = phrase.split("_")
            if word in parts and covered.isdisjoint(parts):
                return phrase
    return word


def label_for(words: Iterable[str], taken: Container[str]) -> str:
    """The first few words, and more of them until no other topic has the same label."""
    label = ""
    for count, word in enumerate(words, 1):
        label += (", " if label else "") + word.replace("_", " ")
        if (count >= _LABEL_WORDS or label.count(" ") >= _LABEL_WORDS) and label not in taken:
            break
    return label
