"""Sends inputs to `posts`."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from xxhash import xxh3_64_hexdigest

from stream_clda.engine.intake import Intake
from stream_clda.engine.settings import Requested, confirm, resolve
from stream_clda.engine.startup import Opener, read_options_for
from stream_clda.engine.windows import NO_WINDOW
from stream_clda.errors import UserError
from stream_clda.kafka.cluster import Wishes, create_topics, find, join
from stream_clda.kafka.connection import Connection
from stream_clda.kafka.logs import Logs, together
from stream_clda.kafka.retrying import once
from stream_clda.sources.finite import FiniteSource
from stream_clda.sources.messages import encode_batch
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.store.files import write_whole
from stream_clda.times import now
from topics_schema.kafka_topics import DEFAULT_PARTITIONS, GLOBAL_TOPICS, MAX_MESSAGE_BYTES, POSTS
from topics_schema.messages import Simulated
from topics_schema.posts import Batch, Rejection

_BATCH_BYTES = 512 * 1024
_LARGEST = MAX_MESSAGE_BYTES * 15 // 16  # compression can add a little
_PATIENCE = 120  # seconds for one batch


@dataclass(frozen=True)
class Feed:
    """What to send. Times and groups are read by the cluster's settings, if it has any yet."""

    opener: Opener
    read: ReadOptions
    settings: Requested
    state: Path  # keeps the live sources' positions
    partitions: int | None = None
    simulated: bool = False


@dataclass
class Tally:
    posts: int = 0
    removals: int = 0
    rejected: int = 0
    first_rejection: Rejection | None = None

    def add(self, batch: Batch) -> None:
        self.posts += len(batch.posts)
        self.removals += len(batch.removals)
        self.rejected += len(batch.rejected)
        self.first_rejection = self.first_rejection or next(iter(batch.rejected), None)

    def summary(self) -> str:
        counts = {"posts": self.posts, "deletes": self.removals, "rejected items": self.rejected}
        sent = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        if first := self.first_rejection:
            return f"Sent {sent}. First rejected: {first.source}, {first.place}: {first.reason}."
        return sent and f"Sent {sent}."


class Producing:
    def __init__(self, connection: Connection, feed: Feed) -> None:
        self.tally = Tally()
        self.live = False
        self._connection = connection
        self._feed = feed

    def run(self) -> None:
        sources = once(self._connection, self._prepare)
        self.live = any(source.live for source in sources)
        with self._connection.explaining():
            asyncio.run(self._send(sources))
        if self.tally.first_rejection and not (self.tally.posts or self.tally.removals):
            raise UserError("The input has no usable post.")

    async def _prepare(self, logs: Logs) -> Sequence[Source]:
        feed = self._feed
        cluster = await find(logs)
        if feed.simulated:
            cluster = await join(logs, Wishes(feed.settings, feed.partitions))
            await logs.append(GLOBAL_TOPICS, Simulated())
        settings = confirm(feed.settings, cluster.settings) if cluster else resolve(feed.settings)
        sources = feed.opener(read_options_for(settings, feed.read))
        for source in sources:
            if isinstance(source, FiniteSource) and source.rereadable:
                source.rehearse()  # a second try with other options would double what was sent
        if not cluster and _shapes_the_model(feed.settings):
            await join(logs, Wishes(feed.settings, feed.partitions))
        await create_topics(logs, [POSTS], feed.partitions or DEFAULT_PARTITIONS)
        return sources

    async def _send(self, sources: Sequence[Source]) -> None:
        connection = self._connection
        positions = _Positions(self._feed.state, connection)
        async with connection.producer(enable_idempotence=True, max_batch_size=_BATCH_BYTES) as p:
            sender = _Sender(p, connection.name(POSTS))
            async for source, batch in _read(sources, positions):
                await asyncio.wait_for(sender.send(source, batch), _PATIENCE)
                positions.save(source, batch)
                self.tally.add(batch)


def _shapes_the_model(settings: Requested) -> bool:
    """Whether any setting does more than decide how a file is read."""
    timed = resolve(settings).window != NO_WINDOW
    return bool(settings.keys() - {"timezone", "segment_by", *(() if timed else ("window",))})


async def _read(
    sources: Sequence[Source], positions: _Positions
) -> AsyncIterator[tuple[Source, Batch]]:
    wake = Event()
    with closing(Intake(sources, {s.key: positions.of(s) for s in sources}, wake)) as intake:
        while intake.open:
            await asyncio.to_thread(wake.wait, 0.2)
            wake.clear()
            for item in intake.take():
                yield item


class _Positions:
    """A live source resumes after what Kafka has confirmed. A file is always sent whole."""

    def __init__(self, state: Path, connection: Connection) -> None:
        self._folder = state / "kafka" / "positions"
        self._cluster = f"{connection}/{connection.prefix}"

    def of(self, source: Source) -> str | None:
        path = self._path(source)
        return path.read_text("utf-8") if source.live and path.exists() else None

    def save(self, source: Source, batch: Batch) -> None:
        if source.live and batch.position is not None:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._path(source), batch.position.encode())

    def _path(self, source: Source) -> Path:
        return self._folder / xxh3_64_hexdigest(f"{self._cluster}/{source.key}".encode())


class _Sender:
    """Deals messages out to the partitions in turn, so that they all keep the same pace."""

    def __init__(self, producer: Any, topic: str) -> None:
        self._producer = producer
        self._topic = topic
        self._sent = 0

    async def send(self, source: Source, batch: Batch) -> None:
        values = [v if len(v) <= _LARGEST else _refusal(source, v) for v in encode_batch(batch)]
        count = len(await self._producer.partitions_for(self._topic))
        await together(
            self._send(values[first::count], (self._sent + first) % count) for first in range(count)
        )
        self._sent += len(values)

    async def _send(self, values: list[bytes], partition: int) -> None:
        for records in self._packed(values):
            await (await self._producer.send_batch(records, self._topic, partition=partition))

    def _packed(self, values: list[bytes]) -> Iterator[Any]:
        records, timestamp = self._producer.create_batch(), now() // 1000
        for value in values:
            while records.append(timestamp=timestamp, key=None, value=value) is None:
                yield records
                records = self._producer.create_batch()
        if values:
            yield records


def _refusal(source: Source, value: bytes) -> bytes:
    reason = f"it is larger than the limit of {_LARGEST:,} bytes for one post on Kafka"
    excerpt = value[:200].decode(errors="replace")
    return encode_batch(Batch(rejected=[Rejection(source.name, "a post", reason, excerpt)]))[0]
