"""Finds the posts that repeat an earlier one: copies, reposts cut short and bots' templates."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.text.tokens import Tokens
from stream_clda.topics.terms import Ints

_ROUNDS = 4  # of MinHash, each with two hashes
_LEAST_OVERLAP = 0.8  # Sørensen-Dice, between the two sets of words
_FEWEST_WORDS = 4  # in common


def exact_originals(tokens: Tokens) -> Ints:
    """For each post, the first with the same bag of words. Empty posts stay apart."""
    marks = np.random.PCG64(0).random_raw(len(tokens.vocabulary))
    totals = np.zeros(len(tokens.words) + 1, np.uint64)
    np.cumsum(marks[tokens.words], out=totals[1:])
    firsts = _firsts(np.diff(totals[tokens.offsets]))
    return np.where(np.diff(tokens.offsets) > 0, firsts, np.arange(len(firsts)))


def near_originals(counts: csr_matrix) -> Ints:
    """For each row, none of them empty, the first that has nearly the same words."""
    rows = np.arange(counts.shape[0])
    if len(rows) < 2:
        return rows
    marks = np.random.PCG64(0).random_raw((2 * _ROUNDS, counts.shape[1]))
    least = np.array([np.minimum.reduceat(m[counts.indices], counts.indptr[:-1]) for m in marks])
    suspects = np.concatenate([_firsts(keys) for keys in least[::2] ^ least[1::2]])
    later = np.tile(rows, _ROUNDS)
    later, suspects = later[suspects < later], suspects[suspects < later]
    lengths = np.diff(counts.indptr)
    shared = np.diff(counts[later].multiply(counts[suspects]).indptr)
    needed = np.maximum(_FEWEST_WORDS, _LEAST_OVERLAP * (lengths[later] + lengths[suspects]) / 2)
    later, suspects = later[shared >= needed], suspects[shared >= needed]
    direct = ~np.isin(suspects, later)  # a chain of likenesses could end anywhere
    np.minimum.at(rows, later[direct], suspects[direct])
    return rows


def _firsts(keys: NDArray[np.uint64]) -> Ints:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]
