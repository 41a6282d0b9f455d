"""Sweeps over all blocks, on one thread or several with the same result."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.compiling import kernel, subroutine
from stream_clda.lda.prior import Histograms, update_alpha
from stream_clda.lda.state import Scratch, State
from stream_clda.lda.step import sample_block
from stream_clda.lda.vectors import INDEX, Pointer, Value, generated

_FINISHED, _DIAGONAL = 0, 1
_PATIENCE = 200_000  # looks for a block, about 0.2 ms, before a thread goes to sleep


class Course(NamedTuple):
    """What each sweep does. Every array is (sweeps,)."""

    keys: NDArray[np.uint64]  # for its random numbers
    betas: NDArray[np.float32]
    learns: NDArray[np.bool_]  # whether it ends by updating alpha
    keeps: NDArray[np.bool_]  # whether its counts go into the average


class Work(NamedTuple):
    """What the threads share besides the state."""

    steps: NDArray[np.uint32]  # these four are the schedule's
    blocks: NDArray[np.int64]
    word_parts: NDArray[np.int64]
    doc_parts: NDArray[np.int64]
    progress: NDArray[np.int64]  # (2,): the blocks finished, and the open diagonal
    claims: NDArray[np.int64]  # (parts,): how many blocks of each word part threads have taken
    totals: NDArray[np.int32]  # (width,): the tokens in each topic when this diagonal began
    block_totals: NDArray[np.int32]  # (parts, width): as each of its blocks left them
    word_sums: NDArray[np.float32]  # sums of the state's counts over the kept sweeps
    doc_sums: NDArray[np.float32]
    histograms: Histograms


@kernel
def run_sweeps(
    state: State, scratch: Scratch, work: Work, course: Course, home: int, stop: int
) -> bool:
    """Sample blocks until sweep `stop`, or give up after waiting long for one.

    Every thread calls this. It looks first at the word part `home`, whose counts then stay in
    its cache. A block sees the topic totals as they were when its diagonal opened, plus its own
    changes, so it does not matter who samples it or when.
    """
    parts, looks = len(work.blocks), 0
    while looks < _PATIENCE:
        diagonal = _read(work.progress, _DIAGONAL)
        if diagonal >= stop * parts:
            return True
        looks += parts
        for offset in range(parts):
            part = (home + offset) % parts
            if _read(work.claims, part) == diagonal and _claim(work.claims, part, diagonal):
                _run_block(state, scratch, work, course, diagonal, part)
                if _increment(work.progress, _FINISHED) % parts == parts - 1:
                    _close_diagonal(state, work, course, diagonal)
                looks = 0
    return False


@subroutine
def _run_block(
    state: State, scratch: Scratch, work: Work, course: Course, diagonal: int, word_part: int
) -> None:
    parts, width = len(work.blocks), state.width
    sweep, doc_part = diagonal // parts, (word_part + diagonal) % parts
    for topic in range(width):
        scratch.totals[topic] = work.totals[topic]
    block, beta, key = work.blocks[doc_part, word_part], course.betas[sweep], course.keys[sweep]
    sample_block(state, scratch, work.steps, block, beta, key, sweep > 0)
    for topic in range(width):
        work.block_totals[word_part, topic] = scratch.totals[topic]
    if diagonal % parts == parts - 1 and course.keeps[sweep]:
        _keep(work.word_sums, state.word_topic, work.word_parts, word_part, width)
        _keep(work.doc_sums, state.doc_topic, work.doc_parts, doc_part, width)


@subroutine
def _keep(
    sums: NDArray[np.float32],
    counts: NDArray[np.float32],
    bounds: NDArray[np.int64],
    part: int,
    width: int,
) -> None:
    for cell in range(np.uint64(bounds[part] * width), np.uint64(bounds[part + 1] * width)):
        sums[cell] += counts[cell]


@subroutine
def _close_diagonal(state: State, work: Work, course: Course, diagonal: int) -> None:
    """Merge the blocks' totals and update alpha while no thread samples, then open the next."""
    parts = len(work.blocks)
    for topic in range(state.width):
        before = work.totals[topic]
        for part in range(parts):
            work.totals[topic] += work.block_totals[part, topic] - before
    if diagonal % parts == parts - 1 and course.learns[diagonal // parts]:
        update_alpha(state, work.totals, work.histograms)
    _increment(work.progress, _DIAGONAL)


@generated
def _read(counters: Pointer, which: Value) -> Value:
    builder = counters.builder
    return Value(builder, builder.load_atomic((counters + which).raw, "acquire", 8))


@generated
def _increment(counters: Pointer, which: Value) -> Value:
    """Add one atomically, and give the value before."""
    builder = counters.builder
    return Value(builder, builder.atomic_rmw("add", (counters + which).raw, INDEX(1), "acq_rel"))


@generated
def _claim(counters: Pointer, which: Value, seen: Value) -> Value:
    """Add one and give 1, unless another thread has changed the counter since it was `seen`."""
    builder = counters.builder
    outcome = builder.cmpxchg((counters + which).raw, seen.raw, (seen + 1).raw, "seq_cst")
    return Value(builder, builder.extract_value(outcome, 1)).cast("zext", INDEX)
