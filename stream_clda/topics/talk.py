"""How often words are used in a window. Unlike a topic's share, this owes nothing to the fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import sqrt

import numpy as np
from scipy.sparse import csr_matrix

_COMMON_WORDS = 4000
_FACTOR = 1.8  # by which a word's rate must rise
_SIGNIFICANT = 2.5  # standard deviations
_FEWEST_USES = 3  # of a word that was not used at all


def common_words(counts: csr_matrix, vocabulary: Sequence[str]) -> dict[str, int]:
    """The commonest words of a segment, with the number of posts that use each."""
    uses = np.bincount(counts.indices, minlength=len(vocabulary))
    order = np.argsort(-uses, kind="stable")[: min(_COMMON_WORDS, np.count_nonzero(uses > 1))]
    return dict(zip(map(vocabulary.__getitem__, order.tolist()), uses[order].tolist(), strict=True))


def leading_words(terms: Iterable[str]) -> list[str]:
    """The first ten words of a topic as it is shown."""
    return list(islice((word for term in terms for word in term.split("_")), 10))


@dataclass(frozen=True)
class Talk:
    """Some segments together."""

    posts: int
    tables: list[dict[str, int]]  # from `common_words`

    @classmethod
    def pooled(cls, parts: Sequence[Talk]) -> Talk:
        return cls(sum(part.posts for part in parts), [t for part in parts for t in part.tables])

    def uses(self, word: str) -> int:
        return sum([table.get(word) or _rare(table) for table in self.tables])

    def commoner(self, words: Iterable[str], other: Talk, factor: float = _FACTOR) -> int:
        """How many of the words are clearly commoner here than in the other."""
        scale = self.posts / other.posts
        return sum(_rose(self.uses(word), other.uses(word), scale, factor) for word in words)


def _rare(table: dict[str, int]) -> int:
    """A word that a full table lacks may be as common as its last one."""
    return next(reversed(table.values())) if len(table) == _COMMON_WORDS else 0


def _rose(uses: int, others: int, scale: float, factor: float) -> bool:
    if not others:
        return min(uses, uses / scale) >= _FEWEST_USES
    excess, deviation = uses - others * scale, sqrt((uses + others) * scale)
    return uses >= factor * others * scale and excess >= _SIGNIFICANT * deviation
