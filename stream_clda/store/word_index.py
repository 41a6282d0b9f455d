"""Which posts of a segment use a word."""

import struct
from bisect import bisect_right

from msgspec import Struct

from stream_clda.store.database import Database
from stream_clda.store.table import Table
from topics_schema.models import SegmentId

_PAGE_WORDS = 256


class Postings(Struct, frozen=True):
    """A segment's posts by word. Numbers are little-endian, 32 bits wide."""

    words: list[str]  # sorted
    offsets: bytes  # where each word's posts start, and where the last word's end
    posts: bytes  # places in the segment's canonical order


class _Page(Struct, frozen=True, array_like=True):
    words: bytes  # each between two spaces
    offsets: bytes  # into the segment's posts, of which the page holds its own part
    posts: bytes


class WordIndex:
    """A segment's words are cut into pages, so that a search reads one small record of each."""

    def __init__(self, database: Database) -> None:
        self._first_words: Table[list[str]] = Table(database, b"V", list[str])
        self._pages: Table[_Page] = Table(database, b"v", _Page)

    def put(self, segment: SegmentId, postings: Postings) -> None:
        self.delete(segment)
        self._first_words.put(segment, postings.words[::_PAGE_WORDS])
        for number, first in enumerate(range(0, len(postings.words), _PAGE_WORDS)):
            words = postings.words[first : first + _PAGE_WORDS]
            offsets = postings.offsets[4 * first : 4 * (first + len(words) + 1)]
            posts = postings.posts[4 * _number(offsets, 0) : 4 * _number(offsets, len(words))]
            page = _Page(f" {' '.join(words)} ".encode(), offsets, posts)
            self._pages.put((segment, number), page)

    def delete(self, segment: SegmentId) -> None:
        for number in range(len(self._first_words.get(segment) or ())):
            self._pages.delete((segment, number))
        self._first_words.delete(segment)

    def purge(self, segment: SegmentId) -> None:
        self._first_words.purge(segment)
        self._pages.purge(segment)

    def count(self, segment: SegmentId, word: str) -> int:
        return len(self._posts(segment, word)) // 4

    def places(self, segment: SegmentId, word: str) -> tuple[int, ...]:
        posts = self._posts(segment, word)
        return struct.unpack(f"<{len(posts) // 4}I", posts)

    def _posts(self, segment: SegmentId, word: str) -> bytes:
        number = bisect_right(self._first_words.get(segment) or [], word) - 1
        page = self._pages.get((segment, number))
        if page is None or (found := page.words.find(f" {word} ".encode())) < 0:
            return b""
        place = page.words.count(b" ", 0, found)
        origin, start, end = (_number(page.offsets, at) for at in (0, place, place + 1))
        return page.posts[4 * (start - origin) : 4 * (end - origin)]


def _number(numbers: bytes, place: int) -> int:
    return int.from_bytes(numbers[4 * place : 4 * place + 4], "little")
