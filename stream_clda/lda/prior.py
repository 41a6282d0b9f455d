"""Learns how common each topic is in documents: an asymmetric alpha.

This is Minka's fixed point for the Dirichlet-multinomial, on histograms of the counts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.compiling import subroutine
from stream_clda.lda.state import State

_ITERATIONS = 5
# A Gamma prior on each alpha keeps an unused topic possible, and one document's alpha finite.
_PSEUDO_COUNT, _RATE = 0.1, 1.0


class Histograms(NamedTuple):
    """How many documents have more than n tokens, for each n."""

    in_all: NDArray[np.float64]  # (longest document,)
    in_topic: NDArray[np.float64]  # topic k's histogram starts at bounds[k]
    bounds: NDArray[np.int64]  # (topics + 1,)


def new_histograms(lengths: NDArray[np.int64], n_topics: int) -> Histograms:
    """No count exceeds its topic's total or the longest document, so the size is O(tokens)."""
    in_all = (len(lengths) - np.cumsum(np.bincount(lengths)))[:-1].astype(np.float64)
    size = min(int(lengths.sum()), n_topics * len(in_all))
    return Histograms(in_all, np.zeros(size), np.zeros(n_topics + 1, np.int64))


@subroutine
def update_alpha(state: State, totals: NDArray[np.int32], histograms: Histograms) -> None:
    """Move the state's alpha towards the best one for its current counts."""
    in_all, in_topic, bounds = histograms
    for topic in range(state.n_topics):
        bounds[topic + 1] = bounds[topic] + min(totals[topic], len(in_all))
    _count_documents(state, in_topic, bounds)
    for _ in range(_ITERATIONS):
        alpha_sum = 0.0
        for topic in range(state.n_topics):
            alpha_sum += state.alpha[topic]
        exposure = _digamma_gaps(in_all, bounds[0], len(in_all), alpha_sum)
        for topic in range(state.n_topics):
            alpha = np.float64(state.alpha[topic])
            uses = alpha * _digamma_gaps(in_topic, bounds[topic], bounds[topic + 1], alpha)
            state.alpha[topic] = (uses + _PSEUDO_COUNT) / (exposure + _RATE)


@subroutine
def _count_documents(state: State, above: NDArray[np.float64], bounds: NDArray[np.int64]) -> None:
    """Set `above[bounds[k] + n]` to the number of documents with over n tokens of topic k."""
    for index in range(len(above)):
        above[index] = 0
    for token in range(len(state.topics)):
        topic = state.topics[token]
        count = np.int64(state.doc_topic[state.docs[token] + topic])
        above[np.uint64(bounds[topic] + count - 1)] += 1
    for topic in range(state.n_topics):
        documents = 0.0
        for size in range(bounds[topic + 1] - bounds[topic], 0, -1):
            documents += above[bounds[topic] + size - 1] / size
            above[bounds[topic] + size - 1] = documents


@subroutine
def _digamma_gaps(above: NDArray[np.float64], start: int, stop: int, prior: float) -> float:
    """The sum of digamma(count + prior) - digamma(prior), if `above[start + n]` counts exceed n."""
    total = 0.0
    for index in range(start, stop):
        if above[index] == 0:
            break
        total += above[index] / (prior + (index - start))
    return total
