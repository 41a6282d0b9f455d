"""The LDA paper's check: on news articles, LDA predicts better than its two baselines."""

from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from benchmarks.corpora import ap, referee
from benchmarks.harness import print_table
from stream_clda.lda.fit import fit_lda

_SMOOTHING = (0.01, 0.1, 0.3, 1.0)  # each baseline gets its best
_ROUNDS = 30


def check_lda(shared: Path, quick: bool) -> None:
    counts = ap(shared)
    held = np.arange(counts.shape[0]) % 10 == 0
    training, held_out = counts[~held], counts[held]
    score = referee(shared).perplexity
    unigram = min(score(training.sum(axis=0).A + beta, held_out) for beta in _SMOOTHING)
    rows = (
        (
            count,
            unigram,
            min(_complete(*_mixture(training, count, beta), held_out) for beta in _SMOOTHING),
            score(fit_lda(training, count).topic_word + 0.01, held_out),
        )
        for count in ((10,) if quick else (10, 20, 50, 100))
    )
    title = f"AP: {training.shape[0]:,} articles fitted, {held_out.shape[0]} held out"
    print_table(title, ("Topics", "Unigram", "Mixture of unigrams", "LDA"), rows)


def _mixture(counts: sparse.csr_matrix, count: int, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """One topic for each document, by tempered EM: the logs of topic sizes and of topics."""
    belongs = np.random.default_rng(0).dirichlet(np.ones(count), counts.shape[0])
    for sharpness in np.geomspace(0.02, 1, _ROUNDS):
        sizes = np.log((belongs.sum(axis=0) + 1) / (len(belongs) + count))
        topics = counts.T @ belongs + beta
        topics = np.log(topics / topics.sum(axis=0))
        belongs = softmax(sharpness * (counts @ topics + sizes), axis=1)
    return sizes, topics


def _complete(sizes: np.ndarray, topics: np.ndarray, counts: sparse.csr_matrix) -> float:
    """The exact perplexity of one half given the other, on the halves that the referee draws."""
    seen = counts.copy()
    seen.data = np.random.default_rng(0).binomial(counts.data, 0.5)
    whole, half = (logsumexp(part @ topics + sizes, axis=1).sum() for part in (counts, seen))
    return float(np.exp((half - whole) / (counts.sum() - seen.sum())))
