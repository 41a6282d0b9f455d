"""Topics as vectors. A cosine uses only their heaviest words, and no phrase."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from stream_clda.topics.lexicon import Lexicon, Vector
from stream_clda.topics.terms import Ints, unit_rows
from topics_schema.models import Terms

_MOST_FRESH = 1024  # vectors made, after which the unused ones are dropped in any case
_SPARE_TERMS = 20_000

_Known = dict[int, tuple[Vector, object]]  # by the id of its terms, which it holds for that reason


class Space:
    """It remembers each topic's vector, since most topics stay the same from window to window."""

    def __init__(self, heaviest: int) -> None:
        self.lexicon = Lexicon()
        self._heaviest = heaviest
        self._used: _Known = {}
        self._idle: _Known = {}
        self._fresh = 0
        self._enough = _SPARE_TERMS

    @property
    def cluttered(self) -> bool:
        """Whether so many of its terms are out of use that a new space should take its place."""
        if len(self.lexicon) > self._enough:
            held = chain(self._used.values(), self._idle.values())
            self._enough = _SPARE_TERMS + sum(len(vector.numbers) for vector, _ in held)
        return len(self.lexicon) > self._enough

    def vector(self, terms: Mapping[str, float]) -> Vector:
        key = id(terms)
        if key not in self._used:
            if key in self._idle:
                self._used[key] = self._idle.pop(key)
            else:
                weights = np.fromiter(terms.values(), np.float64, len(terms))
                self._remember(Vector(self.lexicon.numbers(terms), weights), terms)
        return self._used[key][0]

    def terms(self, vector: Vector) -> Terms:
        names = self.lexicon.names[vector.numbers]
        terms = dict(zip(names.tolist(), vector.weights.tolist(), strict=True))
        self._remember(vector, terms)
        return terms

    def rows(self, topics: Sequence[Terms]) -> csr_matrix:
        """A row of length one for each of these topics, over the words that they have."""
        words, starts = self._words(topics)
        firsts = self.lexicon.firsts(words.numbers)
        columns = (firsts == np.arange(len(firsts))).cumsum(dtype=np.int32) - 1
        shape = len(topics), columns.max(initial=-1) + 1
        return unit_rows(csr_matrix((words.weights, columns[firsts], starts), shape))

    def usage(self, topics: Sequence[Terms], first: int) -> list[Terms]:
        """For the words of each of the `first` topics, how much all of the topics use them."""
        if not first:
            return []
        words, starts = self._words(topics)
        firsts = self.lexicon.firsts(words.numbers)
        totals = np.bincount(firsts, words.weights)[firsts[: starts[first]]].tolist()
        names = self.lexicon.names[words.numbers[: starts[first]]].tolist()
        parts = map(slice, starts[:first].tolist(), starts[1:].tolist(), strict=False)
        return [dict(zip(names[part], totals[part], strict=True)) for part in parts]

    def word_total(self, terms: Terms) -> float:
        """The weight of a topic's words, without its phrases."""
        numbers, weights = self.vector(terms)
        return float(weights[self.lexicon.heads[numbers] == numbers].sum())

    def forget_unused(self) -> None:
        """Drop the vectors that were not used since the last call."""
        self._idle, self._used, self._fresh = self._used, {}, 0

    def _remember(self, vector: Vector, terms: object) -> None:
        self._fresh += 1
        if self._fresh > _MOST_FRESH:
            self.forget_unused()
        self._used[id(terms)] = vector, terms

    def _words(self, topics: Sequence[Terms]) -> tuple[Vector, Ints]:
        """The topics' heaviest words end to end, and where each topic starts."""
        vectors, top = list(map(self.vector, topics)), slice(self._heaviest)
        parts = [vector.numbers[top] for vector in vectors]
        numbers = np.concatenate(parts)
        weights = np.concatenate([vector.weights[top] for vector in vectors])
        (words,) = (self.lexicon.heads[numbers] == numbers).nonzero()
        starts = words.searchsorted(np.array([0, *map(len, parts)]).cumsum())
        return Vector(numbers[words], weights[words]), starts
