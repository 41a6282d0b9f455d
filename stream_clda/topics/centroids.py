"""Sums a global topic's members into its words and its activity."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from math import hypot
from operator import itemgetter

from stream_clda.topics.activity import Appearance, changed_activity, joined_activity
from stream_clda.topics.method import Method
from topics_schema.decisions import Centroid
from topics_schema.models import Terms

_LEAST_TYPICALITY = 0.05
_CENTROID_TERMS = 2  # times those of a local topic


def extended(centroid: Centroid, members: Sequence[Appearance], method: Method) -> Centroid:
    """A centroid with members added that are newer than its own."""
    by_window: defaultdict[int, list[Appearance]] = defaultdict(list)
    for member in members:
        by_window[member.start].append(member)
    terms, peak = centroid.terms, centroid.activity.peak_volume
    for _, found in sorted(by_window.items()):
        volume = sum(member.volume for member in found)
        peak = max(peak, volume)
        new = _summed(
            (member.weight * _typicality(member.local.terms, terms, method), member.local.terms)
            for member in found
        )
        terms = _heaviest(_renewed(terms, new, found[0].spoken, volume / peak, method), method)
    return Centroid(terms, changed_activity(centroid.activity, members))


def amended(
    base: Centroid, added: Sequence[Appearance], withdrawn: Sequence[Appearance], method: Method
) -> Centroid:
    """A sum whose members are no longer at hand, after one of its windows was fitted again."""

    def faded(member: Appearance) -> float:
        later = sum(start > member.start for start in base.activity.recent)
        return member.weight * method.decay**later

    parts = [(1.0, base.terms), *((faded(member), member.local.terms) for member in added)]
    parts += [(-faded(member), member.local.terms) for member in withdrawn]
    activity = changed_activity(base.activity, added, withdrawn)
    if activity.volume < 1e-6:
        return Centroid()
    return Centroid(_heaviest(_summed(parts), method) or base.terms, activity)


def joined(centroids: Sequence[Centroid], method: Method) -> Centroid:
    terms = _heaviest(_summed([(1.0, centroid.terms) for centroid in centroids]), method)
    return Centroid(terms, joined_activity([centroid.activity for centroid in centroids]))


def _summed(parts: Iterable[tuple[float, Terms]]) -> Terms:
    total: Terms = {}
    for factor, terms in parts:
        total |= {term: factor * weight + total.get(term, 0.0) for term, weight in terms.items()}
    return total


def _typicality(member: Terms, centroid: Terms, method: Method) -> float:
    """Its squared cosine, so that a member which only just belongs hardly changes the topic."""
    if not centroid or not method.weighted:
        return 1.0
    product = sum([weight * centroid.get(term, 0.0) for term, weight in member.items()])
    cosine = product / hypot(*member.values()) / hypot(*centroid.values())
    return max(_LEAST_TYPICALITY, cosine**2)


def _renewed(old: Terms, new: Terms, spoken: Container[str], size: float, method: Method) -> Terms:
    """Old terms fade, and faster if they have gone out of use. A small window fades them less."""
    kept, dropped = method.decay**size, method.disuse**size
    terms = {
        term: weight * (kept if term.partition("_")[0] in spoken else dropped)
        for term, weight in old.items()
    }
    return terms | {term: weight + kept * old.get(term, 0.0) for term, weight in new.items()}


def _heaviest(terms: Terms, method: Method) -> Terms:
    ranked = sorted(terms.items(), key=itemgetter(1), reverse=True)
    del ranked[_CENTROID_TERMS * method.local_terms :]
    while ranked and ranked[-1][1] < 1e-9:
        ranked.pop()
    return dict(ranked)
