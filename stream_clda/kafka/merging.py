"""Feeds the merger from `local-topics`: whole windows, in order, and each revision once."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any

from stream_clda.engine.merger import Merger
from stream_clda.engine.writer import outcome
from stream_clda.errors import UserError
from stream_clda.kafka import metrics
from stream_clda.kafka.delivery import Delivery
from stream_clda.kafka.logs import Logs, open_logs
from stream_clda.kafka.partition import reaches
from stream_clda.kafka.progress import standing
from stream_clda.kafka.steps import Steps
from stream_clda.kafka.wire import Assembler, Entry
from stream_clda.store.state import Store
from stream_clda.times import now
from topics_schema.kafka_topics import EVENTS, GLOBAL_TOPICS, LOCAL_TOPICS, PROGRESS
from topics_schema.messages import (
    Announcement,
    Cluster,
    Finish,
    Model,
    Report,
    Request,
    Standing,
    Step,
)
from topics_schema.models import LocalModel, SegmentId

log = logging.getLogger(__name__)

_STANDING_EVERY = 0.5  # seconds
_RATE_OVER = 5.0
_TRIM_EVERY = 60.0


class Merging:
    """`local-topics` is trimmed up to the oldest waiting model, so its start is the checkpoint."""

    def __init__(self, logs: Logs, cluster: Cluster, store: Store, webhook: str | None) -> None:
        self._logs = logs
        self._cluster = cluster
        self._store = store
        self._merger = Merger(store)
        self._steps = Steps(store)
        self._assembler = Assembler(LOCAL_TOPICS)
        self._waiting: dict[SegmentId, Entry] = {}
        self._reports: dict[int, Report] = {}
        self._expected = -1  # the offset that should be delivered next
        self._position = self._whole = 0  # after the last record, and the last whole message
        self._announced = 0  # a step's number
        self._next_standing = 0.0
        self._next_trim = time.monotonic() + _TRIM_EVERY
        self._rate = _Rate()
        self._delivery = Delivery(store.folder, webhook)

    async def receive(self, record: Any) -> None:
        """After any jump in what is delivered, read the rest of the log from Kafka itself."""
        jumped, self._expected = record.offset != self._expected, record.offset + 1
        if jumped:
            log.info("This worker is the merger")
            if last := await standing(self._logs):
                self._delivery.inherit(last.delivered)
            await self._read_backlog()
        elif record.offset >= self._position:
            await self._take([record])
        if time.monotonic() >= self._next_standing:
            await self._stand()

    async def _read_backlog(self) -> None:
        async with open_logs(self._logs.connection) as reader:
            part, end = reader.partition(LOCAL_TOPICS), await reader.end(LOCAL_TOPICS)
            async for records in reader.records(part, self._position, end):
                await self._take(records)

    async def _take(self, records: list[Any]) -> None:
        for entry in self._assembler.feed(records):
            match entry.message:
                case Model(model, _):
                    self._hold(model, entry)
                case Report() as report:
                    self._note(report)
                    await self._merge(entry.first, everything=False)
                case Request() | Finish():
                    await self._answer(entry)
            self._whole = entry.end
        self._position = records[-1].offset + 1

    def _hold(self, model: LocalModel, entry: Entry) -> None:
        held = self._waiting.get(model.segment)
        if held is None or model.revision > held.message.model.revision:
            self._waiting[model.segment] = entry

    def _note(self, report: Report) -> None:
        old = self._reports.get(report.partition)
        if old is None or report.position >= old.position:
            self._reports[report.partition] = report
            if old is None or report.drained != old.drained:
                self._next_standing = 0.0

    async def _merge(self, offset: int, *, everything: bool) -> None:
        if self._waiting:
            await self._catch_up()
        while models := self._next_window(everything=everything):
            await self._step(partial(self._merged, offset, models))

    def _next_window(self, *, everything: bool) -> list[LocalModel]:
        """A refit goes at once. A first revision waits for its window and all before it."""
        revisions = {segment: self._steps.revision(segment) for segment in self._waiting}
        self._waiting = {
            segment: entry
            for segment, entry in self._waiting.items()
            if entry.message.model.revision > revisions[segment]
        }
        blocked = False
        for _, segments in groupby(sorted(self._waiting), key=lambda segment: segment.start):
            window: list[Model] = [self._waiting[segment].message for segment in segments]
            refit = all(revisions[held.model.segment] >= 0 for held in window)
            if everything or refit or (not blocked and all(map(self._is_passed, window))):
                return [held.model for held in window]
            blocked = True
        return []

    def _is_passed(self, held: Model) -> bool:
        """A frontier counts only if it was drawn with all the input that the model saw."""
        return len(self._reports) == self._cluster.partitions and all(
            report.frontier >= held.model.segment.end and reaches(report.marks, held.marks)
            for report in self._reports.values()
        )

    async def _answer(self, entry: Entry) -> None:
        await self._catch_up()
        while self._steps.cursor.answered < entry.first:
            if isinstance(entry.message, Finish):
                await self._merge(entry.first, everything=True)
            await self._step(partial(self._answered, entry))
        self._next_standing = 0.0

    def _merged(self, offset: int, models: list[LocalModel], number: int) -> Step:
        return Step(number, offset, self._merger.merge(models))

    def _answered(self, entry: Entry, number: int) -> Step:
        if isinstance(entry.message, Finish):
            return Step(number, entry.first, self._merger.finish(), "Finished.")
        try:
            decision = self._merger.execute(entry.message.command)
        except UserError as refusal:
            return Step(number, entry.first, None, str(refusal), refused=True)
        return Step(number, entry.first, decision, outcome(entry.message.command, decision))

    async def _step(self, decide: Callable[[int], Step]) -> None:
        """Publish, then store whichever step won. If it is another's, the caller looks again."""
        step = await asyncio.to_thread(decide, self._steps.cursor.number + 1)
        await self._logs.append(GLOBAL_TOPICS, step)
        metrics.STEPS.inc()
        await self._catch_up()

    async def _catch_up(self) -> None:
        """A step's events are out before the next step is, so only the last one's can be owed."""
        await self._steps.read_to(self._logs, await self._logs.end(GLOBAL_TOPICS))
        cursor = self._steps.cursor
        if cursor.number > self._announced:
            await self._logs.append_all(EVENTS, {e.id: Announcement(e) for e in cursor.events})
            self._announced = cursor.number

    async def _stand(self) -> None:
        if len(self._reports) < self._cluster.partitions:
            return
        await self._catch_up()
        reports = [self._reports[number] for number in sorted(self._reports)]
        rate = self._rate.at(sum(report.counts["received"] for report in reports))
        merged, answered = self._store.log.state.time, self._steps.cursor.answered
        latest = Standing(now(), merged, answered, reports, rate, self._delivery.cursor)
        await self._logs.append(PROGRESS, latest, key="cluster")
        self._next_standing = time.monotonic() + _STANDING_EVERY
        if time.monotonic() >= self._next_trim:
            self._next_trim = time.monotonic() + _TRIM_EVERY
            firsts = (entry.first for entry in self._waiting.values())
            await self._logs.trim(LOCAL_TOPICS, min([self._whole, *firsts]))


class _Rate:
    def __init__(self) -> None:
        self._samples: list[tuple[float, int]] = []

    def at(self, count: int) -> float:
        moment = time.monotonic()
        self._samples = [s for s in self._samples if moment - s[0] <= _RATE_OVER]
        self._samples.append((moment, count))
        then, before = self._samples[0]
        return max(0, count - before) / (moment - then) if moment > then else 0.0
