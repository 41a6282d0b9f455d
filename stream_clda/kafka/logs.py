"""Appends to Kafka's logs, and reads ranges of them. No send goes unawaited."""

import asyncio
import random
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import for_code
from msgspec import Struct

from stream_clda.kafka.connection import REQUEST_TIMEOUT, Connection
from stream_clda.kafka.wire import PIECE_BYTES, Assembler, Entry, cut, encode
from topics_schema.kafka_topics import KafkaTopic

_READER = {
    "fetch_max_wait_ms": 20,  # a fetch past the end of a range holds up the next request
    "retry_backoff_ms": 20,  # it waits this long whenever it turns to another Kafka topic
}
_OPTIONS = {"consumer": _READER, "producer": {}}


class Logs:
    """One task's clients. After any failure, open new ones."""

    def __init__(self, connection: Connection, clients: AsyncExitStack, admin: Any) -> None:
        self.connection = connection
        self.admin = admin
        self._clients = clients
        self._opened: dict[str, Any] = {}
        self._opening = asyncio.Lock()
        self._cutting = asyncio.Lock()

    def partition(self, topic: KafkaTopic, number: int = 0) -> TopicPartition:
        return TopicPartition(self.connection.name(topic), number)

    async def append(
        self, topic: KafkaTopic, message: Struct, partition: int = 0, key: str | None = None
    ) -> range:
        """Return the message's offsets, once every replica in sync has it."""
        value = encode(topic, message)
        if len(value) <= PIECE_BYTES:
            offset = await self.send(topic, value, partition, piece_key(key, 0))
            return range(offset, offset + 1)
        async with self._cutting:
            return await self._append_pieces(topic, value, partition, key)

    async def _append_pieces(
        self, topic: KafkaTopic, value: bytes, partition: int, key: str | None
    ) -> range:
        while True:
            offsets = [
                await self.send(topic, piece, partition, piece_key(key, number), headers)
                for number, (piece, headers) in enumerate(cut(value, uuid.uuid4().hex))
            ]
            if offsets[-1] - offsets[0] == len(offsets) - 1:
                return range(offsets[0], offsets[-1] + 1)
            await asyncio.sleep(random.random())  # another writer came between the pieces

    async def send(
        self,
        topic: KafkaTopic,
        value: bytes | None,
        partition: int,
        key: bytes | None,
        headers: object = None,
    ) -> int:
        producer = await self._client("producer")
        name = self.connection.name(topic)
        return int(
            (await producer.send_and_wait(name, value, key, partition, None, headers)).offset
        )

    async def append_once(self, topic: KafkaTopic, message: Struct) -> int:
        """Return a small message's offset. `append` can double one whose receipt was lost."""
        name, value = self.connection.name(topic), encode(topic, message)
        async with (
            self.connection.producer(enable_idempotence=True) as producer,
            asyncio.timeout(REQUEST_TIMEOUT),  # such a producer would retry for ever
        ):
            return int((await producer.send_and_wait(name, value, partition=0)).offset)

    async def append_all(self, topic: KafkaTopic, messages: Mapping[str, Struct]) -> None:
        """Send small messages by key to the first partition."""
        await together(self.append(topic, message, key=key) for key, message in messages.items())

    async def partitions(self, name: str) -> list[TopicPartition]:
        (found,) = await self.admin.describe_topics([name])
        if found["error_code"]:  # as while a broker starts
            raise for_code(found["error_code"])(name)
        return sorted(TopicPartition(name, part["partition"]) for part in found["partitions"])

    async def ends(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        consumer = await self._client("consumer")
        return dict(await consumer.end_offsets(list(partitions)))

    async def end(self, topic: KafkaTopic, partition: int = 0) -> int:
        return sum((await self.ends([self.partition(topic, partition)])).values())

    async def records(self, part: TopicPartition, first: int, end: int) -> AsyncIterator[list[Any]]:
        """What is left of the offsets [first, end), a fetch at a time."""
        if first >= end:
            return
        consumer = await self._client("consumer")
        consumer.assign([part])
        consumer.seek(part, first)
        position, deadline = first, time.monotonic() + REQUEST_TIMEOUT
        while position < end:
            fetched = (await consumer.getmany(timeout_ms=200)).get(part, [])
            if wanted := [record for record in fetched if record.offset < end]:
                yield wanted
            async with asyncio.timeout(REQUEST_TIMEOUT):
                before, position = position, await consumer.position(part)
            if position > before:
                deadline = time.monotonic() + REQUEST_TIMEOUT
            elif time.monotonic() > deadline:
                raise TimeoutError(f"nothing came from {part.topic}")
        consumer.pause(part)

    async def entries(
        self, topic: KafkaTopic, first: int, end: int, partition: int = 0
    ) -> AsyncGenerator[Entry]:
        assembler = Assembler(topic)
        async for records in self.records(self.partition(topic, partition), first, end):
            for entry in assembler.feed(records):
                yield entry

    async def trim(self, topic: KafkaTopic, before: int, partition: int = 0) -> None:
        await self.admin.delete_records({self.partition(topic, partition): RecordsToDelete(before)})

    async def _client(self, kind: str) -> Any:
        async with self._opening:
            if kind not in self._opened:
                client = getattr(self.connection, kind)(**_OPTIONS[kind])
                self._opened[kind] = await self._clients.enter_async_context(client)
        return self._opened[kind]


@asynccontextmanager
async def open_logs(connection: Connection) -> AsyncIterator[Logs]:
    async with AsyncExitStack() as clients:
        yield Logs(connection, clients, await clients.enter_async_context(connection.admin()))


def piece_key(key: str | None, number: int) -> bytes | None:
    """Each piece has its own key, so that compaction keeps them all."""
    return None if key is None else (f"{key}#{number}" if number else key).encode()


async def together(sends: Iterable[Any]) -> list[Any]:
    """Wait for all of them, and only then raise the first failure."""
    results = await asyncio.gather(*sends, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results
