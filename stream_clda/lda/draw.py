"""Draws the topics of eight tokens at once, without a branch.

Topics lie in rows of eight lanes: topic k is lane `k % 8` of row `k // 8`. A draw sums each
lane's weights down the rows, picks a lane by those totals, then picks a row inside the lane.
The number of rows is an argument, so one compilation serves any number of topics.

`sums` holds the running sums of one batch of eight tokens: float32, (rows, 8 tokens, 8 lanes).
"""

from itertools import accumulate

from llvmlite import ir

from stream_clda.lda.vectors import (
    FLOAT,
    INDEX,
    INT,
    LANES,
    Pointer,
    Value,
    generated,
    repeat,
    transpose,
)

SUMS_PER_ROW = LANES * LANES
_TOKENS_PER_LOOP = 4  # their eight row addresses fit in registers


@generated
def sum_weights(
    sums: Pointer,
    offset: Value,
    words: Pointer,
    docs: Pointer,
    position: Value,
    word_topic: Pointer,
    doc_topic: Pointer,
    alpha: Pointer,
    beta: Value,
    scale: Pointer,
    rows: Value,
) -> None:
    """Fill `sums` with running sums of (word count + beta) * (document count + alpha) * scale.

    `words` and `docs`, (8,), say where each token's counts start in `word_topic` and `doc_topic`.
    `alpha` and `scale` are (rows * 8,), and `scale` is zero past the last topic.
    """
    sums, words, docs = sums + offset, words + position, docs + position

    def sum_some(tokens: range) -> None:
        counts = [(word_topic + words[token], doc_topic + docs[token]) for token in tokens]

        def add_row(row: Value, totals: list[Value]) -> list[Value]:
            at = row * LANES
            prior, factor = alpha.vector(at), scale.vector(at)
            totals = [
                total + (word.vector(at) + beta) * (doc.vector(at) + prior) * factor
                for total, (word, doc) in zip(totals, counts, strict=True)
            ]
            for token, total in zip(tokens, totals, strict=True):
                (sums + row * SUMS_PER_ROW)[token * LANES] = total
            return totals

        repeat(rows, [beta.like(0).splat()] * len(tokens), add_row)

    for first in range(0, LANES, _TOKENS_PER_LOOP):
        sum_some(range(first, first + _TOKENS_PER_LOOP))


def _uniforms(position: Value, key: Value) -> Value:
    """Eight numbers in [0, 1): a hash of `position`, `position + 1`, ... under a 64-bit key."""
    offsets = Value(key.builder, ir.Constant(ir.VectorType(INT, LANES), list(range(LANES))))
    bits = (offsets + position.cast("trunc", INT)) * 0x9E3779B9 + key.cast("trunc", INT)
    bits = (bits ^ bits >> 16) * 0x85EBCA6B ^ (key >> 32).cast("trunc", INT)
    bits = (bits ^ bits >> 13) * 0xC2B2AE35
    return ((bits ^ bits >> 16) >> 8).cast("sitofp", FLOAT) * 2.0**-24


@generated
def pick_lanes(
    lanes: Pointer,
    rests: Pointer,
    at: Value,
    sums: Pointer,
    rows: Value,
    position: Value,
    key: Value,
) -> None:
    """Aim at a random point of each token's total weight, and find the lane that holds it.

    Fills `lanes`, uint32 (8,), and `rests`, float32 (8,): how far into its lane each point is.
    """
    last_row = sums + at * rows * LANES + (rows - 1) * SUMS_PER_ROW
    totals = transpose([last_row.vector(token * LANES) for token in range(LANES)])
    *bounds, whole = accumulate(totals)
    target = whole * _uniforms(position, key)
    start = target.like(0)
    lane = start.cast("bitcast", INT)
    for bound in bounds:
        passed = bound <= target
        lane += passed.cast("zext", INT)
        start = passed.choose(bound, start)
    lanes[at], rests[at] = lane, target - start


@generated
def pick_rows(topics: Pointer, rests: Pointer, at: Value, sums: Pointer, rows: Value) -> None:
    """Turn the lanes in `topics`, uint32 (8,), into topics, by bisecting each lane's sums.

    Floats that are not negative order as their bits do, so the idle integer units do this.
    """
    topics, rests, sums = topics + at, rests + at, sums + at * rows * LANES
    depth = Value(rows.builder, rows.builder.ctlz((rows - 1).raw, ir.IntType(1)(0)))

    def halve(_: Value, state: list[Value]) -> list[Value]:
        left, *places = state
        stride = (left >> 1) * SUMS_PER_ROW
        probes = sums + (stride - SUMS_PER_ROW)
        for token, place in enumerate(places):
            probe = (probes + token * LANES)[place].cast("bitcast", INT)
            passed = probe <= rests[token].cast("bitcast", INT)
            places[token] = passed.choose(place + stride, place)
        return [left - (left >> 1), *places]

    lanes = [topics[token].cast("zext", INDEX) for token in range(LANES)]
    _, *places = repeat(rows.like(64) - depth, [rows, *lanes], halve)
    for token, place in enumerate(places):
        topics[token] += (place >> 3).cast("trunc", INT)
