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
_TABLE_ROWS = 1 << 17
_LONGEST_SHORT = 40  # longer chunks seldom recur, so their words are not remembered
# Short cuts past `find_words`, with its results: words among plain marks, and chunks with no word.
_MARKS = r"""[“”‘’'".,;:!?()…*#$-]"""
_DRESSED_WORDS = re.compile(
    rf"({_MARKS}*+)([a-z]{{2,}}+(?:-[a-z]{{2,}}+)*+)((?:['’]s)?+{_MARKS}*+)",
)
_NO_WORD = re.compile(r"[-+/0-9.,:%$]*[0-9](?:%|st|nd|rd|th|am|pm|[kmb])?|@[a-z0-9_]+")
_LINE_END_HYPHEN = re.compile(LINE_END_HYPHEN.encode())


@dataclass(frozen=True)
class Chunked:
    vocabulary: list[str]  # sorted, so GAP is first
    chunks: Numbers  # of all the posts, in order
    post_ends: Offsets  # in `chunks`
    starts: Offsets  # of each distinct chunk in `chunk_words`
    chunk_words: Numbers
    size: int  # the number of words and gaps in all the posts

    def select(self, wanted: Flags, rows: Numbers) -> tuple[Numbers, Offsets, Flags]:
        """Words, offsets and joins, where a post keeps the words in `wanted[rows[post]]`.

        A post with a negative row keeps none.
        """
        words, joined = np.empty(self.size + 1, np.int32), np.empty(self.size + 1, np.bool_)
        offsets = np.zeros(len(rows) + 1, np.int64)
        text = self.chunks, self.post_ends, self.starts, self.chunk_words
        kernels.select_words(*text, wanted, rows, words, joined, offsets)
        return words[: offsets[-1]], offsets, joined[: offsets[-1]]


def read_chunks(texts: Sequence[str]) -> Chunked:
    readings: list[tuple[str, ...]] = [(GAP,), (GAP,)]  # of PUNCTUATION and NEXT_POST
    runs = []
    for part in _parts(texts):
        run, distinct = _number(part, first=len(readings))
        readings += _read(distinct)
        runs.append(run)
    chunks = np.concatenate(runs)
    vocabulary, chunk_words = _enumerated(list(chain.from_iterable(readings)))
    sizes = np.fromiter(map(len, readings), np.int32, len(readings))
    starts = np.append(0, sizes.cumsum())
    post_ends = np.flatnonzero(chunks == kernels.NEXT_POST)
    return Chunked(vocabulary, chunks, post_ends, starts, chunk_words, int(sizes[chunks].sum()))


def _enumerated(words: list[str]) -> tuple[list[str], Numbers]:
    vocabulary = sorted(set(words))
    places = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    return vocabulary, np.fromiter(map(places.__getitem__, words), np.int32, len(words))


def _parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _PART_SIZE)) + 1
    return (texts[start:end] for start, end in pairwise([0, *cuts, len(texts)]))


def _number(texts: Sequence[str], first: int) -> tuple[Numbers, list[str]]:
    """The numbers of the texts' chunks, and the distinct chunks in the order of their numbers."""
    encoded = [text.encode(errors="replace") for text in texts]
    data = _LINE_END_HYPHEN.sub(b"", bytes([kernels.POST_END]).join([*encoded, b""])).lower()
    table = np.zeros((min(1 << (len(data) // 2).bit_length(), _TABLE_ROWS), 3), np.int32)
    pool, run = np.empty(len(data), np.uint8), np.empty(len(data) + 1, np.int32)
    count, size = kernels.number_chunks(np.frombuffer(data, np.uint8), table, pool, first, run)
    return run[:count], str(pool[:size].data, "utf-8").split(" ")[:-1]


def _read(chunks: list[str]) -> list[tuple[str, ...]]:
    """Each chunk's words and gaps. Most chunks are a plain word as they stand."""
    return [
        _words_and_gaps(chunk)
        if len(chunk) > _LONGEST_SHORT
        else (chunk,)
        if chunk.isalpha() and chunk.isascii() and len(chunk) > 1
        else _read_short(chunk)
        for chunk in chunks
    ]


@lru_cache(1 << 16)
def _read_short(chunk: str) -> tuple[str, ...]:
    if dressed := _DRESSED_WORDS.fullmatch(chunk):
        before, words, after = dressed.groups()
        return (GAP,) * bool(before) + tuple(words.split("-")) + (GAP,) * bool(after)
    return (GAP,) if _NO_WORD.fullmatch(chunk) else _words_and_gaps(chunk)


def _words_and_gaps(chunk: str) -> tuple[str, ...]:
    text = normalise(chunk)
    words, read = [], 0
    for start, end, word in find_words(text):
        if start > read and (not read or text[read:start] not in "- "):
            words.append(GAP)
        words.append(word)
        read = end
    return (*words, GAP) if read < len(text) else tuple(words)
