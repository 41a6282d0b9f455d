"""Hands records from a socket's thread to the thread that decodes them."""

import asyncio
from collections import deque
from typing import Any, NamedTuple

from stream_clda.sources.records import BATCH_BYTES, BATCH_RECORDS

_CAPACITY_BYTES = 32 * 2**20
_OVERHEAD_BYTES = 200


class Item(NamedTuple):
    record: Any
    size: int
    place: str
    position: str | None  # where to resume once this record is stored


class Outbox:
    """When it is full the socket is left unread, and a server that drops us is resumed."""

    def __init__(self) -> None:
        self._items: deque[Item] = deque()
        self._bytes_in = self._bytes_out = 0  # each is written by one thread
        self.count = 0

    async def put(self, item: Item) -> None:
        while self._bytes_in - self._bytes_out > _CAPACITY_BYTES:
            await asyncio.sleep(0.05)
        self._bytes_in += item.size + _OVERHEAD_BYTES
        self._items.append(item)
        self.count += 1

    def take(self) -> list[Item]:
        """What is ready, up to one batch."""
        items: list[Item] = []
        size = 0
        while self._items and size < BATCH_BYTES and len(items) < BATCH_RECORDS:
            items.append(self._items.popleft())
            size += items[-1].size + _OVERHEAD_BYTES
        self._bytes_out += size
        return items
