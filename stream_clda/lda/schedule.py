"""Orders a corpus's tokens into steps and blocks, from the data alone.

A step is a few tokens that hardly affect each other, so they can be drawn together. It holds one
token of a document, or a bundle of four if the document is long, and repeats only frequent words.

Documents and words are each cut into the same number of parts. A block is one part of the
documents by one part of the words. The blocks of a diagonal share no counts, so threads can
sample them side by side.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.lda.compiling import kernel
from stream_clda.lda.vectors import LANES, padded

MAX_STEP = 32
BUNDLE = 4
_LONG = 48  # tokens in a document whose bundles hide at most 1/16 of it from a draw
_TOKENS_PER_REPEAT = 32  # a word may repeat in a step once for each so many of its tokens
_MIN_STEPS = 32  # a step holds no more of the corpus than 1 / this
_FAR_FROM = 1_000_000  # tokens, from which few words' counts are still cached when they recur
_WORD_BITS = 32
_PARTS_FROM = ((10_000_000, 8), (1_000_000, 4), (20_000, 2), (0, 1))  # tokens, parts


class Schedule(NamedTuple):
    """Tokens in sampling order, for count tables with `width` columns."""

    width: int
    words: NDArray[np.uint32]  # each token's word row * width
    docs: NDArray[np.uint32]  # each token's document row * width
    steps: NDArray[np.uint32]  # step s is the tokens steps[s]:steps[s + 1]
    blocks: NDArray[np.int64]  # (document part, word part, 3): steps of bundles, of the rest, end
    word_rows: NDArray[np.intp]  # the row of each word
    doc_rows: NDArray[np.intp]  # the row of each document
    word_parts: NDArray[np.int64]  # each part's first row, and the end
    doc_parts: NDArray[np.int64]
    lengths: NDArray[np.int64]  # the tokens in each document


class _Draft(NamedTuple):
    """A schedule in the making."""

    tokens: NDArray[np.uint32]  # word rows, by document row and then by word row
    quotas: NDArray[np.int64]  # (words,): the most tokens of a word in one step
    uses: NDArray[np.int64]  # (words,): its tokens in the current step
    waiting: NDArray[np.int64]  # (documents, 3): document, next token, turns left
    words: NDArray[np.uint32]
    docs: NDArray[np.uint32]
    steps: NDArray[np.uint32]


def plan(counts: sparse.csr_matrix, n_topics: int) -> Schedule:
    """Schedule `counts`, (documents, words), which are whole numbers with no repeated entry."""
    lengths = np.diff(np.append(0, np.cumsum(counts.data))[counts.indptr])
    frequencies = np.bincount(counts.indices, counts.data, counts.shape[1]).astype(np.int64)
    n_tokens, width = int(lengths.sum()), padded(n_topics)
    parts = next(parts for least, parts in _PARTS_FROM if n_tokens >= least)
    doc_order, doc_rows, doc_parts = _deal(lengths, parts)
    word_order, word_rows, word_parts = _deal(frequencies, parts)
    cells = np.repeat(doc_rows << _WORD_BITS, np.diff(counts.indptr)) | word_rows[counts.indices]
    quotas = 1 + frequencies[word_order] // _TOKENS_PER_REPEAT
    is_long = (lengths[doc_order] >= _LONG) & (_step_size(n_tokens, width, BUNDLE) > 1)
    tokens, runs = _runs(cells, counts.data, word_parts, quotas, is_long)
    draft = _new_draft(tokens, quotas)
    blocks = _fill(draft, runs, doc_parts, width)
    words, docs, steps = draft.words, draft.docs, draft.steps[: blocks.max() + 1].copy()
    words *= width
    docs *= width
    return Schedule(
        width, words, docs, steps, blocks, word_rows, doc_rows, word_parts, doc_parts, lengths
    )


def _fill(
    draft: _Draft, runs: NDArray[np.int64], doc_parts: NDArray[np.int64], width: int
) -> NDArray[np.int64]:
    """Write each block's steps of bundles, then those of single tokens. Gives the blocks."""
    starts, bundles, singles = runs
    blocks, n_steps = np.empty((len(starts), len(starts), 3), np.int64), 0
    kinds = (BUNDLE, starts, bundles), (1, starts + BUNDLE * bundles, singles)
    for doc_part, word_part in np.ndindex(blocks.shape[:2]):
        bounds, docs = [n_steps], doc_parts[doc_part : doc_part + 2]
        for bundle, firsts, turns in kinds:
            size = _step_size(len(draft.tokens), width, bundle)
            n_steps = add_steps(
                draft, n_steps, size, bundle, firsts[word_part], turns[word_part], *docs
            )
            bounds.append(n_steps)
        blocks[doc_part, word_part] = bounds
    return blocks


def _step_size(n_tokens: int, width: int, bundle: int) -> int:
    """As many tokens as stay in the first-level cache, or one for exact sampling."""
    shared = bundle > 1 and n_tokens < _FAR_FROM
    fits = MAX_STEP if width <= 32 + 32 * shared else 16 if width <= 128 else LANES
    return min(fits, n_tokens // _MIN_STEPS // LANES * LANES) or 1


def _deal(sizes: NDArray[np.int64], parts: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Deal items to parts in turn, largest first: their order, their rows and the parts' bounds."""
    ranked = np.argsort(-sizes, kind="stable")
    hands = [ranked[part::parts] for part in range(parts)]
    order, rows = np.concatenate(hands), np.empty_like(ranked)
    rows[order] = np.arange(len(order))
    return order, rows, np.cumsum([0, *map(len, hands)], dtype=np.int64)


def _runs(
    cells: NDArray[np.int64],
    repeats: NDArray[np.int64],
    word_parts: NDArray[np.int64],
    quotas: NDArray[np.int64],
    is_long: NDArray[np.bool_],
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """Sort the tokens into runs. A run is one document's tokens in one word part.

    A cell is a document's row above a word's. Gives the tokens' word rows, and each run's first
    token, bundles and single tokens: (3, word parts, documents).
    """
    tokens = np.repeat(cells, repeats)
    tokens.sort()
    bounds = np.searchsorted(tokens, np.arange(len(is_long))[:, None] << _WORD_BITS | word_parts).T
    sizes = np.diff(bounds, axis=0)
    bundles = sizes // BUNDLE * is_long
    repeated = np.flatnonzero(repeats > 1)
    docs, words = np.divmod(cells[repeated], 1 << _WORD_BITS)
    parts = np.searchsorted(word_parts, words, "right") - 1
    twice = (quotas[words] < BUNDLE) & (repeats[repeated] > bundles[parts, docs])
    bundles[parts[twice], docs[twice]] = 0  # a bundle would hold a rare word twice
    return tokens.astype(np.uint32), np.array([bounds[:-1], bundles, sizes - BUNDLE * bundles])


def _new_draft(tokens: NDArray[np.uint32], quotas: NDArray[np.int64]) -> _Draft:
    words, docs = np.zeros((2, len(tokens) + 2 * MAX_STEP), np.uint32)  # draws look ahead
    waiting, steps = np.empty((MAX_STEP + LANES, 3), np.int64), np.zeros(len(tokens) + 1, np.uint32)
    return _Draft(tokens, quotas, np.zeros_like(quotas), waiting, words, docs, steps)


@kernel
def add_steps(
    draft: _Draft,
    step: int,
    size: int,
    bundle: int,
    firsts: NDArray[np.int64],
    turns: NDArray[np.int64],
    next_doc: int,
    end_doc: int,
) -> int:
    """Append steps from `step` on, and return the new number of steps.

    Each document has `turns[doc]` turns to give `bundle` tokens, spread evenly over its run. A
    step asks the waiting documents in order, and one whose word is used up misses its turn.
    """
    tokens, quotas, uses, waiting, words, docs, steps = draft
    position, n_waiting = np.int64(steps[step]), 0
    while True:
        while n_waiting < len(waiting) and next_doc < end_doc:
            waiting[n_waiting, 0], waiting[n_waiting, 1] = next_doc, firsts[next_doc]
            waiting[n_waiting, 2] = turns[next_doc]
            n_waiting += turns[next_doc] > 0
            next_doc += 1
        if n_waiting == 0:
            return step
        kept = 0
        for slot in range(n_waiting):
            doc, first, left = waiting[slot, 0], waiting[slot, 1], waiting[slot, 2]
            fits = position < steps[step] + size
            if fits:
                for index in range(bundle):
                    word = tokens[first + index * turns[doc]]
                    fits &= uses[word] < quotas[word]
            if fits:
                for index in range(bundle):
                    word = tokens[first + index * turns[doc]]
                    words[position], docs[position] = word, doc
                    uses[word] += 1
                    position += 1
            waiting[kept, 0], waiting[kept, 1], waiting[kept, 2] = doc, first + fits, left - fits
            kept += left > fits
        for token in range(steps[step], position):
            uses[words[token]] = 0
        n_waiting = kept
        step += 1
        steps[step] = position
