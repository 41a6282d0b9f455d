"""Numbers for terms, so that topics can be added up and compared as arrays."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_clda.topics.terms import Floats, Ints


class Vector(NamedTuple):
    numbers: Ints  # in the lexicon
    weights: Floats


class Lexicon(dict[str, int]):
    """A term's number depends on when it was first seen, so no result may depend on it."""

    def __init__(self) -> None:
        self.names: NDArray[np.object_] = np.empty(1024, object)
        self.heads: Ints = np.empty(1024, np.intp)  # a phrase's first word, or the word itself
        self.scratch: Ints = np.empty(1024, np.intp)

    def __missing__(self, term: str) -> int:
        head = self[term.partition("_")[0]] if "_" in term else len(self)
        number = self[term] = len(self)
        if number == len(self.names):
            self.names, self.heads = np.tile(self.names, 2), np.tile(self.heads, 2)
            self.scratch = np.empty_like(self.heads)
        self.names[number], self.heads[number] = term, head
        return number

    def numbers(self, terms: Collection[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, terms), np.intp, len(terms))

    def firsts(self, numbers: Ints) -> Ints:
        """For each number, the place where it first occurs."""
        self.scratch[numbers[::-1]] = np.arange(len(numbers) - 1, -1, -1)
        return self.scratch[numbers]
