"""One worker's queue of fits. Urgent ones go oldest first, and small refits get the time left."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

from stream_clda.engine.fit import announce_compiling
from stream_clda.kafka import metrics, publishing
from stream_clda.kafka.cluster import input_ends
from stream_clda.kafka.holding import Holding
from stream_clda.kafka.logs import Logs, together
from stream_clda.kafka.schedule import Schedule, is_urgent
from stream_clda.store.records import Segment
from stream_clda.times import to_iso
from topics_schema.messages import Cluster, Marks
from topics_schema.models import SegmentId

log = logging.getLogger(__name__)

_AHEAD = 2  # segments in memory, for each thread
_MOST_WAITING = 16  # closed segments for each thread, before the router pauses
_PLAN_EVERY = 1.0  # seconds, while the last plan lasts


@dataclass
class Fitters:
    """The worker's threads, which outlast trouble with Kafka, and how many segments await them."""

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


class Fits:
    def __init__(
        self, logs: Logs, cluster: Cluster, fitters: Fitters, on_done: Callable[[], None]
    ) -> None:
        self._logs = logs
        self._cluster = cluster
        self._fitters = fitters
        self._on_done = on_done
        self._schedule = Schedule()
        self._queue: deque[tuple[SegmentId, Holding]] = deque()
        self._jobs: dict[SegmentId, _Job] = {}
        self._next_plan = 0.0

    async def advance(self, holdings: list[Holding]) -> None:
        done = [self._jobs.pop(id_) for id_, job in list(self._jobs.items()) if job.result.done()]
        if not self._queue or time.monotonic() >= self._next_plan:
            await self._plan(holdings)
        while self._queue and len(self._jobs) < _AHEAD * self._fitters.threads:
            segment_id, holding = self._queue.popleft()
            if segment := holding.unfitted.get(segment_id):
                self._start(holding, segment, rationed=False)
        self._fitters.waiting = len(self._queue)
        await together(map(self._publish, done))

    def abandon(self, holding: Holding) -> None:
        self._queue.clear()
        self._fitters.waiting = 0
        for segment in [id_ for id_, job in self._jobs.items() if job.holding is holding]:
            self._jobs.pop(segment).result.cancel()

    async def _plan(self, holdings: list[Holding]) -> None:
        free = {
            id_: h
            for h in holdings
            for id_ in h.unfitted
            if id_ not in h.busy and id_ not in self._jobs
        }
        closed = [segment for segment in await self._closed(holdings) if segment.id in free]
        owed = [segment for holding in holdings for segment in holding.owed()]
        urgent = {segment.id for segment in [*filter(is_urgent, closed), *owed]} & free.keys()
        self._queue = deque((segment, free[segment]) for segment in sorted(urgent))
        self._next_plan = (moment := time.monotonic()) + _PLAN_EVERY
        if not (urgent or self._jobs) and (refit := self._schedule.next_refit(closed, moment)):
            self._start(free[refit.id], refit, rationed=True)

    async def _closed(self, holdings: list[Holding]) -> list[Segment]:
        due = {h: h.partition.segmenter.due(h.partition.watermark) for h in holdings}
        calm = self._schedule.calm([s for found in due.values() for s in found], time.monotonic())
        if not calm:
            return []
        ends = await input_ends(self._logs, self._cluster)
        held = {s.id for holding in due if _awaits_input(holding, ends) for s in due[holding]}
        return [segment for segment in calm if segment.id not in held]

    def _start(self, holding: Holding, segment: Segment, *, rationed: bool) -> None:
        """Segments are fitted side by side, or with threads inside one when there is no backlog."""
        announce_compiling()
        share = 0 if rationed else self._fitters.threads // (1 + len(self._queue) + len(self._jobs))
        work = segment, holding.store.archive.posts(segment.id), self._cluster.settings, share or 1
        result = asyncio.wrap_future(self._fitters.pool.submit(publishing.fit, *work))
        result.add_done_callback(lambda _: self._on_done())
        holding.busy.add(segment.id)
        marks = dict(holding.partition.ledger.marks)
        self._jobs[segment.id] = _Job(holding, result, marks, rationed)
        fields = {"segment": _name(segment.id), "posts": segment.posts}
        log.info("Fitting %(posts)d posts of %(segment)s", fields, extra={"fields": fields})

    async def _publish(self, job: _Job) -> None:
        result = job.result.result()
        await publishing.publish(self._logs, job.holding.number, result, job.marks)
        job.holding.fit_seconds = result.seconds
        metrics.FIT_SECONDS.observe(result.seconds)
        if job.rationed:
            self._schedule.refitted(result.fitted.model.segment, result.seconds, time.monotonic())


def _awaits_input(holding: Holding, ends: Marks) -> bool:
    """An idle input partition's watermark is good only while it still has nothing new."""
    ledger = holding.partition.ledger
    return any(
        idle and ends.get(source, 0) > ledger.marks[source]
        for source, (_, idle) in ledger.watermarks.items()
    )


def _name(segment: SegmentId) -> str:
    shard = f"shard {segment.shard}" if segment.shard else ""
    parts = to_iso(segment.start) or "all time", segment.group and repr(segment.group), shard
    return ", ".join(filter(None, parts))
