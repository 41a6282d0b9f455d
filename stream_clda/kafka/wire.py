"""Messages to Kafka records and back. A large message travels in pieces that lie side by side."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

from msgspec import DecodeError, Struct, json, msgpack

from topics_schema.kafka_topics import MAX_MESSAGE_BYTES, KafkaTopic

log = logging.getLogger(__name__)

PIECE_BYTES = MAX_MESSAGE_BYTES * 7 // 8
_PIECE = "piece"  # a header: "ID NUMBER COUNT"

Headers = list[tuple[str, bytes]]


class Entry(NamedTuple):
    """A message, at the offsets [first, end)."""

    first: int
    end: int
    message: Any


def encode(topic: KafkaTopic, message: Struct) -> bytes:
    return json.encode(message) if topic.encoding == "json" else msgpack.encode(message)


def cut(value: bytes, name: str) -> list[tuple[bytes, Headers]]:
    """`name` tells this attempt's pieces from any other's."""
    starts = range(0, len(value), PIECE_BYTES)
    return [
        (value[start : start + PIECE_BYTES], [(_PIECE, f"{name} {number} {len(starts)}".encode())])
        for number, start in enumerate(starts)
    ]


class Assembler:
    """Reads one partition. Pieces that another record came between count for nothing."""

    def __init__(self, topic: KafkaTopic) -> None:
        self._topic = topic
        self._pieces: list[bytes] = []
        self._expected: tuple[int, list[bytes]] = (-1, [])

    def feed(self, records: Iterable[Any]) -> Iterator[Entry]:
        for record in records:
            if values := self._complete(record):
                first = record.offset + 1 - len(values)
                try:
                    yield Entry(first, record.offset + 1, _decoder(self._topic)(b"".join(values)))
                except DecodeError as error:
                    log.warning("Skipped offset %d of %s: %s", first, record.topic, error)

    def _complete(self, record: Any) -> list[bytes]:
        header = dict(record.headers or ()).get(_PIECE)
        if header is None:
            return [record.value] if record.value else []
        name, number, count = header.split()
        if number == b"0":
            self._pieces = []
        elif self._expected != (record.offset, [name, number]):
            return []
        self._pieces.append(record.value)
        self._expected = (record.offset + 1, [name, b"%d" % len(self._pieces)])
        if len(self._pieces) < int(count):
            return []
        pieces, self._pieces = self._pieces, []
        return pieces


@cache
def _decoder(topic: KafkaTopic) -> Callable[[bytes], Any]:
    kind: Any = reduce(or_, topic.kinds)
    return (json.Decoder(kind) if topic.encoding == "json" else msgpack.Decoder(kind)).decode
