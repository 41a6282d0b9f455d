"""Posts and their indexes: the one place where text is stored."""

from collections.abc import Callable, Iterable, Sequence
from itertools import batched, chain
from operator import attrgetter

from xxhash import xxh3_64_digest

from stream_clda.store.database import Database
from stream_clda.store.records import Chunk
from stream_clda.store.table import Table, encode_key
from topics_schema.models import SegmentId
from topics_schema.posts import Post, Removal

CHUNK_SIZE = 256
_TOMBSTONES_PER_WRITE = 10_000


def canonical(posts: list[Post]) -> list[Post]:
    """The order of a segment's posts in its fit, its assignments and its exports."""
    return sorted(posts, key=attrgetter("time", "id", "text"))


def post_keys(posts: Iterable[Post]) -> list[bytes]:
    """A hash of the id, then one of time and text: an id's posts lie side by side."""
    return [
        xxh3_64_digest(post.id.encode()) + xxh3_64_digest(post.text.encode(), post.time % 2**64)
        for post in posts
    ]


def digest_of(keys: Iterable[bytes], start: str = "0") -> str:
    """Names a set of posts in any order. Adding a key twice takes it out again."""
    digest = int(start, 16)
    for number in map(int.from_bytes, keys):
        digest ^= number * (number >> 64 | 1)  # mixes the halves, so they cannot cancel apart
    return f"{digest:x}"


class Archive:
    def __init__(self, database: Database) -> None:
        self._transaction = database.transaction
        self._chunks: Table[list[Post]] = Table(database, b"P", list[Post])
        self._by_key: Table[Chunk] = Table(database, b"K", Chunk)
        self._by_author: Table[Chunk] = Table(database, b"A", Chunk)
        self._tombstones: Table[int] = Table(database, b"X", int)
        self._has_tombstones: Table[bool] = Table(database, b"x", bool)

    def posts(self, segment: SegmentId) -> list[Post]:
        return list(chain.from_iterable(self._chunks.under(segment)))

    def chunk(self, chunk: Chunk) -> list[Post]:
        return self._chunks.get((chunk.segment, chunk.number)) or []

    def find(self, keys: Sequence[bytes]) -> list[Post | None]:
        """Each key's post, or None where it was deleted or has expired."""
        found: dict[bytes, Post] = {}
        for chunk in set(filter(None, self._by_key.get_many(keys))):
            posts = self.chunk(chunk)
            found.update(zip(post_keys(posts), posts, strict=True))
        return [found.get(key) for key in keys]

    def contains(self, keys: Sequence[bytes]) -> list[bool]:
        return [chunk is not None for chunk in self._by_key.get_many(keys)]

    def named(self, post_id: str) -> list[Post]:
        chunks = self.chunks_under(Removal(id=post_id))
        return [post for chunk in chunks for post in self.chunk(chunk) if post.id == post_id]

    def chunks_under(self, removal: Removal) -> list[Chunk]:
        """Where the posts that a removal names may be."""
        index = self._by_author if removal.id is None else self._by_key
        return sorted(
            set(index.under(xxh3_64_digest((removal.id or removal.author or "").encode())))
        )

    def add(self, chunk: Chunk, posts: list[Post], keys: list[bytes]) -> None:
        self._chunks.put((chunk.segment, chunk.number), posts)
        self._by_key.put_many(keys, chunk)
        self._by_author.put_many(_author_keys(chunk, posts), chunk)

    def take_out(self, chunk: Chunk, unwanted: Callable[[Post], bool]) -> list[bytes]:
        """Remove some of a chunk's posts, and return their keys."""
        posts = self.chunk(chunk)
        keys = post_keys(filter(unwanted, posts))
        kept = [post for post in posts if not unwanted(post)]
        for key in keys:
            self._by_key.delete(key)
        if not kept:
            self._chunks.delete((chunk.segment, chunk.number))
        elif keys:
            self._chunks.put((chunk.segment, chunk.number), kept)
        for key in _author_keys(chunk, posts) - _author_keys(chunk, kept):
            self._by_author.delete(key)
        return keys

    def bury(self, removal: Removal) -> None:
        """Keep a tombstone, which outlasts any resend."""
        key = _id_stone(removal.id) if removal.id is not None else _author_stone(removal.author)
        self._bury(key, removal.below)

    def inherit_tombstones(self, original: Archive) -> None:
        for part in batched(original._tombstones.items(), _TOMBSTONES_PER_WRITE, strict=False):
            with self._transaction():
                for key, below in part:
                    self._bury(key, below)

    def _bury(self, key: bytes, below: int) -> None:
        self._tombstones.put(key, max(below, self._tombstones.get(key) or 0))
        self._has_tombstones.put((), True)

    def buried(self, posts: Sequence[Post]) -> list[bool]:
        if not self._has_tombstones.get():
            return [False] * len(posts)
        by_id = self._tombstones.get_many(_id_stone(post.id) for post in posts)
        by_author = self._tombstones.get_many(_author_stone(post.author) for post in posts)
        return [
            post.version < max(own or 0, account or 0)
            for post, own, account in zip(posts, by_id, by_author, strict=True)
        ]

    def purge(self, segment: SegmentId) -> None:
        """Make the text that was taken out of a segment leave the disk now."""
        self._chunks.purge(segment)


def _author_keys(chunk: Chunk, posts: list[Post]) -> set[bytes]:
    place = xxh3_64_digest(encode_key((chunk.segment, chunk.number)))
    return {xxh3_64_digest(post.author.encode()) + place for post in posts if post.author}


def _id_stone(post_id: str) -> bytes:
    return b"i" + post_id.encode()


def _author_stone(author: str | None) -> bytes:
    return b"a" + author.encode() if author else b"-"
