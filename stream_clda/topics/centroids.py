"""Sums a global topic's members into its words and its activity."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from stream_clda.topics.activity import Appearance, changed_activity, joined_activity
from stream_clda.topics.method import Method
from stream_clda.topics.space import Space, Vector
from stream_clda.topics.terms import Floats, Ints
from topics_schema.decisions import Centroid
from topics_schema.models import Terms

_LEAST_TYPICALITY = 0.05
_LEAST_WEIGHT = 1e-9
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
    numbers = np.concatenate([vector.numbers for _, vector in vectors])
    weights = np.concatenate([factor * vector.weights for factor, vector in vectors])
    sums = np.bincount(space.lexicon.firsts(numbers), weights).astype(np.float64)
    return space.terms(_heaviest(numbers, sums, method))


def _renewed(
    old: Vector, members: list[Appearance], size: float, space: Space, method: Method
) -> Vector:
    """Old terms fade, and faster if they have gone out of use. A small window fades them less."""
    vectors = [space.vector(member.local.terms) for member in members]
    spoken = space.vector(members[0].spoken).numbers
    lexicon, end = space.lexicon, len(old.numbers)
    numbers = np.concatenate([old.numbers, *[vector.numbers for vector in vectors]])
    places = lexicon.firsts(numbers)  # a term is summed where it first occurs
    before, sums = np.zeros(len(numbers)), np.zeros(len(numbers))
    before[:end] = old.weights
    kept, dropped = method.decay**size, method.disuse**size
    fade = np.array([dropped, kept])[lexicon.among(lexicon.heads[numbers], spoken)]
    fade[places[end:]] = kept
    for member, vector in zip(members, vectors, strict=True):
        own = places[end : (end := end + len(vector.numbers))]
        typicality = _typicality(vector.weights, before[own], old) if method.weighted else 1.0
        sums[own] += member.weight * typicality * vector.weights
    return _heaviest(numbers, sums + fade * before, method)


def _typicality(member: Floats, shared: Floats, centroid: Vector) -> float:
    """Its squared cosine, so that a member which only just belongs hardly changes the topic."""
    squares = float(member.dot(member) * centroid.weights.dot(centroid.weights))
    return max(_LEAST_TYPICALITY, float(member.dot(shared)) ** 2 / squares) if squares else 1.0


def _heaviest(numbers: Ints, weights: Floats, method: Method) -> Vector:
    keep = min(np.count_nonzero(weights >= _LEAST_WEIGHT), _CENTROID_TERMS * method.local_terms)
    order = (-weights).argsort(kind="stable")[:keep]
    return Vector(numbers[order], weights[order])
