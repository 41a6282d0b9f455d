"""Typed records under ordered keys."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec import msgpack

from stream_clda.store.database import Database
from topics_schema.models import SegmentId

KeyPart = int | str | bytes | SegmentId
Key = KeyPart | tuple[KeyPart, ...]

_PAST_EVERY_KEY = b"\xff" * 32


def encode_key(key: Key) -> bytes:
    """Bytes that sort as the key does. A segment's key starts with its window's start."""
    if isinstance(key, int):
        return (key + 2**63).to_bytes(8)
    if isinstance(key, bytes):
        return key
    if isinstance(key, str):
        return key.encode().replace(b"\0", b"\0\xff") + b"\0\1"
    if isinstance(key, SegmentId):
        return _segment_key(key)
    return b"".join(map(encode_key, key))


@lru_cache(64)
def _segment_key(segment: SegmentId) -> bytes:
    return encode_key((segment.start, segment.group, segment.shard))


class Table[Record]:
    """The records under one prefix. A writer remembers the last `remember` that it used."""

    def __init__(self, database: Database, prefix: bytes, kind: Any, remember: int = 0) -> None:
        self._database = database
        self._prefix = prefix
        self._decode = msgpack.Decoder(kind).decode
        self._capacity = remember if database.writable else 0
        self._remembered: dict[bytes, Record] = {}
        self._rollbacks = database.rollbacks

    def get(self, key: Key = ()) -> Record | None:
        if self._rollbacks != self._database.rollbacks:
            self._remembered, self._rollbacks = {}, self._database.rollbacks
        raw_key = self._prefix + encode_key(key)
        record = self._remembered.get(raw_key)
        if record is None and (value := self._database.get(raw_key)) is not None:
            record = self._decode(value)
        if record is not None:
            self._remember(raw_key, record)
        return record

    def __getitem__(self, key: Key) -> Record:
        record = self.get(key)
        if record is None:
            raise KeyError(key)
        return record

    def get_many(self, encoded_keys: Iterable[bytes]) -> list[Record | None]:
        values = self._database.get_many([self._prefix + key for key in encoded_keys])
        return [None if value is None else self._decode(value) for value in values]

    def scan(
        self, low: Key = (), high: Key = _PAST_EVERY_KEY, *, backwards: bool = False
    ) -> Iterator[Record]:
        """The committed records with keys in [low, high)."""
        values = self._database.scan(*self._range(low, high), backwards=backwards)
        return map(self._decode, values)

    def items(self) -> Iterator[tuple[bytes, Record]]:
        """All of the committed records, with their encoded keys."""
        items = self._database.items(*self._range((), _PAST_EVERY_KEY))
        return ((key.removeprefix(self._prefix), self._decode(value)) for key, value in items)

    def under(self, prefix: Key) -> Iterator[Record]:
        """The committed records whose keys start with `prefix`."""
        return self.scan(prefix, encode_key(prefix) + _PAST_EVERY_KEY)

    def last(self, low: Key = (), high: Key = _PAST_EVERY_KEY) -> Record | None:
        return next(self.scan(low, high, backwards=True), None)

    def put(self, key: Key, record: Record) -> None:
        raw_key = self._prefix + encode_key(key)
        self._database.stage({raw_key: msgpack.encode(record)})
        self._remember(raw_key, record)

    def put_many(self, encoded_keys: Iterable[bytes], record: Record) -> None:
        """Store one record under many keys, in a table that remembers nothing."""
        value = msgpack.encode(record)
        self._database.stage({self._prefix + key: value for key in encoded_keys})

    def delete(self, key: Key) -> None:
        raw_key = self._prefix + encode_key(key)
        self._database.stage({raw_key: None})
        self._remembered.pop(raw_key, None)

    def purge(self, prefix: Key) -> None:
        self._database.purge(*self._range(prefix, encode_key(prefix) + _PAST_EVERY_KEY))

    def _range(self, low: Key, high: Key) -> tuple[bytes, bytes]:
        return self._prefix + encode_key(low), self._prefix + encode_key(high)

    def _remember(self, raw_key: bytes, record: Record) -> None:
        if self._capacity:
            self._remembered.pop(raw_key, None)
            self._remembered[raw_key] = record
            if len(self._remembered) > self._capacity:
                del self._remembered[next(iter(self._remembered))]
