"""Sweeps over all blocks, on one thread or several with the same result."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.compiling import kernel, subroutine
from stream_clda.lda.prior import Histograms, update_alpha
from stream_clda.lda.state import Scratch, State
from stream_clda.lda.step import sample_block
from stream_clda.lda.vectors import INDEX, Pointer, Value, generated

CLAIMED, FINISHED, OPEN = 0, 1, 2
_PATIENCE = 200_000  # looks for a block, about 0.1 ms, before a thread goes to sleep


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
    progress: NDArray[np.int64]  # blocks CLAIMED, FINISHED, and OPEN to claims
    totals: NDArray[np.int32]  # (width,): the tokens in each topic when this diagonal began
    block_totals: NDArray[np.int32]  # (parts, width): as each of its blocks left them
    word_sums: NDArray[np.float32]  # sums of the state's counts over the kept sweeps
    doc_sums: NDArray[np.float32]


@kernel
def run_sweeps(
    state: State, scratch: Scratch, work: Work, course: Course, histograms: Histograms, stop: int
) -> bool:
    """Sample blocks until all before sweep `stop` are claimed, or give up waiting for one.

    Every thread calls this. A block sees the topic totals as they were when its diagonal began,
    plus its own changes, so it does not matter who samples it or when. Whoever finishes a
    diagonal opens the next.
    """
    parts, looks = len(work.blocks), 0
    while looks < _PATIENCE:
        claim = _read(work.progress, CLAIMED)
        if claim >= stop * parts * parts:
            return True
        looks += 1
        if claim < _read(work.progress, OPEN) and _take_next(work.progress, CLAIMED, claim):
            sweep, diagonal, part = claim // (parts * parts), claim // parts % parts, claim % parts
            _run_block(state, scratch, work, course, sweep, diagonal, part)
            if _add(work.progress, FINISHED, 1) % parts == parts - 1:
                _merge_totals(work)
                if diagonal == parts - 1 and course.learns[sweep]:
                    update_alpha(state, work.totals, histograms)
                _add(work.progress, OPEN, parts)
            looks = 0
    return False


@subroutine
def _run_block(
    state: State, scratch: Scratch, work: Work, course: Course, sweep: int, diagonal: int, part: int
) -> None:
    parts, width = len(work.blocks), state.width
    word_part = (part + diagonal) % parts
    for topic in range(width):
        scratch.totals[topic] = work.totals[topic]
    block, beta, key = work.blocks[part, word_part], course.betas[sweep], course.keys[sweep]
    sample_block(state, scratch, work.steps, block, beta, key, sweep > 0)
    for topic in range(width):
        work.block_totals[part, topic] = scratch.totals[topic]
    if diagonal == parts - 1 and course.keeps[sweep]:
        _keep(work.word_sums, state.word_topic, work.word_parts, word_part, width)
        _keep(work.doc_sums, state.doc_topic, work.doc_parts, part, width)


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
def _merge_totals(work: Work) -> None:
    for topic in range(len(work.totals)):
        before = work.totals[topic]
        for part in range(len(work.block_totals)):
            work.totals[topic] += work.block_totals[part, topic] - before


@generated
def _read(counters: Pointer, which: Value) -> Value:
    builder = counters.builder
    return Value(builder, builder.load_atomic((counters + which).raw, "acquire", 8))


@generated
def _add(counters: Pointer, which: Value, amount: Value) -> Value:
    """Add atomically, and give the value before."""
    builder = counters.builder
    return Value(builder, builder.atomic_rmw("add", (counters + which).raw, amount.raw, "acq_rel"))


@generated
def _take_next(counters: Pointer, which: Value, seen: Value) -> Value:
    """Add one and give 1, unless another thread has changed the counter since it was `seen`."""
    builder = counters.builder
    outcome = builder.cmpxchg((counters + which).raw, seen.raw, (seen + 1).raw, "seq_cst")
    return Value(builder, builder.extract_value(outcome, 1)).cast("zext", INDEX)
