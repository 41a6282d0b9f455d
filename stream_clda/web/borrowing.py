"""A state that stores no text and no word index, and reads both from the state that it replays.

A post's key is the same in both. So whatever leaves the lender has left its borrowers too.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, takewhile
from pathlib import Path

from stream_clda.query.posts import key_at
from stream_clda.store.archive import Archive
from stream_clda.store.records import Chunk
from stream_clda.store.state import Store
from stream_clda.store.table import Table
from stream_clda.store.word_index import Postings, WordIndex
from stream_clda.times import FOREVER
from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME, Post

_REMEMBERED_LOOKUPS = 64


class BorrowingStore(Store):
    """Its windows may differ from the lender's, but not its groups or shards."""

    def __init__(self, folder: Path, lender: Store, *, writable: bool = False) -> None:
        super().__init__(folder, writable=writable)
        self.archive = _BorrowedArchive(self, lender)
        self.word_index = _BorrowedIndex(self, lender)


class _BorrowedArchive(Archive):
    def __init__(self, store: Store, lender: Store) -> None:
        super().__init__(store.database)
        self._lent = lender.archive
        self._keys: Table[list[bytes]] = Table(store.database, b"#b", list[bytes])  # by chunk

    def add(self, chunk: Chunk, posts: list[Post], keys: list[bytes]) -> None:
        self._keys.put((chunk.segment, chunk.number), keys)

    def posts(self, segment: SegmentId) -> list[Post]:
        return self._remaining(list(chain.from_iterable(self._keys.under(segment))))

    def chunk(self, chunk: Chunk) -> list[Post]:
        return self._remaining(self._keys.get((chunk.segment, chunk.number)) or [])

    def find(self, keys: Sequence[bytes]) -> list[Post | None]:
        return self._lent.find(keys)

    def inherit_tombstones(self, original: Archive) -> None:
        """Only the lender's posts ever come here."""

    def _remaining(self, keys: list[bytes]) -> list[Post]:
        return [post for post in self.find(keys) if post]


class _BorrowedIndex(WordIndex):
    def __init__(self, store: Store, lender: Store) -> None:
        super().__init__(store.database)
        self._assignments = store.assignments
        self._lender = lender
        # Short windows ask about the same long one, one after another.
        self._keys_using = lru_cache(_REMEMBERED_LOOKUPS)(self._look_up)

    def put(self, segment: SegmentId, postings: Postings) -> None:
        """An index would spell out each post's words."""

    def count(self, segment: SegmentId, word: str) -> int:
        return len(self.places(segment, word))

    def places(self, segment: SegmentId, word: str) -> tuple[int, ...]:
        version = self._lender.database.version
        found = [self._keys_using(each, word, version) for each in self._overlapping(segment)]
        wanted = found[0] if len(found) == 1 else frozenset().union(*found)
        assignments = self._assignments.get(segment) if wanted else None
        if assignments is None:
            return ()
        places = range(len(assignments.local))
        return tuple(place for place in places if key_at(assignments, place) in wanted)

    def _overlapping(self, segment: SegmentId) -> list[SegmentId]:
        end = FOREVER if segment.end == NO_TIME else segment.end
        earlier = (each.id for each in self._lender.segments.scan(high=end, backwards=True))
        found = takewhile(lambda each: each.end > segment.start or each.end == NO_TIME, earlier)
        return [
            each for each in found if (each.group, each.shard) == (segment.group, segment.shard)
        ]

    def _look_up(self, lent: SegmentId, word: str, _version: int) -> frozenset[bytes]:
        places = self._lender.word_index.places(lent, word)
        assignments = self._lender.assignments.get(lent) if places else None
        return frozenset([key_at(assignments, place) for place in places] if assignments else [])
