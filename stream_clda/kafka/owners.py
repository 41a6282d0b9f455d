"""Segment workers: they store the posts of their `segments` partitions, and fit closed windows."""

import asyncio
import logging
import math
import shutil
import time
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass

from aiokafka import TopicPartition

from stream_clda.errors import UserError
from stream_clda.kafka import metrics, publishing
from stream_clda.kafka.cluster import input_ends, standing
from stream_clda.kafka.group import Fetched, Group, open_group
from stream_clda.kafka.holding import Holding
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.options import Seat
from stream_clda.kafka.schedule import Schedule, is_urgent
from stream_clda.store.records import Segment
from stream_clda.times import SECOND, now, to_iso
from topics_schema.kafka_topics import SEGMENTS
from topics_schema.messages import Cluster, Marks
from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME

log = logging.getLogger(__name__)

_AHEAD = 2  # segments in memory, for each thread
_MOST_WAITING = 16  # closed segments for each thread, before the router pauses
_CHORES_EVERY = 1.0  # seconds


@dataclass
class Fitters:
    """The worker's threads, which outlast trouble with Kafka, and the segments that await them."""

    pool: Executor
    threads: int
    waiting: int = 0

    def behind(self) -> bool:
        return self.waiting > _MOST_WAITING * self.threads


@dataclass(frozen=True)
class _Job:
    holding: Holding
    result: asyncio.Future[publishing.Result]
    marks: Marks
    rationed: bool


async def own(logs: Logs, cluster: Cluster, seat: Seat, fitters: Fitters) -> None:
    async with open_group(logs, "segments", [logs.connection.name(SEGMENTS)], seat) as group:
        with closing(_Owning(logs, group, cluster, seat, fitters)) as role:
            await group.serve(role)


class _Owning:
    def __init__(
        self, logs: Logs, group: Group, cluster: Cluster, seat: Seat, fitters: Fitters
    ) -> None:
        self._logs = logs
        self._group = group
        self._cluster = cluster
        self._seat = seat
        self._fitters = fitters
        self._holdings: dict[TopicPartition, Holding] = {}
        self._jobs: dict[SegmentId, _Job] = {}
        self._schedule = Schedule()
        self._committed: dict[TopicPartition, tuple[int, str]] = {}
        self._next_chores = 0.0

    async def take_over(self, partitions: set[TopicPartition]) -> None:
        """A cache that no longer hears of deletes must go."""
        for part in self._holdings.keys() - partitions:
            self._release(part)
        folders = {part: self._seat.folder / f"segments-{part.partition}" for part in partitions}
        for folder in set(self._seat.folder.glob("segments-*")) - set(folders.values()):
            shutil.rmtree(folder)
        self._committed = await self._group.committed()
        for part, end in (await self._logs.ends(partitions)).items():
            if part not in self._holdings:
                self._holdings[part] = Holding(
                    self._logs, self._cluster, folders[part], part.partition
                )
            holding = self._holdings[part]
            holding.needed = end
            holding.rejections = int(self._committed.get(part, (0, ""))[1] or 0)
            self._group.consumer.seek(part, holding.partition.ledger.position)
        log.info("Holding the segments of partitions %s", sorted(p.partition for p in partitions))

    async def work(self, fetched: Fetched) -> None:
        for part, records in fetched.items():
            self._holdings[part].take(records)
        await self._start_fits()
        for holding in self._ready():
            await holding.report()
            if await holding.publish_rejections():
                await holding.answer_drain()
        if time.monotonic() >= self._next_chores:
            await self._do_chores()
        await self._publish_fits()

    def close(self) -> None:
        self._fitters.waiting = 0
        for part in list(self._holdings):
            self._release(part)

    def _release(self, part: TopicPartition) -> None:
        holding = self._holdings.pop(part)
        for segment in [id_ for id_, job in self._jobs.items() if job.holding is holding]:
            self._jobs.pop(segment).result.cancel()
        holding.store.close()

    def _ready(self) -> list[Holding]:
        return [holding for holding in self._holdings.values() if holding.ready]

    async def _start_fits(self) -> None:
        """Urgent fits go first, oldest first. Small refits get what time is left."""
        holders = {id_: holding for holding in self._ready() for id_ in holding.unfitted}
        closed = [s for s in await self._closed() if s.id in holders and s.id not in self._jobs]
        owed = [s for holding in self._ready() for s in holding.owed() if s.id not in self._jobs]
        urgent = {s.id: s for s in [*filter(is_urgent, closed), *owed]}
        self._fitters.waiting = len(urgent)
        threads = max(1, self._fitters.threads // max(1, len(urgent) + len(self._jobs)))
        for segment in sorted(urgent)[: _AHEAD * self._fitters.threads - len(self._jobs)]:
            self._start(holders[segment], urgent[segment], threads, rationed=False)
        if not self._jobs and (refit := self._schedule.next_refit(closed, time.monotonic())):
            self._start(holders[refit.id], refit, 1, rationed=True)

    async def _closed(self) -> list[Segment]:
        """An idle input partition's word is good only while it still has nothing new."""
        due = {h: h.partition.segmenter.due(h.partition.watermark) for h in self._holdings.values()}
        calm = self._schedule.calm([s for found in due.values() for s in found], time.monotonic())
        if not calm:
            return []
        ends = await input_ends(self._logs, self._cluster)
        held = {s.id for holding in due if _awaits_input(holding, ends) for s in due[holding]}
        return [segment for segment in calm if segment.id not in held]

    def _start(self, holding: Holding, segment: Segment, threads: int, *, rationed: bool) -> None:
        posts = holding.store.archive.posts(segment.id)
        settings, marks = self._cluster.settings, dict(holding.partition.ledger.marks)
        run = asyncio.get_running_loop().run_in_executor
        result = run(self._fitters.pool, publishing.fit, segment, posts, settings, threads)
        result.add_done_callback(lambda _: self._group.wake())
        self._jobs[segment.id] = _Job(holding, result, marks, rationed)
        fields = {
            "segment": _name(segment.id),
            "posts": segment.posts,
            "revision": segment.revision,
        }
        log.info("Fitting %(posts)d posts of %(segment)s", fields, extra={"fields": fields})

    async def _publish_fits(self) -> None:
        for segment in [id_ for id_, job in self._jobs.items() if job.result.done()]:
            job = self._jobs.pop(segment)
            holding, result = job.holding, job.result.result()
            holding.needed = await publishing.publish(self._logs, holding.number, result, job.marks)
            holding.fit_seconds = result.seconds
            metrics.FIT_SECONDS.observe(result.seconds)
            if job.rationed:
                self._schedule.refitted(segment, result.seconds, time.monotonic())

    async def _do_chores(self) -> None:
        self._next_chores = time.monotonic() + _CHORES_EVERY
        if self._seat.options.retention is not None:
            await self._expire(self._seat.options.retention)
        await self._commit()
        self._measure()
        ends = await input_ends(self._logs, self._cluster)
        for holding in self._holdings.values():
            _check_input(holding.partition.ledger.marks, ends)

    async def _expire(self, retention: int) -> None:
        if latest := await standing(self._logs):
            for holding in self._ready():
                await holding.trim()
                await holding.expire(min(latest.merged, now()) - retention)

    async def _commit(self) -> None:
        """The offset is there for Kafka's lag tools. Its note counts the published rejections."""
        offsets = {
            part: (holding.partition.ledger.position, str(holding.rejections))
            for part, holding in self._holdings.items()
        }
        await self._group.commit({p: o for p, o in offsets.items() if o != self._committed.get(p)})
        self._committed = offsets

    def _measure(self) -> None:
        holdings, end_of = self._holdings, self._group.consumer.highwater
        lags = ((end_of(part) or 0) - h.partition.ledger.position for part, h in holdings.items())
        metrics.LAG.labels("segments").set(sum(max(0, lag) for lag in lags))
        metrics.PENDING.set(sum(len(holding.unfitted) for holding in holdings.values()))
        watermark = min((h.partition.watermark for h in holdings.values()), default=NO_TIME)
        metrics.WATERMARK.set(math.nan if watermark == NO_TIME else watermark / SECOND)


def _awaits_input(holding: Holding, ends: Marks) -> bool:
    ledger = holding.partition.ledger
    return any(
        idle and ends.get(source, 0) > ledger.marks[source]
        for source, (_, idle) in ledger.watermarks.items()
    )


def _check_input(marks: Marks, ends: Marks) -> None:
    for source, mark in marks.items():
        if ends.get(source, 0) < mark:
            raise UserError(
                f"{source} ends before offset {mark}, which was read already. If its Kafka topic "
                "was made anew, its posts would pass for retries: use another --prefix."
            )


def _name(segment: SegmentId) -> str:
    shard = f"shard {segment.shard}" if segment.shard else ""
    parts = to_iso(segment.start) or "all time", segment.group and repr(segment.group), shard
    return ", ".join(filter(None, parts))
