"""Learns how common each topic is in documents: an asymmetric alpha."""

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.compiling import kernel, step
from stream_clda.lda.sweep import State

_ITERATIONS = 5
# A Gamma prior on each alpha keeps an unused topic possible, and one document's alpha finite.
_PSEUDO_COUNT, _RATE = 0.1, 1.0


class AlphaLearner:
    """Minka's fixed point for the Dirichlet-multinomial, on histograms of the counts."""

    def __init__(self, state: State, lengths: NDArray[np.int64]) -> None:
        self._state = state
        self._longer_than = (len(lengths) - np.cumsum(np.bincount(lengths)))[:-1].astype(np.float64)

    def update(self) -> None:
        """Move the state's alpha towards the best one for its current counts."""
        state = self._state
        # No count exceeds its topic's total or the longest document, so this is O(tokens).
        totals = state.part_totals.max(axis=0).sum(axis=0)[: state.n_topics]
        bounds = np.zeros(state.n_topics + 1, np.int64)
        np.cumsum(np.minimum(totals, len(self._longer_than)), out=bounds[1:])
        update_alpha(state, np.zeros(bounds[-1]), bounds, self._longer_than)


@step
def _digamma_gaps(above: NDArray[np.float64], start: int, stop: int, prior: float) -> float:
    """The sum of digamma(count + prior) - digamma(prior), if `above[start + n]` counts exceed n."""
    total = 0.0
    for index in range(start, stop):
        if above[index] == 0:
            break
        total += above[index] / (prior + (index - start))
    return total


@kernel
def update_alpha(
    state: State,
    above: NDArray[np.float64],
    bounds: NDArray[np.int64],
    longer_than: NDArray[np.float64],
) -> None:
    """`above[bounds[k] + n]`, zero at first, becomes the documents with over n tokens of topic k."""
    for token in range(len(state.topics)):
        topic = state.topics[token]
        count = np.int64(state.doc_topic[state.docs[token] + topic])
        above[np.uint64(bounds[topic] + count - 1)] += 1
    for topic in range(state.n_topics):
        documents = 0.0
        for count in range(bounds[topic + 1] - bounds[topic], 0, -1):
            documents += above[bounds[topic] + count - 1] / count
            above[bounds[topic] + count - 1] = documents
    for _ in range(_ITERATIONS):
        alpha_sum = 0.0
        for topic in range(state.n_topics):
            alpha_sum += state.alpha[topic]
        exposure = _digamma_gaps(longer_than, 0, len(longer_than), alpha_sum)
        for topic in range(state.n_topics):
            alpha = np.float64(state.alpha[topic])
            uses = alpha * _digamma_gaps(above, bounds[topic], bounds[topic + 1], alpha)
            state.alpha[topic] = (uses + _PSEUDO_COUNT) / (exposure + _RATE)
