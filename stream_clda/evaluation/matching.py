"""The paper's comparison of two models: greedy pairing on the Jaccard index of top words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from stream_clda.query.topics import list_topics
from stream_clda.query.view import View

DIGITS = 4


class Match(NamedTuple):
    a: int  # a place in the first list
    b: int
    jaccard: float
    dice: float


class ComparedTopic(Struct, frozen=True):
    id: str
    label: str
    words: list[str]  # the top 20, as shown
    posts: int


class Pair(Struct, frozen=True):
    a: ComparedTopic
    b: ComparedTopic
    jaccard: float
    dice: float
    shared: list[str]


class Comparison(Struct, frozen=True):
    """The means are over the pairs, and None if there is no pair."""

    pairs: list[Pair]  # the closest first
    only_a: list[ComparedTopic]  # the largest first
    only_b: list[ComparedTopic]
    mean_jaccard: float | None
    mean_dice: float | None


def compare_states(view_a: View, view_b: View) -> Comparison:
    """Pair the global topics of two models, as users see them."""
    first, second = _topics(view_a), _topics(view_b)
    matches = match([set(each.words) for each in first], [set(each.words) for each in second])
    return Comparison(
        pairs=[_pair(first[found.a], second[found.b], found) for found in matches],
        only_a=_others(first, {found.a for found in matches}),
        only_b=_others(second, {found.b for found in matches}),
        mean_jaccard=_mean([found.jaccard for found in matches]),
        mean_dice=_mean([found.dice for found in matches]),
    )


def match(first: Sequence[Set[str]], second: Sequence[Set[str]]) -> list[Match]:
    """Take the closest free pair again and again. Topics that share no word are never paired."""
    candidates = sorted(
        (-shared / (len(first[a]) + len(second[b]) - shared), a, b)
        for a, counts in enumerate(overlaps(first, second))
        for b, shared in counts.items()
    )
    matches, free_a, free_b = [], set(range(len(first))), set(range(len(second)))
    for negated, a, b in candidates:
        if a in free_a and b in free_b:
            free_a.remove(a)
            free_b.remove(b)
            matches.append(Match(a, b, -negated, 2 * -negated / (1 - negated)))
    return matches


def overlaps(first: Sequence[Set[str]], second: Sequence[Set[str]]) -> Iterator[Counter[int]]:
    """For each of the first topics, how many words it shares with each of the second."""
    holders = defaultdict(list)
    for place, words in enumerate(second):
        for word in words:
            holders[word].append(place)
    return (Counter(chain.from_iterable(holders[word] for word in words)) for words in first)


def _topics(view: View) -> list[ComparedTopic]:
    rows = sorted(list_topics(view), key=lambda row: (-row.posts, int(row.id)))
    return [ComparedTopic(row.id, row.label, row.words, row.posts) for row in rows]


def _pair(a: ComparedTopic, b: ComparedTopic, found: Match) -> Pair:
    shared = [word for word in a.words if word in b.words]
    return Pair(a, b, round(found.jaccard, DIGITS), round(found.dice, DIGITS), shared)


def _others(topics: list[ComparedTopic], paired: set[int]) -> list[ComparedTopic]:
    return [topic for place, topic in enumerate(topics) if place not in paired]


def _mean(values: list[float]) -> float | None:
    return round(fmean(values), DIGITS) if values else None
