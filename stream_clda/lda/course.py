"""Decides what each sweep of a fit does: cool, learn alpha, and count towards the average.

With a small beta a word rarely leaves the topics that it first fell into. So a fit starts with a
large beta and cools to the one that was asked for. Only sweeps at that beta are averaged.
"""

import math

import numpy as np
from scipy import sparse

from stream_clda.lda.sweep import Course

_LONG_DOCUMENTS = 100  # mean tokens, from which a chain mixes more slowly
_FIRST_BETA = 0.3  # for one token in each cell of the topic-word table; it grows with the root
_COOL_UNTIL = 0.65  # shares of the sweeps
_LEARN_FROM = 0.55
_KEEP_FROM, _KEEP_FROM_WITHOUT_COOLING = 0.7, 0.5
_LEARN_EVERY = 5
_MAX_KEPT = 30


def default_sweeps(counts: sparse.csr_matrix) -> int:
    """Enough for these (documents, words) counts that more would add little."""
    documents = np.count_nonzero(np.diff(counts.indptr))
    return 300 if counts.data.sum() >= _LONG_DOCUMENTS * documents else 150


def hot_beta(counts: sparse.csr_matrix, n_topics: int) -> float:
    """The beta that a fit with no given start cools from."""
    return _FIRST_BETA * math.sqrt(counts.data.sum() / (counts.shape[1] * n_topics))


def plan_course(sweeps: int, first_beta: float, beta: float, learns: bool, seed: int) -> Course:
    """The course of a fit. It uses only arithmetic that every processor rounds alike."""
    done, left = np.arange(1, sweeps + 1) / sweeps, np.arange(sweeps)[::-1]
    heat = np.maximum(1 - done / _COOL_UNTIL, 0)
    keep_from = _KEEP_FROM if first_beta > beta else _KEEP_FROM_WITHOUT_COOLING
    keep_every = 2 + int(sweeps * (1 - keep_from)) // _MAX_KEPT
    return Course(
        keys=np.random.PCG64(seed % 2**64).random_raw(sweeps),
        betas=(beta + max(first_beta - beta, 0) * heat * heat).astype(np.float32),
        learns=(done > _LEARN_FROM) & (left % _LEARN_EVERY == 0) & learns,
        keeps=(done > keep_from) & (left % keep_every == 0),
    )
