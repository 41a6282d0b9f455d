"""A Markov chain over the topics of one corpus's tokens."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from stream_clda.lda.schedule import MAX_STEP, plan
from stream_clda.lda.sweep import Scratch, State, run_sweeps
from stream_clda.lda.vectors import LANES

_CACHE_LINE = 64
_WEIGHTS_PER_CALL = 500_000_000  # a fraction of a second, after which Python can see Ctrl-C


class Chain:
    """The sampler's state. Use it in a `with` block, which ends its threads.

    `word_topic`, (words, width), and `doc_topic`, (documents, width), are the current counts, in
    the schedule's row order. `alpha`, (topics,), may be changed between sweeps.
    """

    def __init__(
        self, counts: sparse.csr_matrix, n_topics: int, alpha: float, seed: int, threads: int
    ) -> None:
        n_docs, n_words = counts.shape
        width = -(-n_topics // LANES) * LANES
        self.schedule = plan(counts, width)
        words, docs, steps, blocks, *_ = self.schedule
        self.state = State(
            words, docs, steps, blocks,
            topics=np.zeros(steps[-1], np.uint16),
            word_topic=_aligned_zeros(n_words * width, np.float32),
            doc_topic=_aligned_zeros(n_docs * width, np.float32),
            part_totals=np.zeros((2, len(blocks), width), np.int32),
            alpha=_aligned_zeros(width, np.float32),
            n_topics=n_topics,
            n_words=n_words,
        )  # fmt: skip
        self.word_topic = self.state.word_topic.reshape(n_words, width)
        self.doc_topic = self.state.doc_topic.reshape(n_docs, width)
        self.alpha = self.state.alpha[:n_topics]
        self.alpha[:] = alpha
        self.swept = 0
        self._keys = np.random.PCG64(seed)
        self._scratches = [new_scratch(width) for _ in range(min(threads, len(blocks)))]
        self._helpers = ThreadPoolExecutor(len(self._scratches))
        self._sweeps_per_call = max(1, _WEIGHTS_PER_CALL // (len(words) * (width + 32)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._helpers.shutdown()

    def advance(self, sweeps: int, beta: float) -> None:
        """Draw every token's topic `sweeps` times."""
        own, *others = self._scratches
        for done in range(0, sweeps, self._sweeps_per_call):
            keys = self._keys.random_raw(min(self._sweeps_per_call, sweeps - done))
            job = np.zeros(2, np.int64), self.swept, keys, np.float32(beta)
            helping = [self._helpers.submit(run_sweeps, self.state, s, *job) for s in others]
            run_sweeps(self.state, own, *job)
            for helper in helping:
                helper.result()
            self.swept += len(keys)


def new_scratch(width: int) -> Scratch:
    """Working arrays for one thread."""
    return Scratch(
        totals=_aligned_zeros(width, np.int32),
        scale=_aligned_zeros(width, np.float32),
        sums=_aligned_zeros(MAX_STEP * width, np.float32),
        drawn=_aligned_zeros(MAX_STEP, np.uint32),
        rests=_aligned_zeros(MAX_STEP, np.float32),
    )


def _aligned_zeros(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line and shares none with another."""
    n_bytes = size * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + 2 * _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + n_bytes].view(dtype)
