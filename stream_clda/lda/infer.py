"""Topic mixtures of documents that the fit did not see."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse


def fold_in(
    counts: sparse.csr_matrix, topic_word: NDArray[np.floating], alpha: ArrayLike
) -> NDArray[np.float32]:
    """Mixtures, (documents, topics)."""
    counts = sparse.csr_matrix(counts)
    used, columns = np.unique(counts.indices, return_inverse=True)
    phi = np.ascontiguousarray(topic_word[:, used].T, np.float32)
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    theta = np.ones((counts.shape[0], len(topic_word)), np.float32)
    for _ in range(20):
        likelihood = np.einsum("ik,ik->i", theta[rows], phi[columns]) + 1e-30
        weights = sparse.csr_matrix(
            (counts.data / likelihood, columns, counts.indptr), (len(theta), len(used))
        )
        theta = (theta * (weights @ phi) + alpha).astype(np.float32)
    return theta / theta.sum(axis=1, keepdims=True)
