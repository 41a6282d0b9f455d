"""Sums a global topic's members into its words and its activity."""

from collections import defaultdict
from collections.abc import Sequence

from stream_clda.topics.activity import Appearance, changed_activity, joined_activity
from stream_clda.topics.blending import Past, blended
from stream_clda.topics.lexicon import Vector
from stream_clda.topics.method import Method
from stream_clda.topics.space import Space
from topics_schema.decisions import Centroid
from topics_schema.models import Terms

_CENTROID_TERMS = 2  # times those of a local topic


def extended(
    centroid: Centroid, members: Sequence[Appearance], space: Space, method: Method
) -> Centroid:
    """A centroid with members added that are newer than its own."""
    by_window: defaultdict[int, list[Appearance]] = defaultdict(list)
    for member in members:
        by_window[member.start].append(member)
    vector, peak = space.vector(centroid.terms), centroid.activity.peak_volume
    for _, found in sorted(by_window.items()):
        volume = sum([member.volume for member in found])
        peak = max(peak, volume)
        vector = _renewed(vector, found, volume / peak, space, method)
    terms = space.terms(vector) if members else centroid.terms
    return Centroid(terms, changed_activity(centroid.activity, members))


def amended(
    base: Centroid,
    added: Sequence[Appearance],
    withdrawn: Sequence[Appearance],
    space: Space,
    method: Method,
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
    return Centroid(_summed(parts, space, method) or base.terms, activity)


def joined(centroids: Sequence[Centroid], space: Space, method: Method) -> Centroid:
    terms = _summed([(1.0, centroid.terms) for centroid in centroids], space, method)
    return Centroid(terms, joined_activity([centroid.activity for centroid in centroids]))


def _summed(parts: list[tuple[float, Terms]], space: Space, method: Method) -> Terms:
    vectors = [(factor, space.vector(terms)) for factor, terms in parts]
    return space.terms(blended(space.lexicon, vectors, _CENTROID_TERMS * method.local_terms))


def _renewed(
    old: Vector, members: list[Appearance], size: float, space: Space, method: Method
) -> Vector:
    """Old terms fade, and faster if they have gone out of use. A small window fades them less."""
    vectors = [(member.weight, space.vector(member.local.terms)) for member in members]
    spoken = space.vector(members[0].spoken).numbers
    past = Past(old, spoken, method.decay**size, method.disuse**size, method.weighted)
    return blended(space.lexicon, vectors, _CENTROID_TERMS * method.local_terms, past)
