"""Corpora drawn from known topics."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment


def planted(documents, length, topics=8, words=400, alpha=0.2, seed=0):
    """Counts, their topics and their mixtures."""
    random = np.random.default_rng(seed)
    topic_word = random.dirichlet(np.full(words, 0.05), topics)
    mixtures = random.dirichlet(np.broadcast_to(alpha, topics), documents)
    counts = random.multinomial(length, mixtures @ topic_word)
    return sparse.csr_matrix(counts), topic_word, mixtures


def match(truth, found):
    """For each true topic, the found topic that is paired with it, and their cosine."""
    truth, found = (m / np.linalg.norm(m, axis=1, keepdims=True) for m in (truth, found))
    cosines = truth @ found.T
    rows, columns = linear_sum_assignment(cosines, maximize=True)
    return columns, cosines[rows, columns]
