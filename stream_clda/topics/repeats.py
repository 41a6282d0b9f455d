"""Finds the posts that repeat an earlier one: copies, reposts cut short and bots' templates."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.lda.compiling import kernel
from stream_clda.text.tokens import Tokens
from stream_clda.topics.terms import Indices, Ints

_ROUNDS = 4  # of MinHash, each with two hashes
_LEAST_OVERLAP = 0.8  # Sørensen-Dice, between the two sets of words
_FEWEST_WORDS = 4  # in common

Marks = NDArray[np.uint64]


def exact_originals(tokens: Tokens) -> Ints:
    """For each post, the first with the same bag of words. Empty posts stay apart."""
    marks = np.random.PCG64(0).random_raw(len(tokens.vocabulary))
    totals = np.zeros(len(tokens.words) + 1, np.uint64)
    np.cumsum(marks[tokens.words], out=totals[1:])
    firsts = _firsts(np.diff(totals[tokens.offsets]))
    return np.where(np.diff(tokens.offsets) > 0, firsts, np.arange(len(firsts)))


def near_originals(counts: csr_matrix, posts: Ints) -> Ints:
    """For each of these posts, none of them empty, the first of them with nearly the same words."""
    if len(posts) < 2:
        return posts
    suspects = np.array([posts[_firsts(keys)] for keys in _signatures(counts, posts)])
    rounds, places = np.nonzero(suspects < posts)
    suspects, later = suspects[rounds, places], posts[places]
    shared, lengths = np.zeros_like(later), np.diff(counts.indptr)
    count_shared(counts.indptr, counts.indices, later, suspects, shared)
    needed = np.maximum(_FEWEST_WORDS, _LEAST_OVERLAP * (lengths[later] + lengths[suspects]) / 2)
    alike, repeating = shared >= needed, np.zeros(len(lengths), np.bool_)
    repeating[later[alike]] = True
    direct = alike & ~repeating[suspects]  # a chain of likenesses could end anywhere
    originals = posts.copy()
    np.minimum.at(originals, places[direct], suspects[direct])
    return originals


def _signatures(counts: csr_matrix, posts: Ints) -> Marks:
    """(rounds, posts). Posts with nearly the same words tend to agree in some round."""
    marks = np.random.PCG64(0).random_raw((2 * _ROUNDS, counts.shape[1]))
    least = np.full((len(posts), len(marks)), np.iinfo(np.uint64).max, np.uint64)
    find_least(counts.indptr, counts.indices, posts, marks.T.copy(), least)
    return (least[:, ::2] ^ least[:, 1::2]).T


@kernel
def find_least(starts: Indices, words: Indices, posts: Ints, marks: Marks, least: Marks) -> None:
    """Lower `least`, (posts, hashes), to the `marks`, (words, hashes), of each post's words."""
    for row in range(len(posts)):
        for place in range(starts[posts[row]], starts[posts[row] + 1]):
            for column in range(2 * _ROUNDS):
                if marks[words[place], column] < least[row, column]:
                    least[row, column] = marks[words[place], column]


@kernel
def count_shared(starts: Indices, words: Indices, left: Ints, right: Ints, shared: Ints) -> None:
    """Count the words that each pair of posts has in common. A post's words are sorted."""
    for pair in range(len(shared)):
        first, second = np.intp(starts[left[pair]]), np.intp(starts[right[pair]])
        while first < starts[left[pair] + 1] and second < starts[right[pair] + 1]:
            gap = words[first] - words[second]
            shared[pair] += gap == 0
            first += gap <= 0
            second += gap >= 0


def _firsts(keys: Marks) -> Ints:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]
