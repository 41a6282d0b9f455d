"""Topics as vectors over their heaviest words. Phrases never change a cosine."""

from collections.abc import Sequence
from itertools import islice
from math import hypot
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.topics.terms import Floats, Ints
from topics_schema.models import Terms

_MOST_FRESH = 512  # vectors made, after which the unused ones are dropped in any case


class _Vector(NamedTuple):
    terms: Terms  # held, so that its id is not reused
    words: list[str]
    codes: NDArray[np.uint32]
    direction: Floats
    length: float


class Space:
    """It remembers each topic's vector, since most topics stay the same from window to window.

    A word is known by its checksum, so no vocabulary builds up.
    """

    def __init__(self, heaviest: int) -> None:
        self._heaviest = heaviest
        self._used: dict[int, _Vector] = {}
        self._idle: dict[int, _Vector] = {}
        self._fresh = 0

    def rows(self, topics: Sequence[Terms]) -> csr_matrix:
        """A row of length one for each of these topics, over the words that they have."""
        vectors = list(map(self._vector, topics))
        columns, width, starts = _layout(vectors)
        weights = np.concatenate([vector.direction for vector in vectors])
        return csr_matrix((weights, columns, starts), (len(vectors), width))

    def usage(self, topics: Sequence[Terms], first: int) -> list[Terms]:
        """For the words of each of the `first` topics, how much all of the topics use them."""
        if not first:
            return []
        vectors = list(map(self._vector, topics))
        columns, _, starts = _layout(vectors)
        weights = np.concatenate([vector.direction for vector in vectors])
        weights *= np.repeat([vector.length for vector in vectors], np.diff(starts))
        totals = iter(np.bincount(columns, weights)[columns[: starts[first]]].tolist())
        return [dict(zip(vector.words, totals, strict=False)) for vector in vectors[:first]]

    def forget_unused(self) -> None:
        """Drop the vectors that were not used since the last call."""
        self._idle, self._used, self._fresh = self._used, {}, 0

    def _vector(self, terms: Terms) -> _Vector:
        key = id(terms)
        if key not in self._used:
            self._fresh += key not in self._idle
            if self._fresh > _MOST_FRESH:
                self.forget_unused()
            self._used[key] = self._idle.get(key) or _vector_of(terms, self._heaviest)
        return self._used[key]


def _vector_of(terms: Terms, heaviest: int) -> _Vector:
    words = [term for term in islice(terms, heaviest) if "_" not in term]
    codes = np.array(list(map(crc32, map(str.encode, words))), np.uint32)
    weights = list(map(terms.__getitem__, words))
    length = hypot(*weights)
    return _Vector(terms, words, codes, np.array(weights) / length, length)


def _layout(vectors: list[_Vector]) -> tuple[Ints, int, Ints]:
    """The column of each word, the number of columns, and where each vector starts."""
    codes, columns = np.unique(np.concatenate([v.codes for v in vectors]), return_inverse=True)
    return columns, len(codes), np.cumsum([0, *(len(vector.words) for vector in vectors)])
