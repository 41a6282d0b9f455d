"""Which posts of a segment use a word."""

import struct

from msgspec import Struct

from stream_clda.store.database import Database
from stream_clda.store.table import Table
from topics_schema.models import SegmentId


class Postings(Struct, frozen=True):
    """A segment's posts by word. Numbers are little-endian, 32 bits wide."""

    words: list[str]
    offsets: bytes  # where each word's posts start, and where the last word's end
    posts: bytes  # places in the segment's canonical order


class WordIndex:
    """A search reads one small record for each segment, and the posts only for its page."""

    def __init__(self, database: Database) -> None:
        self._words: Table[tuple[bytes, bytes]] = Table(database, b"V", tuple[bytes, bytes])
        self._posts: Table[bytes] = Table(database, b"v", bytes)

    def put(self, segment: SegmentId, postings: Postings) -> None:
        self._words.put(segment, (f" {' '.join(postings.words)} ".encode(), postings.offsets))
        self._posts.put(segment, postings.posts)

    def delete(self, segment: SegmentId) -> None:
        self._words.delete(segment)
        self._posts.delete(segment)

    def purge(self, segment: SegmentId) -> None:
        self._words.purge(segment)

    def count(self, segment: SegmentId, word: str) -> int:
        return len(self._span(segment, word))

    def places(self, segment: SegmentId, word: str) -> tuple[int, ...]:
        span = self._span(segment, word)
        if not span:
            return ()
        return struct.unpack_from(f"<{len(span)}I", self._posts[segment], 4 * span.start)

    def _span(self, segment: SegmentId, word: str) -> range:
        words, offsets = self._words.get(segment) or (b"", b"")
        found = words.find(f" {word} ".encode())
        if found < 0:
            return range(0)
        return range(*struct.unpack_from("<2I", offsets, 4 * words.count(b" ", 0, found)))
