"""Draws the topics of a step's tokens, eight at once and without a branch.

Topics lie in rows of eight lanes: topic k is lane `k % 8` of row `k // 8`. A draw sums each
lane's weights down the rows, picks a lane by those totals, then picks a row inside the lane.
The number of rows is an argument, so one compilation serves any number of topics.

`scratch.sums` is (batches, rows, 8 tokens, 8 lanes). A step's last batch is filled up with the
tokens after it, whose draws nobody reads.
"""

from llvmlite import ir

from stream_clda.lda.schedule import BUNDLE
from stream_clda.lda.state import Scratch, State
from stream_clda.lda.vectors import FLOAT, INDEX, INT, LANES, Value, generated, repeat, transpose

_SUMS_PER_ROW = LANES * LANES
_FLOATS_PER_CACHE_LINE = 16
_DOCS_AHEAD = 32


@generated
def sum_weights(state: State, scratch: Scratch, first: Value, size: Value, beta: Value) -> None:
    """Sum the weights of `size` tokens, four a loop so that their addresses fit in registers."""
    stop = (size + (LANES - 1)) & -LANES
    repeat(size.like(0), stop, 4, lambda at: _sum(state, scratch, first, at, beta, 4, 1))


@generated
def sum_bundles(state: State, scratch: Scratch, first: Value, size: Value, beta: Value) -> None:
    """The same for bundles, whose tokens share the document's side of the product."""
    repeat(size.like(0), size, LANES, lambda at: _sum(state, scratch, first, at, beta, 8, BUNDLE))


def _sum(
    state: State, scratch: Scratch, first: Value, at: Value, beta: Value, tokens: int, bundle: int
) -> None:
    """Running sums of (word count + beta) * (document count + alpha) * scale."""
    sums = scratch.sums + (at & -LANES) * state.width + (at & (LANES - 1)) * LANES
    words = [state.word_topic + (state.words + first + at)[t] for t in range(tokens)]
    docs = [state.doc_topic + (state.docs + first + at)[t] for t in range(0, tokens, bundle)]

    def add_row(topic: Value, *before: Value) -> list[Value]:
        alpha, scale = state.alpha.vector(topic), scratch.scale.vector(topic)
        factors = [(doc.vector(topic) + alpha) * scale for doc in docs]
        totals = [
            total + (word.vector(topic) + beta) * factors[token // bundle]
            for token, (word, total) in enumerate(zip(words, before, strict=True))
        ]
        for token, total in enumerate(totals):
            (sums + topic * LANES)[token * LANES] = total
        return totals

    repeat(at.like(0), state.width, LANES, add_row, [beta.like(0).splat()] * tokens)


@generated
def pick_lanes(state: State, scratch: Scratch, first: Value, size: Value, key: Value) -> None:
    """Aim at a random point of each token's total weight, and find the lane that holds it.

    Fills `drawn` with the lanes, and `rests` with how far into its lane each point is.
    """

    def pick(at: Value) -> None:
        _prefetch(state, first + size + at)
        last_row = scratch.sums + at * state.width + (state.width - LANES) * LANES
        totals = transpose([last_row.vector(token * LANES) for token in range(LANES)])
        scratch.drawn[at], scratch.rests[at] = _descend(totals, _uniforms(first + at, key))

    repeat(size.like(0), size, LANES, pick)


def _prefetch(state: State, first: Value) -> None:
    """Ask for the word counts of a batch of the next step, and for two documents soon to come."""
    counts = [state.word_topic + (state.words + first)[token] for token in range(LANES)]
    for token in (0, LANES // 2):
        doc = (state.docs + first)[((first >> 4) + token) & (LANES - 1)]  # each in its turn
        counts.append(state.doc_topic + doc + state.width * _DOCS_AHEAD)

    def fetch(topic: Value) -> None:
        for start in counts:
            (start + topic).prefetch()

    repeat(first.like(0), state.width, _FLOATS_PER_CACHE_LINE, fetch)


def _uniforms(position: Value, key: Value) -> Value:
    """Eight numbers in [0, 1): a hash of `position`, `position + 1`, ... under a 64-bit key."""
    offsets = Value(key.builder, ir.Constant(ir.VectorType(INT, LANES), list(range(LANES))))
    bits = (offsets + position.cast("trunc", INT)) * 0x9E3779B9 + key.cast("trunc", INT)
    bits = (bits ^ bits >> 16) * 0x85EBCA6B ^ (key >> 32).cast("trunc", INT)
    bits = (bits ^ bits >> 13) * 0xC2B2AE35
    return ((bits ^ bits >> 16) >> 8).cast("sitofp", FLOAT) * 2.0**-24


def _descend(weights: list[Value], fraction: Value) -> tuple[Value, Value]:
    """Which weight holds this fraction of their sum, and how far into it, by a tree of sums."""
    levels = [weights]
    while len(level := levels[-1]) > 1:
        levels.append([left + right for left, right in zip(level[::2], level[1::2], strict=True)])
    rest = levels.pop()[0] * fraction
    lane = rest.like(0).cast("bitcast", INT)
    while levels:
        left = levels.pop()[0]
        passed = left <= rest
        lane, rest = lane + lane + passed.cast("zext", INT), rest - passed.choose(left, 0)
        levels = [
            list(
                map(passed.choose, level[len(level) // 2 :], level[: len(level) // 2], strict=True)
            )
            for level in levels
        ]
    return lane, rest


@generated
def pick_rows(state: State, scratch: Scratch, size: Value) -> None:
    """Turn each lane in `drawn` into a place in its batch's sums, by bisecting down the lane.

    Floats that are not negative order as their bits do, so the idle integer units do this.
    There must be two rows or more.
    """
    rows = state.width >> 3
    zeros = Value(rows.builder, rows.builder.ctlz((rows - 1).raw, ir.IntType(1)(0)))

    def pick(at: Value) -> None:
        drawn, rests, sums = scratch.drawn + at, scratch.rests + at, scratch.sums + at * state.width

        def halve(_: Value, left: Value, *places: Value) -> list[Value]:
            stride = (left >> 1) * _SUMS_PER_ROW
            probes, moved = sums + (stride - _SUMS_PER_ROW), []
            for token, place in enumerate(places):
                probe = (probes + token * LANES)[place].cast("bitcast", INT)
                passed = probe <= rests[token].cast("bitcast", INT)
                moved.append(passed.choose(place + stride, place))
            return [left - (left >> 1), *moved]

        lanes = [drawn[token].cast("zext", INDEX) for token in range(LANES)]
        _, *places = repeat(zeros, zeros.like(64), 1, halve, [rows, *lanes])
        for token, place in enumerate(places):
            drawn[token] = place.cast("trunc", INT)

    repeat(size.like(0), size, LANES, pick)


@generated
def name_topics(state: State, scratch: Scratch, size: Value) -> None:
    """Turn the places in `drawn` into topics. Rounding can overshoot the last one."""
    last = (state.n_topics - 1).cast("trunc", INT)

    def name(at: Value) -> None:
        place = scratch.drawn.vector(at)
        topic = (place >> 3 & -LANES) + (place & (LANES - 1))
        scratch.drawn[at] = (topic <= last).choose(topic, last)

    repeat(size.like(0), size, LANES, name)
