"""Posts as runs of chunks, the text between white space, so that each distinct one is read once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from stream_clda.text import kernels
from stream_clda.text.kernels import Flags, Numbers, Offsets
from stream_clda.text.words import LINE_END_HYPHEN, find_words, normalise

GAP = ""  # stands among words for whatever else parts them

_PART_SIZE = 1 << 22  # characters scanned at once
_LONGEST_REMEMBERED = 40
_LINE_END_HYPHEN = re.compile(LINE_END_HYPHEN.encode())


@dataclass(frozen=True)
class Chunked:
    vocabulary: list[str]  # sorted, so GAP is first
    chunks: Numbers  # of all the posts, in order
    starts: Offsets  # of each distinct chunk in `chunk_words`
    chunk_words: Numbers

    def select(self, wanted: Flags, rows: Numbers) -> tuple[Numbers, Offsets, Flags]:
        """Words, offsets and joins, where a post keeps the words in `wanted[rows[post]]`."""
        sizes = np.append(np.diff(self.starts), [0, 0]).astype(np.int32)  # negative chunks too
        room = int(sizes[self.chunks].sum()) + 1
        words, joined = np.empty(room, np.int32), np.empty(room, np.bool_)
        offsets = np.zeros(len(rows) + 1, np.int64)
        kernels.select_words(
            self.chunks, self.starts, self.chunk_words, wanted, rows, words, joined, offsets
        )
        return words[: offsets[-1]], offsets, joined[: offsets[-1]]


def read_chunks(texts: Sequence[str]) -> Chunked:
    readings: list[tuple[str, ...]] = []
    runs = [np.empty(0, np.int32)]
    for part in _parts(texts):
        run, distinct = _number(part, first=len(readings))
        readings += map(_read, distinct)
        runs.append(run)
    words = list(chain.from_iterable(readings))
    vocabulary = sorted({GAP, *words})
    numbers = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    starts = np.fromiter(chain([0], map(len, readings)), np.int64).cumsum()
    chunk_words = np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))
    return Chunked(vocabulary, np.concatenate(runs), starts, chunk_words)


def _parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _PART_SIZE)) + 1
    return (texts[start:end] for start, end in pairwise([0, *cuts, len(texts)]))


def _number(texts: Sequence[str], first: int) -> tuple[Numbers, list[str]]:
    """The numbers of the texts' chunks, and the distinct chunks in the order of their numbers."""
    encoded = [text.encode(errors="replace") for text in texts]
    data = _LINE_END_HYPHEN.sub(b"", bytes([kernels.POST_END]).join([*encoded, b""])).lower()
    table = np.zeros((1 << (len(data) // 2).bit_length(), 2), np.int32)
    pool, run = np.empty(len(data), np.uint8), np.empty(len(data) + 1, np.int32)
    count, size = kernels.number_chunks(np.frombuffer(data, np.uint8), table, pool, first, run)
    return run[:count].copy(), str(pool[:size].data, "utf-8").split(" ")[:-1]


def _read(chunk: str) -> tuple[str, ...]:
    """A chunk's words and gaps, with short cuts for the two commonest kinds."""
    if chunk.isascii():
        if chunk.isalpha() and 1 < len(chunk) <= _LONGEST_REMEMBERED:
            return (chunk,)
        if chunk.startswith(("https://", "http://")):
            return (GAP,)
    return _remembered(chunk) if len(chunk) <= _LONGEST_REMEMBERED else _words_and_gaps(chunk)


def _words_and_gaps(chunk: str) -> tuple[str, ...]:
    text = normalise(chunk)
    words, read = [], 0
    for start, end, word in find_words(text):
        if start > read and (not read or text[read:start] not in "- "):
            words.append(GAP)
        words.append(word)
        read = end
    return (*words, GAP) if read < len(text) else tuple(words)


_remembered = lru_cache(1 << 16)(_words_and_gaps)
