"""The two loops that visit every byte and every token."""

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.compiling import kernel

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int32]
Offsets = NDArray[np.int64]

POST_END = 0xFF  # never occurs in UTF-8
PUNCTUATION, NEXT_POST = range(2)  # the first two numbers of chunks

_SPACE, _LINE_BREAK = b" \n"
_INSIDE = np.array([_SPACE < byte < POST_END for byte in range(256)])
_OUTER_MARK = np.array([byte in b'.,:!?"()[]*#$' for byte in range(256)])
_START, _SIZE, _NUMBER = range(3)  # the columns of the hash table
_H, _T, _P, _S, _COLON = b"htps:"
_PRIME = 0x2545F4914F6CDD1D


@kernel
def _scan(data: Bytes, at: int) -> tuple[int, int, int]:
    """The chunk at `at`: its end before any closing marks, its hash, and the next white space."""
    end, digest, running = at, 0, 0
    while _INSIDE[data[np.uint64(at)]]:
        byte = data[np.uint64(at)]
        at += 1
        running = (running ^ byte) * _PRIME
        if not _OUTER_MARK[byte]:
            end, digest = at, running
    return end, digest >> 32, at


@kernel
def _is_plain_link(data: Bytes, at: int, end: int) -> bool:
    """Links are half of a segment's distinct chunks, so they are not worth numbering."""
    if end - at < 8 or data[at] != _H or data[at + 1] != _T or data[at + 2] != _T:
        return False
    bits = 0
    for place in range(at, end):
        bits |= data[np.uint64(place)]
    return bool(bits < 128 and data[at + 3] == _P and data[at + 4 + (data[at + 4] == _S)] == _COLON)


@kernel
def _slot(data: Bytes, start: int, size: int, digest: int, table: Numbers) -> int:
    """The row that holds a chunk, or the empty one where it belongs."""
    while True:
        digest &= len(table) - 1
        other, differs = table[digest, _START], table[digest, _SIZE] ^ size
        if not differs:
            for at in range(size):
                differs |= data[np.uint64(other + at)] ^ data[np.uint64(start + at)]
        if not differs or not table[digest, _SIZE]:
            return digest
        digest += 1


@kernel
def number_chunks(
    data: Bytes, table: Numbers, pool: Bytes, first: int, chunks: Numbers
) -> tuple[int, int]:
    """Cut text at white space, trim outer punctuation, and number the chunks from `first`.

    `data` ends with POST_END. `table` is a zeroed hash table (a power of two x 3), emptied whenever
    it is half full. New chunks go in `pool`, each followed by a space. Returns how much of `chunks`
    and of `pool` is filled.
    """
    at = count = top = held = 0
    while at < len(data):
        chunks[count] = PUNCTUATION
        opened = _OUTER_MARK[data[at]]
        count += opened
        start = at + opened
        end, digest, at = _scan(data, start)
        if _is_plain_link(data, start, end):
            end = start
        if end > start:
            slot = _slot(data, start, end - start, digest, table)
            if not table[slot, _SIZE]:
                if 2 * held >= len(table):
                    held = 0
                    for row in range(len(table)):
                        table[row, _SIZE] = 0
                table[slot, _START], table[slot, _SIZE] = start, end - start
                table[slot, _NUMBER] = first
                for place in range(start, end + 1):
                    pool[top] = data[place] if place < end else _SPACE
                    top += 1
                first, held = first + 1, held + 1
            chunks[count] = table[slot, _NUMBER]
            count += 1
        chunks[count] = NEXT_POST if data[at] == POST_END else PUNCTUATION
        count += (end < at) | (data[at] == POST_END) | (data[at] == _LINE_BREAK)
        at += 1
    return count, top


@kernel
def select_words(
    chunks: Numbers,
    post_ends: Offsets,
    starts: Offsets,
    chunk_words: Numbers,
    wanted: Flags,
    rows: Numbers,
    words: Numbers,
    joined: Flags,
    offsets: Offsets,
) -> None:
    """Fill `words`, `joined` and `offsets[1:]` with each post's words in `wanted[rows[post]]`.

    Chunk c holds `chunk_words[starts[c]:starts[c + 1]]`. A post with a negative row is skipped.
    `words` and `joined` have one place to spare.
    """
    count = begin = 0
    for post in range(len(rows)):
        follows, row = False, rows[post]
        for place in range(begin, post_ends[post] if row >= 0 else 0):
            chunk = np.uint64(chunks[np.uint64(place)])
            for at in range(starts[chunk], starts[chunk + np.uint64(1)]):
                word = chunk_words[np.uint64(at)]
                words[np.uint64(count)], joined[np.uint64(count)] = word, follows
                follows = wanted[np.uint64(row), np.uint64(word)]
                count += follows
        offsets[post + 1], begin = count, post_ends[post]
