"""Fits LDA to word counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.errors import UserError
from stream_clda.lda.chain import Chain
from stream_clda.lda.compiling import has_code
from stream_clda.lda.course import default_sweeps, hot_beta, plan_course
from stream_clda.lda.sweep import run_sweeps
from stream_clda.lda.vectors import padded

MAX_TOPICS = 2**16 - 1
MAX_SWEEPS = 10_000_000
PRIOR_RANGE = 1e-9, 1e6  # in which products of weights stay inside float32
_MAX_COUNT = 2**24  # float32 counts exactly up to here
_MAX_TOKENS = 2**31 - 1
_MAX_CELLS = 2**32 - 1
_FIRST_ALPHA = 0.1
_GUIDED_SWEEPS = 2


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
    start: NDArray[np.intp] | None = None,
) -> LdaFit:
    """Fit `counts`, (documents, words), which are whole numbers and not negative.

    `alpha=None` learns an asymmetric alpha. The result does not depend on `threads`.
    `start`, (documents,), is the topic that each document starts in, or -1 for none.
    """
    counts = _canonical(counts)
    _check_settings(n_topics, sweeps, [beta] if alpha is None else [alpha, beta])
    _check_size(counts, n_topics)
    if start is not None and (start.shape != counts.shape[:1] or (start >= n_topics).any()):
        raise ValueError(f"start needs a topic under {n_topics}, or -1, for each document")
    alphas = np.full(n_topics, alpha or _FIRST_ALPHA, np.float64)
    if not counts.nnz:
        topic_word = np.zeros((n_topics, counts.shape[1]), np.float32)
        return LdaFit(topic_word, np.zeros((counts.shape[0], n_topics), np.float32), alphas, 0)
    sweeps = sweeps or default_sweeps(counts)
    first_beta = hot_beta(counts, n_topics) if start is None else beta
    course = plan_course(sweeps, first_beta, beta, alpha is None, seed)
    chain = Chain(counts, n_topics, alphas[0], course)
    if start is not None:
        chain.guide(start, min(_GUIDED_SWEEPS, sweeps // 2), threads)
    chain.advance(sweeps - chain.swept, threads)
    if alpha is None:
        alphas[:] = chain.state.alpha[:n_topics]
    return LdaFit(*chain.averages(), alphas, sweeps)


def _canonical(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """A copy with one entry for each word that a document has."""
    counts = sparse.csr_matrix(counts, dtype=np.int64, copy=True)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def _check_settings(n_topics: int, sweeps: int | None, priors: list[float]) -> None:
    if not 1 <= n_topics <= MAX_TOPICS:
        raise UserError(f"LDA cannot fit {n_topics:,} topics. Ask for 1 to {MAX_TOPICS:,}.")
    if sweeps is not None and not 1 <= sweeps <= MAX_SWEEPS:
        raise UserError(f"LDA cannot run {sweeps:,} sweeps. Ask for 1 to {MAX_SWEEPS:,}.")
    least, most = PRIOR_RANGE
    for prior in priors:
        if not least <= prior <= most:
            raise UserError(f"LDA cannot use a prior of {prior}. Give {least:g} to {most:g}.")


def _check_size(counts: sparse.csr_matrix, n_topics: int) -> None:
    fix = "Fit smaller segments."
    if max(counts.shape) * padded(n_topics) > _MAX_CELLS:
        raise UserError(f"{counts.shape} counts by {n_topics:,} topics need over 16 GB. {fix}")
    n_tokens = counts.data.sum(dtype=np.float64)
    if n_tokens > _MAX_TOKENS:
        raise UserError(f"One fit takes up to {_MAX_TOKENS:,} tokens, not {n_tokens:,.0f}. {fix}")
    if n_tokens > _MAX_COUNT and max(counts.sum(axis=axis).max() for axis in (0, 1)) > _MAX_COUNT:
        raise UserError(f"A word or a document has over {_MAX_COUNT:,} tokens. {fix}")
