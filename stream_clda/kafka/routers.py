"""Routers: from the input's messages to batches on `segments`.

Each round goes in this order, so that every item is counted once:

1. Commit each fetched range as a claim. Kafka refuses a router that has been replaced.
2. Send the range's parts to every `segments` partition, and await them.

A new owner sends the last claimed range again, exactly, and the partitions that have it drop it.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from aiokafka import TopicPartition
from xxhash import xxh3_64_intdigest

from stream_clda.engine.routing import EARLIEST_TIME, Router
from stream_clda.engine.watermark import Watermark
from stream_clda.engine.windows import NO_WINDOW, Windows
from stream_clda.kafka import metrics
from stream_clda.kafka.cluster import input_topics, source_name
from stream_clda.kafka.group import Fetched, Group, open_group
from stream_clda.kafka.logs import Logs, together
from stream_clda.kafka.options import Seat
from stream_clda.kafka.progress import standing, taken
from stream_clda.sources.messages import MessageDecoder
from stream_clda.times import SECOND, now, parse_duration
from topics_schema.kafka_topics import SEGMENTS
from topics_schema.messages import Cluster, Part, Routed
from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME, Batch

log = logging.getLogger(__name__)

_HEARTBEAT = 30 * SECOND
_THIN_ROUND_SECONDS = 0.4  # a thin stream is sent in batches too


@dataclass
class _Source:
    """One input partition."""

    part: TopicPartition
    mark: int
    clock: Watermark
    watermark: int = NO_TIME
    idle: bool = False
    claim: tuple[int, str] | None = None
    said: tuple[int, int, bool] | None = None  # the last mark, window and idleness that were sent
    said_at: int = NO_TIME


def partition_of(segment: SegmentId, cluster: Cluster) -> int:
    """Windows that follow each other, and the shards of one, go to different partitions."""
    window = cluster.settings.window
    number = 0 if window == NO_WINDOW else round(segment.start / parse_duration(window))
    group = xxh3_64_intdigest(segment.group.encode())
    return (number + segment.shard + group) % cluster.partitions


async def route(logs: Logs, cluster: Cluster, seat: Seat, behind: Callable[[], bool]) -> None:
    async with open_group(logs, "routers", input_topics(logs, cluster), seat) as group:
        await group.serve(_Routing(logs, group, cluster, seat.options.lateness, behind))


class _Routing:
    def __init__(
        self, logs: Logs, group: Group, cluster: Cluster, lateness: int, behind: Callable[[], bool]
    ) -> None:
        self._logs = logs
        self._group = group
        self._consumer = group.consumer
        self._cluster = cluster
        self._lateness = lateness
        self._behind = behind
        self._router = Router(cluster.settings)
        self._windows = Windows(cluster.settings.window, cluster.settings.timezone)
        self._decoders = {
            name: MessageDecoder(name, options)
            for name, options in input_topics(logs, cluster).items()
        }
        self._sources: list[_Source] = []
        self._total = 0

    async def take_over(self, partitions: set[TopicPartition]) -> None:
        self._total = sum([len(await self._logs.partitions(name)) for name in self._decoders])
        claims, latest = await self._group.committed(), await standing(self._logs)
        self._sources = [
            await self._resume(part, *claims.get(part, (0, "")), taken(latest, source_name(part)))
            for part in sorted(partitions)
        ]
        await self._warn_of_expired()
        self._throttle()
        log.info("Routing %s", ", ".join(map(source_name, sorted(partitions))) or "nothing")

    async def _resume(self, part: TopicPartition, first: int, note: str, reported: int) -> _Source:
        end, clock = map(int, note.split()) if note else (first, now())
        if reported > end:  # Kafka forgets the claims of a group that has been empty for a week
            first = end = reported
        source = _Source(part, end, Watermark(self._lateness, now()))
        if end > first:
            records = [r async for fetch in self._logs.records(part, first, end) for r in fetch]
            await self._send([(source, self._decode(source, records, clock))])
        self._consumer.seek(part, end)
        return source

    async def _warn_of_expired(self) -> None:
        """In one request, as each waits behind the consumer's fetch."""
        marks = {source.part: source.mark for source in self._sources if source.mark}
        starts = await self._consumer.beginning_offsets(list(marks)) if marks else {}
        for part, start in starts.items():
            if (lost := start - marks[part]) > 0:
                log.warning("%d messages of %s expired unread.", lost, source_name(part))

    async def work(self, fetched: Fetched) -> None:
        started, clock = time.monotonic(), now()
        await self._claim(clock)
        news: list[tuple[_Source, Batch | None]] = []
        for source in self._sources:
            records = fetched.get(source.part)
            batch = self._decode(source, records, clock) if records else None
            self._advance(source, clock, heard=bool(records))
            if self._is_news(source, clock):
                news.append((source, batch))
        await self._send(news)
        self._throttle()
        if not self._lag():
            await asyncio.sleep(_THIN_ROUND_SECONDS - (time.monotonic() - started))

    async def _claim(self, clock: int) -> None:
        """The clock is part of a claim, as it decides which posts are too far ahead."""
        claims = {}
        for source in self._sources:
            first, source.mark = source.mark, await self._consumer.position(source.part)
            claim = (first, f"{source.mark} {clock}" if source.mark > first else "")
            if claim != source.claim:
                source.claim = claims[source.part] = claim
        await self._group.commit(claims)

    def _decode(self, source: _Source, records: list[Any], clock: int) -> Batch:
        topic, number = source.part
        batch = self._decoders[topic].decode(
            [record.value for record in records],
            lambda index: f"partition {number}, offset {records[index].offset}",
            lambda index: f"{topic}-{number}-{records[index].offset}",
            clock,
        )
        metrics.ROUTED.inc(len(records))
        source.clock.observe(batch.posts, now())
        source.watermark, source.idle = source.clock.at(now()), False
        return batch

    def _advance(self, source: _Source, clock: int, *, heard: bool) -> None:
        """Only a partition with nothing left to read can follow the clock."""
        end = self._consumer.last_stable_offset(source.part)
        if end is not None and source.mark >= end and not self._consumer.paused():
            source.watermark = source.clock.at(clock)
            source.idle = not heard and source.watermark == clock - self._lateness

    def _is_news(self, source: _Source, clock: int) -> bool:
        window = NO_TIME
        if source.watermark < EARLIEST_TIME:  # its posts have no time
            source.watermark = NO_TIME
        else:
            window = self._windows.around(source.watermark)[0]
        saying = (source.mark, window, source.idle)
        if saying == source.said and clock - source.said_at < _HEARTBEAT:
            return False
        source.said, source.said_at = saying, clock
        return True

    async def _send(self, news: list[tuple[_Source, Batch | None]]) -> None:
        if news:
            shares = zip(*(self._parts(source, batch) for source, batch in news), strict=True)
            await together(
                self._logs.append(SEGMENTS, Routed(self._total, list(parts)), number)
                for number, parts in enumerate(shares)
            )

    def _parts(self, source: _Source, batch: Batch | None) -> list[Part]:
        """Removals go to every partition, and what has no segment goes to one."""
        batch, count = batch or Batch(), self._cluster.partitions
        segments, timeless = self._router.split(batch.posts)
        shares = [Batch(removals=batch.removals) for _ in range(count)]
        shares[source.part.partition % count] = Batch(
            timeless, batch.removals, batch.rejected, batch.ignored
        )
        named: defaultdict[int, list[SegmentId]] = defaultdict(list)
        for segment, posts in segments.items():
            number = partition_of(segment, self._cluster)
            shares[number].posts += posts
            named[number].append(segment)
        head = source_name(source.part), source.mark, source.watermark, source.idle
        return [
            Part(*head, None if share == Batch() else share, named[number])
            for number, share in enumerate(shares)
        ]

    def _throttle(self) -> None:
        """Posts wait in Kafka while fitting is behind."""
        behind = self._behind()
        metrics.PAUSED.set(behind)
        (self._consumer.pause if behind else self._consumer.resume)(*self._consumer.assignment())

    def _lag(self) -> int:
        ends = [self._consumer.last_stable_offset(source.part) or 0 for source in self._sources]
        lag = sum(max(0, end - s.mark) for end, s in zip(ends, self._sources, strict=True))
        metrics.LAG.labels("input").set(lag)
        return int(lag)
