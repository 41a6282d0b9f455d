"""One `segments` partition in its owner's hands. The store is only a cache of the log."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import structs

from stream_clda.engine.forget import purge
from stream_clda.engine.segmenter import Segmenter
from stream_clda.kafka import metrics
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.partition import Partition, open_store, reaches
from stream_clda.kafka.publishing import withdraw_index
from stream_clda.kafka.schedule import is_urgent
from stream_clda.kafka.wire import Assembler
from stream_clda.store.records import Segment
from topics_schema.kafka_topics import LOCAL_TOPICS, REJECTED, SEGMENTS
from topics_schema.messages import (
    Cluster,
    Drained,
    Fit,
    Forgotten,
    Published,
    Rejected,
    Report,
    Seal,
)
from topics_schema.models import SegmentId

_REPORT_EVERY = 0.3  # seconds, at the most
_HEARTBEAT = 2.0
_REJECTIONS_A_ROUND = 2000


class Holding:
    def __init__(self, logs: Logs, cluster: Cluster, folder: Path, number: int) -> None:
        self.store = open_store(folder, cluster)
        self.partition = Partition(self.store, Segmenter(self.store), number)
        self.number = number
        self.needed = 0  # it acts only once it has read up to this offset
        self.rejections = 0  # how many are on their Kafka topic
        self.fit_seconds = 0.0
        self.busy: set[SegmentId] = set()  # from the start of a fit until its mark is read back
        self._logs = logs
        self._assembler = Assembler(SEGMENTS)
        self._drain = -1  # the offset of the one in hand
        self._owed: dict[SegmentId, int] = {}  # the revisions that it waits for
        self._report: Report | None = None
        self._reported_at = 0.0
        self._trimmed = 0

    @property
    def ready(self) -> bool:
        """It has read the log as it was handed over, and its own last seal or answer."""
        return self.partition.ledger.position >= self.needed

    @property
    def unfitted(self) -> dict[SegmentId, Segment]:
        return self.partition.segmenter.unfitted

    def take(self, records: list[Any]) -> None:
        for entry in self._assembler.feed(records):
            self.partition.apply(entry)
            match entry.message:
                case Forgotten(_, segments):
                    purge(self.store, segments)
                case Published(fit, _):
                    self.busy.discard(fit.segment)
                    if fit.revision >= self._owed.get(fit.segment, 0):
                        self._owed.pop(fit.segment, None)
        self._note_drain()

    def _note_drain(self) -> None:
        """A drain waits for the segments as they were when its input had come."""
        ledger = self.partition.ledger
        asked = ledger.drain_asked > max(ledger.drain_answered, self._drain)
        if asked and reaches(ledger.marks, ledger.drain):
            self._drain = ledger.drain_asked
            self._owed = {segment.id: segment.revision for segment in self.unfitted.values()}

    def owed(self) -> Iterator[Segment]:
        return (self.unfitted[segment] for segment in self._owed if segment in self.unfitted)

    async def answer_drain(self) -> None:
        ledger = self.partition.ledger
        if any(self.owed()) or self._drain <= ledger.drain_answered:
            return
        if ledger.drain_seal is not None:
            await self.expire(ledger.drain_seal)
        if self.ready:
            await self._append(Drained(self._drain))

    async def report(self) -> None:
        waited, ledger = time.monotonic() - self._reported_at, self.partition.ledger
        if waited < _REPORT_EVERY:
            return
        watermark = self.partition.watermark
        awaited = (segment.id.end - 1 for segment in self.unfitted.values() if is_urgent(segment))
        report = Report(
            self.number,
            ledger.position,
            dict(ledger.marks),
            watermark,
            min([watermark, *awaited]),
            ledger.drain_answered,
            structs.asdict(self.partition.segmenter.counts),
            self.fit_seconds,
        )
        if report != self._report or waited >= _HEARTBEAT:
            await self._logs.append(LOCAL_TOPICS, report)
            self._report, self._reported_at = report, time.monotonic()

    async def publish_rejections(self) -> bool:
        """At least once, each under a key of its own. Return whether all are out."""
        total = self.partition.segmenter.counts.rejected
        end = min(total, self.rejections + _REJECTIONS_A_ROUND)
        if end > self.rejections:
            found = islice(self.store.rejections.scan(self.rejections), end - self.rejections)
            numbered = enumerate(found, self.rejections)
            messages = {f"{self.number}-{number}": Rejected(item) for number, item in numbered}
            await self._logs.append_all(REJECTED, messages)
            metrics.REJECTIONS.inc(len(messages))
            self.rejections = end
        return end == total

    async def expire(self, before: int) -> None:
        """Seal the fitted segments that end by a time. If the seal comes too late, try again."""
        await self._trim()
        unsealed = self.store.unsealed.scan(high=before)
        old = {s for s in unsealed if s.end <= before and s not in self.unfitted}
        if not old:
            return
        sealed = [s for s in self.store.segments.scan() if s.sealed or s.id in old]
        fits = [Fit(s.id, s.revision, s.digest, s.posts, s.empty) for s in sealed]
        counts = structs.asdict(self.partition.segmenter.counts)
        await self._append(Seal(self.partition.ledger, counts, fits))

    async def _trim(self) -> None:
        """Let Kafka drop what lies before the last seal and before every unsealed post."""
        for index in list(self.partition.leftovers.scan()):
            await withdraw_index(self._logs, self.number, index.segment, index.pieces)
            with self.store.transaction():
                self.partition.leftovers.delete(index.segment)
        firsts = (trace.first for trace in self.partition.traces.scan())
        before = min([self.partition.ledger.sealed, *firsts])
        if before > self._trimmed:
            await self._logs.trim(SEGMENTS, before, self.number)
            self._trimmed = before

    async def _append(self, message: Drained | Seal) -> None:
        self.needed = (await self._logs.append(SEGMENTS, message, self.number)).stop
