"""Collapsed Gibbs sweeps, on one thread or several with the same result."""

from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from stream_clda.lda.compiling import kernel, step
from stream_clda.lda.draw import pick_lanes, pick_rows, sum_weights
from stream_clda.lda.vectors import INDEX, LANES, Pointer, Value, generated

_yield_processor = types.ExternalFunction("sched_yield", types.int32())
_CLAIMED, _FINISHED = 0, 1


class State(NamedTuple):
    """What all threads share. `width` is the number of topics, rounded up to whole rows."""

    words: NDArray[np.uint32]  # these four are the schedule's
    docs: NDArray[np.uint32]
    steps: NDArray[np.uint32]
    blocks: NDArray[np.int64]
    topics: NDArray[np.uint16]  # (tokens,)
    word_topic: NDArray[np.float32]  # (words * width,)
    doc_topic: NDArray[np.float32]  # (documents * width,)
    part_totals: NDArray[np.int32]  # (2, document parts, width): before and after a diagonal
    alpha: NDArray[np.float32]  # (width,)
    n_topics: int
    n_words: int


class Scratch(NamedTuple):
    """What one thread has to itself."""

    totals: NDArray[np.int32]  # (width,): tokens in each topic
    scale: NDArray[np.float32]  # (width,): 1 / (total + words * beta)
    sums: NDArray[np.float32]  # (step size * width,)
    drawn: NDArray[np.uint32]  # (step size,)
    rests: NDArray[np.float32]  # (step size,)


@generated
def _increment(counters: Pointer, which: Value) -> Value:
    """Add one atomically, and give the value before."""
    builder = counters.builder
    return Value(builder, builder.atomic_rmw("add", (counters + which).raw, INDEX(1), "acq_rel"))


@generated
def _read(counters: Pointer, which: Value) -> Value:
    builder = counters.builder
    return Value(builder, builder.load_atomic((counters + which).raw, "acquire", 8))


@step
def _count(state: State, totals: NDArray[np.int32], token: int, topic: int, change: int) -> None:
    state.word_topic[state.words[token] + topic] += np.float32(change)
    state.doc_topic[state.docs[token] + topic] += np.float32(change)
    totals[topic] += change


@step
def draw_step(
    state: State, scratch: Scratch, first: int, size: int, beta: np.float32, key: np.uint64
) -> None:
    """Fill `scratch.drawn` with topics for `size` tokens from `first` on, changing no counts."""
    totals, scale, sums, drawn, rests = scratch
    width = len(scale)
    rows = width >> 3
    smoothing = beta * np.float32(state.n_words)
    for topic in range(width):
        scale[topic] = np.float32(topic < state.n_topics) / (np.float32(totals[topic]) + smoothing)
    for at in range(0, size, LANES):
        sum_weights(
            sums, at * width, state.words, state.docs, first + at,
            state.word_topic, state.doc_topic, state.alpha, beta, scale, rows,
        )  # fmt: skip
    for at in range(0, size, LANES):
        pick_lanes(drawn, rests, at, sums, rows, first + at, key)
    for at in range(0, size, LANES):
        pick_rows(drawn, rests, at, sums, rows)


@step
def _sample_block(
    state: State,
    scratch: Scratch,
    start: int,
    stop: int,
    beta: np.float32,
    key: np.uint64,
    placed: bool,
) -> None:
    """Take each step's tokens out of the counts, draw their topics, and put them back."""
    last_topic = np.uint32(state.n_topics - 1)
    for index in range(start, stop):
        first, end = np.uint64(state.steps[index]), np.uint64(state.steps[index + 1])
        if placed:
            for token in range(first, end):
                _count(state, scratch.totals, token, np.uint32(state.topics[token]), -1)
        draw_step(state, scratch, np.int64(first), np.int64(end - first), beta, key)
        for token in range(first, end):
            topic = min(scratch.drawn[token - first], last_topic)  # rounding can overshoot
            state.topics[token] = topic
            _count(state, scratch.totals, token, topic, 1)


@kernel
def run_sweeps(
    state: State,
    scratch: Scratch,
    progress: NDArray[np.int64],
    swept: int,
    keys: NDArray[np.uint64],
    beta: np.float32,
) -> None:
    """Run a sweep for each key, after `swept` earlier ones. The very first starts from no counts.

    Every thread calls this with the same `progress`, two zeros. Each claims the next block, and
    waits until the diagonals before it are finished. A block sees the topic totals as they were
    when its diagonal began, plus its own changes, so it does not matter who samples it or when.
    """
    parts, totals = len(state.blocks), scratch.totals
    while True:
        claim = _increment(progress, _CLAIMED)
        if claim >= len(keys) * parts * parts:
            return
        diagonal, part = claim // parts, claim % parts
        while _read(progress, _FINISHED) < diagonal * parts:
            _yield_processor()
        before = (swept * parts + diagonal) & 1
        for topic in range(len(totals)):
            total = 0
            for other in range(parts):
                total += state.part_totals[before, other, topic]
            totals[topic] = total
            state.part_totals[1 - before, part, topic] = (
                state.part_totals[before, part, topic] - total
            )
        sweep, word_part = diagonal // parts, (part + diagonal) % parts
        start, stop = state.blocks[part, word_part, 0], state.blocks[part, word_part, 1]
        _sample_block(state, scratch, start, stop, beta, keys[sweep], swept + sweep > 0)
        for topic in range(len(totals)):
            state.part_totals[1 - before, part, topic] += totals[topic]
        _increment(progress, _FINISHED)
