"""The two loops that visit every byte and every token. They know nothing about words."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int32]
Offsets = NDArray[np.int64]

POST_END = 0xFF  # never occurs in UTF-8
# These stand among the numbers of chunks.
PUNCTUATION, NEXT_POST = -1, -2

_SPACE, _LINE_BREAK = b" \n"
_INSIDE = np.array([_SPACE < byte < POST_END for byte in range(256)])
_OUTER_MARK = np.array([byte in b'.,:!?"()[]*#$' for byte in range(256)])


@njit(cache=True, nogil=True)
def number_chunks(
    data: Bytes, table: Numbers, pool: Bytes, first: int, chunks: Numbers
) -> tuple[int, int]:
    """Cut text at white space, trim outer punctuation, and number the chunks from `first`.

    `data` ends with POST_END. `table` is a zeroed hash table of (pool place + 1, number) rows, with
    a power of two of them. Distinct chunks go in `pool`, each followed by a space. Returns how
    much of `chunks` and of `pool` is filled.
    """
    at = count = top = 0
    while at < len(data):
        start = at
        while _INSIDE[data[np.uint64(at)]]:
            at += 1
        end = at
        if _OUTER_MARK[data[start]]:
            chunks[count] = PUNCTUATION
            count += 1
            start += 1
        while end > start and _OUTER_MARK[data[end - 1]]:
            end -= 1
        if end > start:
            size, digest = end - start, 0
            for step in range(size):
                byte = data[np.uint64(start + step)]
                pool[np.uint64(top + step)] = byte
                digest = digest * 31 + byte
            pool[top + size] = _SPACE
            slot = (digest * 0x2545F4914F6CDD1D >> 32) & (len(table) - 1)
            while table[slot, 0]:
                other, step = table[slot, 0] - 1, 0
                while step <= size and pool[np.uint64(other + step)] == pool[np.uint64(top + step)]:
                    step += 1
                if step > size:
                    break
                slot = (slot + 1) & (len(table) - 1)
            if not table[slot, 0]:
                table[slot, 0] = top + 1
                table[slot, 1] = first
                top += size + 1
                first += 1
            chunks[count] = table[slot, 1]
            count += 1
        chunks[count] = NEXT_POST if data[at] == POST_END else PUNCTUATION
        count += (end < at) | (data[at] == POST_END) | (data[at] == _LINE_BREAK)
        at += 1
    return count, top


@njit(cache=True, nogil=True)
def select_words(
    chunks: Numbers,
    starts: Offsets,
    chunk_words: Numbers,
    wanted: Flags,
    rows: Numbers,
    words: Numbers,
    joined: Flags,
    offsets: Offsets,
) -> None:
    """Fill `words`, `joined` and `offsets[1:]` with each post's words in `wanted[rows[post]]`.

    Chunk c holds `chunk_words[starts[c]:starts[c + 1]]`. The outputs have one place to spare.
    """
    count = post = 0
    follows = False
    for chunk in chunks:
        if chunk < 0:
            follows = False
            if chunk == NEXT_POST:
                post += 1
                offsets[post] = count
            continue
        for at in range(starts[chunk], starts[chunk + 1]):
            word = chunk_words[at]
            words[count] = word
            joined[count] = follows
            follows = wanted[rows[post], word]
            count += follows
