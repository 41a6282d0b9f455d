"""Orders a corpus's tokens into steps and blocks, from the data alone.

A step is a few tokens that share no document and no rare word, so they can be drawn together.
Documents and words are each cut into the same number of parts. A block is one part of the
documents by one part of the words, and the blocks of a diagonal share no counts, so threads can
sample them side by side.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.lda.compiling import kernel

EXACT_BELOW = 256
"""A corpus with fewer tokens takes one token a step, which is exact Gibbs sampling."""
MAX_STEP = 32
_COMMON = 64  # a word this frequent may repeat in a step: one token hardly changes its counts
_PARTS_FROM = ((4_000_000, 8), (1_000_000, 4), (50_000, 2), (0, 1))


class Schedule(NamedTuple):
    """Token i is of word row `words[i] // width`, in document row `docs[i] // width`."""

    words: NDArray[np.uint32]
    docs: NDArray[np.uint32]
    steps: NDArray[np.uint32]  # step s is the tokens steps[s]:steps[s + 1]
    blocks: NDArray[np.int64]  # (document part, word part, 2): the first step, and past the last
    word_rows: NDArray[np.intp]  # the row of each word
    doc_rows: NDArray[np.intp]  # the row of each document


def plan(counts: sparse.csr_matrix, width: int) -> Schedule:
    """Schedule `counts`, (documents, words), for count tables with `width` columns."""
    lengths = np.asarray(counts.sum(axis=1)).ravel()
    frequencies = np.bincount(counts.indices, counts.data, counts.shape[1])
    n_tokens = int(lengths.sum())
    parts = next(parts for least, parts in _PARTS_FROM if n_tokens >= least)
    doc_order, doc_bounds = _deal(lengths, parts)
    word_order, word_bounds = _deal(frequencies, parts)
    word_rows = np.argsort(word_order)
    ordered = counts[doc_order]
    ordered.indices = word_rows.astype(ordered.indices.dtype)[ordered.indices]
    ordered.has_sorted_indices = False
    ordered.sort_indices()
    tokens = np.repeat(ordered.indices.astype(np.uint32), ordered.data)
    ends = np.cumsum(lengths[doc_order], dtype=np.int64)
    cursors = ends - lengths[doc_order]

    # Batches read a little past the last token.
    words, docs = np.zeros((2, n_tokens + 2 * MAX_STEP), np.uint32)
    steps = np.zeros(n_tokens + 1, np.uint32)
    blocks = np.empty((parts, parts, 2), np.int64)
    size = _step_size(n_tokens, width)
    open_docs = np.empty(size + size // 4, np.int64)
    last_step = np.full(len(word_order), -1, np.int64)
    common = frequencies[word_order] >= _COMMON
    n_steps = 0
    for doc_part, word_part in np.ndindex(parts, parts):
        first = n_steps
        n_steps = fill_block(
            words, docs, steps, first, size, tokens, cursors, ends,
            doc_bounds[doc_part], doc_bounds[doc_part + 1], word_bounds[word_part + 1],
            open_docs, last_step, common,
        )  # fmt: skip
        blocks[doc_part, word_part] = first, n_steps
    words *= width
    docs *= width
    return Schedule(
        words, docs, steps[: n_steps + 1].copy(), blocks, word_rows, np.argsort(doc_order)
    )


def _step_size(n_tokens: int, width: int) -> int:
    if n_tokens < EXACT_BELOW:
        return 1
    return MAX_STEP


def _deal(sizes: NDArray[np.generic], parts: int) -> tuple[NDArray[np.intp], list[int]]:
    """Deal items to parts in turn, largest first. Gives their order and the parts' bounds."""
    ranked = np.argsort(-sizes.astype(np.int64), kind="stable")
    hands = [ranked[part::parts] for part in range(parts)]
    return np.concatenate(hands), np.cumsum([0, *map(len, hands)]).tolist()


@kernel
def fill_block(
    words: NDArray[np.uint32],
    docs: NDArray[np.uint32],
    steps: NDArray[np.uint32],
    step: int,
    size: int,
    tokens: NDArray[np.uint32],
    cursors: NDArray[np.int64],
    ends: NDArray[np.int64],
    next_doc: int,
    end_doc: int,
    end_word: int,
    open_docs: NDArray[np.int64],
    last_step: NDArray[np.int64],
    common: NDArray[np.bool_],
) -> int:
    """Append one block's steps from `step` on, and return the new number of steps.

    A few open documents take turns to give their next token, `tokens[cursors[doc]]`, until its
    word is `end_word` or later. One whose word is already in the step misses its turn.
    """
    position = np.int64(steps[step])
    n_open = turn = 0
    while True:
        kept = 0
        for slot in range(n_open):
            doc = open_docs[slot]
            if cursors[doc] < ends[doc] and tokens[cursors[doc]] < end_word:
                open_docs[kept] = doc
                kept += 1
        n_open = kept
        while n_open < len(open_docs) and next_doc < end_doc:
            if cursors[next_doc] < ends[next_doc] and tokens[cursors[next_doc]] < end_word:
                open_docs[n_open] = next_doc
                n_open += 1
            next_doc += 1
        if n_open == 0:
            return step
        full = position + size
        for _ in range(n_open):
            turn = turn + 1 if turn + 1 < n_open else 0
            doc = open_docs[turn]
            word = tokens[cursors[doc]]
            if common[word] or last_step[word] != step:
                words[position], docs[position], last_step[word] = word, doc, step
                cursors[doc] += 1
                position += 1
                if position == full:
                    break
        step += 1
        steps[step] = position
