"""Adds topics to a centroid's vector, term by term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream_clda.lda.compiling import kernel, subroutine
from stream_clda.topics.lexicon import Lexicon, Vector
from stream_clda.topics.terms import Floats, Ints

_LEAST_TYPICALITY = 0.05
_LEAST_WEIGHT = 1e-9


class Past(NamedTuple):
    """The centroid so far."""

    vector: Vector
    spoken: Ints  # words that are still in use
    kept: float  # the factor for those, and for the terms that a part has
    dropped: float  # for the rest
    judges: bool  # whether a part counts for less as it differs from this


_NO_PAST = Past(Vector(np.zeros(0, np.intp), np.zeros(0)), np.zeros(0, np.intp), 1.0, 1.0, False)


def blended(
    lexicon: Lexicon, parts: Sequence[tuple[float, Vector]], keep: int, past: Past = _NO_PAST
) -> Vector:
    """The heaviest terms of the faded past, plus each part times its factor."""
    vectors = [past.vector, *[vector for _, vector in parts]]
    numbers = np.concatenate([vector.numbers for vector in vectors])
    weights = np.concatenate([vector.weights for vector in vectors])
    sizes = np.array([len(vector.numbers) for vector in vectors])
    factors, sums = np.array([factor for factor, _ in parts], float), np.empty(len(numbers))
    fading, tables = (past.spoken, past.kept, past.dropped), (lexicon.heads, lexicon.scratch)
    count = blend(numbers, weights, sizes, factors, *fading, past.judges, *tables, keep, sums)
    return Vector(numbers[:count].copy(), sums[:count].copy())


@subroutine
def _fade(
    numbers: Ints, spoken: Ints, kept: float, dropped: float, heads: Ints, marks: Ints, out: Floats
) -> None:
    for at in range(len(numbers)):
        marks[heads[numbers[at]]] = 0
    for at in range(len(spoken)):
        marks[spoken[at]] = 1
    for at in range(len(numbers)):
        out[at] = kept if marks[heads[numbers[at]]] else dropped


@subroutine
def _typicality(
    numbers: Ints, weights: Floats, places: Ints, old: int, low: int, high: int
) -> float:
    """Its squared cosine, so that a member which only just belongs hardly changes the topic."""
    product = own = theirs = 0.0
    for at in range(old):
        theirs += weights[at] * weights[at]
    for at in range(low, high):
        own += weights[at] * weights[at]
        if places[numbers[at]] < old:
            product += weights[at] * weights[places[numbers[at]]]
    squared = product * product / (own * theirs)
    return squared if squared > _LEAST_TYPICALITY else _LEAST_TYPICALITY


@subroutine
def _rank(numbers: Ints, sums: Floats, keep: int) -> int:
    """Move the heaviest to the front, by insertion, as the old terms are nearly in order."""
    count = 0
    for at in range(len(sums)):
        number, weight = numbers[at], sums[at]
        if weight >= _LEAST_WEIGHT:
            place = count
            while place and sums[place - 1] < weight:
                numbers[place], sums[place] = numbers[place - 1], sums[place - 1]
                place -= 1
            numbers[place], sums[place] = number, weight
            count += count < keep
    return count


@kernel
def blend(
    numbers: Ints,
    weights: Floats,
    sizes: Ints,
    factors: Floats,
    spoken: Ints,
    kept: float,
    dropped: float,
    judges: bool,
    heads: Ints,
    places: Ints,
    keep: int,
    sums: Floats,
) -> int:
    """The vectors lie end to end, the old one first, and a term is summed where it first occurs.

    Returns the length of the result, which is at the front of `numbers` and `sums`.
    """
    old = low = sizes[0]
    _fade(numbers, spoken, kept, dropped, heads, places, sums)
    for at in range(len(numbers) - 1, -1, -1):
        places[numbers[at]] = at
    for at in range(old, len(numbers)):
        sums[places[numbers[at]]] = kept
    for at in range(len(numbers)):
        sums[at] = sums[at] * weights[at] if at < old else 0.0
    for part in range(len(factors)):
        factor, high = factors[part], low + sizes[part + 1]
        if judges and old:
            factor *= _typicality(numbers, weights, places, old, low, high)
        for at in range(low, high):
            sums[places[numbers[at]]] += factor * weights[at]
        low = high
    return _rank(numbers, sums, keep)
