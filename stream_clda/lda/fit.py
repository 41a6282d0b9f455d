"""Fits LDA to word counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.lda.chain import Chain
from stream_clda.lda.compiling import has_code
from stream_clda.lda.prior import AlphaLearner
from stream_clda.lda.sweep import run_sweeps


@dataclass(frozen=True)
class LdaFit:
    """Counts without their priors, averaged over the last sweeps."""

    topic_word: NDArray[np.float32]  # (topics, words)
    doc_topic: NDArray[np.float32]  # (documents, topics)
    alpha: NDArray[np.float64]  # (topics,)
    sweeps: int


def is_compiled() -> bool:
    """False if the next fit has to compile the sampler first."""
    return has_code(run_sweeps)


def fit_lda(
    counts: sparse.csr_matrix,
    n_topics: int,
    *,
    sweeps: int | None = None,
    alpha: float | None = None,
    beta: float = 0.01,
    seed: int = 0,
    threads: int = 1,
) -> LdaFit:
    """Fit `counts`, (documents, words)."""
    counts = sparse.csr_matrix(counts, dtype=np.int64)
    sweeps = sweeps or 200
    if not counts.sum():
        n_docs, n_words = counts.shape
        topic_word = np.zeros((n_topics, n_words), np.float32)
        doc_topic = np.zeros((n_docs, n_topics), np.float32)
        return LdaFit(topic_word, doc_topic, np.full(n_topics, alpha or 0.1), 0)
    with Chain(counts, n_topics, alpha or 0.1, seed, threads) as chain:
        learner = AlphaLearner(chain.state, np.asarray(counts.sum(axis=1)).ravel())
        samples = max(1, min(10, sweeps // 20))
        while (left := sweeps - 5 * samples - chain.swept) > 0:
            chain.advance(min(left, 10), beta)
            if alpha is None:
                learner.update()
        word_topic, doc_topic = np.zeros_like(chain.word_topic), np.zeros_like(chain.doc_topic)
        for _ in range(samples):
            chain.advance(min(5, sweeps - chain.swept), beta)
            word_topic += chain.word_topic
            doc_topic += chain.doc_topic
    return LdaFit(
        np.ascontiguousarray(word_topic[chain.schedule.word_rows, :n_topics].T) / samples,
        doc_topic[chain.schedule.doc_rows, :n_topics] / samples,
        chain.alpha.astype(np.float64),
        chain.swept,
    )
