"""Gibbs steps: take a few tokens out of the counts, draw their topics, and put them back."""

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.compiling import subroutine
from stream_clda.lda.draw import name_topics, pick_lanes, pick_rows, sum_bundles, sum_weights
from stream_clda.lda.state import Scratch, State
from stream_clda.lda.vectors import FLOAT, INDEX, LANES, SHORT, Value, generated, repeat

_RESCALES_PER_SWEEP = 1024


@subroutine
def sample_block(
    state: State,
    scratch: Scratch,
    steps: NDArray[np.uint32],
    block: NDArray[np.int64],
    beta: np.float32,
    key: np.uint64,
    placed: bool,
) -> None:
    """Draw a topic for each token of a block. Unless `placed`, they are not in the counts yet."""
    rescale_at = np.int64(0)
    for index in range(block[0], block[2]):
        first, end = np.int64(steps[np.uint64(index)]), np.int64(steps[np.uint64(index + 1)])
        size = end - first
        if placed:
            _take_out(state, scratch, first, end)
        if first >= rescale_at:
            _rescale(state, scratch, beta)
            rescale_at = first + len(state.topics) // _RESCALES_PER_SWEEP
        if index < block[1]:
            sum_bundles(state, scratch, first, size, beta)
        else:
            sum_weights(state, scratch, first, size, beta)
        pick_lanes(state, scratch, first, size, key)
        if state.width > LANES:
            pick_rows(state, scratch, size)
        name_topics(state, scratch, size)
        _put_back(state, scratch, first, end)


@generated
def _take_out(state: State, scratch: Scratch, first: Value, end: Value) -> None:
    repeat(first, end, 1, lambda token: _count(state, scratch, token, state.topics[token], -1))


@generated
def _put_back(state: State, scratch: Scratch, first: Value, end: Value) -> None:
    def put(token: Value) -> None:
        topic = scratch.drawn[token - first]
        state.topics[token] = topic.cast("trunc", SHORT)
        _count(state, scratch, token, topic, 1)

    repeat(first, end, 1, put)


def _count(state: State, scratch: Scratch, token: Value, topic: Value, change: int) -> None:
    topic = topic.cast("zext", INDEX)
    word, doc = state.words[token], state.docs[token]
    (state.word_topic + topic)[word] += change
    (state.doc_topic + topic)[doc] += change
    scratch.totals[topic] += change


@generated
def _rescale(state: State, scratch: Scratch, beta: Value) -> None:
    smoothing = beta * state.n_words.cast("sitofp", FLOAT)

    def divide(topic: Value) -> None:
        totals = scratch.totals.vector(topic).cast("sitofp", FLOAT)
        scratch.scale[topic] = state.in_use.vector(topic) / (totals + smoothing)

    repeat(state.width.like(0), state.width, LANES, divide)
