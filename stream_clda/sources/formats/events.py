"""Server-sent events, as Mastodon streams them."""

from collections.abc import Iterable, Iterator
from typing import Any

from stream_clda.sources.records import MAX_RECORD_BYTES, TOO_LARGE, RecordError


class EventParser:
    """Gives each event as the record that Mastodon's WebSocket would send."""

    def __init__(self) -> None:
        self._line = self._first_line = self._size = 0
        self._name = b""
        self._data: list[bytes] = []

    def feed(self, lines: Iterable[bytes]) -> Iterator[tuple[int, Any, int]]:
        for line in lines:
            self._line += 1
            field, _, value = line.removesuffix(b"\r").partition(b":")
            if self._size and (line in (b"", b"\r") or (field == b"event" and self._name)):
                yield self._take()
            if field in (b"event", b"data"):
                self._add(field, value.removeprefix(b" "))

    def _add(self, field: bytes, value: bytes) -> None:
        if not self._size:
            self._first_line = self._line
        self._size += len(value) + 32
        if field == b"event":
            self._name = value.strip()
        elif self._size <= MAX_RECORD_BYTES:
            self._data.append(value)

    def _take(self) -> tuple[int, Any, int]:
        name, data, size = self._name, b"\n".join(self._data), self._size
        self._name, self._data, self._size = b"", [], 0
        record = {"event": name.decode(errors="replace"), "payload": data.decode(errors="replace")}
        return (
            self._first_line,
            record if size <= MAX_RECORD_BYTES else RecordError(TOO_LARGE),
            size,
        )


def event_records(lines: Iterable[bytes]) -> Iterator[tuple[int, Any, int]]:
    parser = EventParser()
    yield from parser.feed(lines)
    yield from parser.feed([b""])
