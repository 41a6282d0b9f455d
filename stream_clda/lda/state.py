"""The sampler's arrays. `width` is the number of topics, rounded up to whole vectors."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from stream_clda.lda.schedule import MAX_STEP, Schedule

_CACHE_LINE = 64


class State(NamedTuple):
    """What a draw reads and changes. Kernels see arrays, and generated code sees pointers."""

    words: Any  # uint32 (tokens,): where the token's row of `word_topic` starts
    docs: Any  # uint32 (tokens,): the same for `doc_topic`
    topics: Any  # uint16 (tokens,)
    word_topic: Any  # float32 (words * width,)
    doc_topic: Any  # float32 (documents * width,)
    alpha: Any  # float32 (width,)
    in_use: Any  # float32 (width,): 1 for a topic, and 0 for padding
    width: Any
    n_topics: Any
    n_words: Any


class Scratch(NamedTuple):
    """What one thread has to itself."""

    totals: Any  # int32 (width,): the tokens in each topic
    scale: Any  # float32 (width,): 1 / (total + words * beta)
    sums: Any  # float32 (step size * width,): running sums of weights
    drawn: Any  # uint32 (step size,)
    rests: Any  # float32 (step size,)


def new_state(schedule: Schedule, n_topics: int, alpha: float) -> State:
    """A state in which no token has a topic yet."""
    width, n_words = schedule.width, len(schedule.word_rows)
    in_use, alphas = _aligned_zeros(width, np.float32), _aligned_zeros(width, np.float32)
    in_use[:n_topics], alphas[:n_topics] = 1, alpha
    return State(
        schedule.words,
        schedule.docs,
        topics=np.zeros(schedule.steps[-1], np.uint16),
        word_topic=_aligned_zeros(n_words * width, np.float32),
        doc_topic=_aligned_zeros(len(schedule.doc_rows) * width, np.float32),
        alpha=alphas,
        in_use=in_use,
        width=width,
        n_topics=n_topics,
        n_words=n_words,
    )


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
