"""Applies a `segments` partition to a store. Its owner and every reader get the same result."""

from pathlib import Path

from msgspec import Struct, structs

from stream_clda.engine.segmenter import Segmenter
from stream_clda.kafka.wire import Entry
from stream_clda.store.records import Counts, Segment
from stream_clda.store.state import Store
from stream_clda.store.table import Table
from topics_schema.messages import (
    Cluster,
    Drain,
    Drained,
    Fit,
    Forgotten,
    Ledger,
    Marks,
    Part,
    Published,
    Routed,
    Seal,
)
from topics_schema.models import LocalModel, SegmentId
from topics_schema.posts import NO_TIME, Batch


class Trace(Struct, frozen=True):
    """What an unsealed segment has left in Kafka."""

    first: int  # the offset of its first post
    pieces: int = 0  # the most that its index ever had


class Leftover(Struct, frozen=True):
    """A sealed segment's index, which stays in Kafka until the owner withdraws it."""

    segment: SegmentId
    pieces: int


class Partition:
    """After a failure, make a new one and a new segmenter."""

    def __init__(self, store: Store, segmenter: Segmenter, number: int) -> None:
        self.store = store
        self.segmenter = segmenter
        self.number = number
        self.leftovers: Table[Leftover] = Table(store.database, b"#d", Leftover)
        self.traces: Table[Trace] = Table(store.database, b"#t", Trace)
        self._ledgers: Table[Ledger] = Table(store.database, b"#l", Ledger)
        self.ledger = self._ledgers.get(number) or Ledger()

    @property
    def watermark(self) -> int:
        """The lowest of the input's. A partition that has not been heard from holds it back."""
        watermarks = [watermark for watermark, _ in self.ledger.watermarks.values()]
        return min(watermarks) if watermarks and len(watermarks) >= self.ledger.sources else NO_TIME

    def apply(self, entry: Entry) -> None:
        """A message and the position after it go in one write."""
        with self.store.transaction():
            self._take(entry)
            self.ledger.position = entry.end
            self._ledgers.put(self.number, self.ledger)

    def _take(self, entry: Entry) -> None:
        ledger = self.ledger
        match entry.message:
            case Routed(sources, parts):
                ledger.sources = max(ledger.sources, sources)
                for part in parts:
                    self._take_part(part, entry.first)
            case Forgotten(removals, _):
                self.segmenter.add(Batch(removals=removals), "forget", entry.first)
            case Drain(marks, seal_before):
                if seal_before is not None or ledger.drain_asked == ledger.drain_answered:
                    ledger.drain_seal = seal_before
                ledger.drain_asked = entry.first
                ledger.drain |= {s: max(m, ledger.drain.get(s, 0)) for s, m in marks.items()}
            case Drained(offset):
                ledger.drain_answered = max(ledger.drain_answered, offset)
            case Published(fit, pieces):
                self._take_fit(fit, pieces)
            case Seal() as seal if seal.ledger.position == entry.first:
                self._seal(seal)

    def _take_part(self, part: Part, offset: int) -> None:
        taken = self.ledger.marks.get(part.source, 0)
        if part.mark >= taken:
            self.ledger.marks[part.source] = part.mark
            self.ledger.watermarks[part.source] = part.watermark, part.idle
        if part.mark > taken and part.batch:
            self.segmenter.add(part.batch, part.source, offset)
            for segment in part.segments:
                if segment in self.segmenter.unfitted and not self.traces.get(segment):
                    self.traces.put(segment, Trace(offset))

    def _take_fit(self, fit: Fit, pieces: int) -> None:
        """A replaced owner's late fit makes the segment need another, which repairs its index."""
        if trace := self.traces.get(fit.segment):
            self.segmenter.mark_fitted(_model_of(fit))
            self.traces.put(fit.segment, Trace(trace.first, max(trace.pieces, pieces)))

    def _seal(self, seal: Seal) -> None:
        """Whoever started on a trimmed log has part of these segments, and the wrong counts."""
        for fit in seal.fits:
            old = self.store.segments.get(fit.segment) or Segment(fit.segment)
            if not old.sealed:
                whole = structs.replace(
                    old, revision=fit.revision, digest=fit.digest, posts=fit.posts
                )
                self.store.segments.put(fit.segment, whole)
                self.segmenter.mark_fitted(_model_of(fit))
                self.segmenter.seal_segment(fit.segment)
            if trace := self.traces.get(fit.segment):
                self.leftovers.put(fit.segment, Leftover(fit.segment, trace.pieces))
                self.traces.delete(fit.segment)
        self.ledger = structs.replace(seal.ledger, sealed=seal.ledger.position)
        self.segmenter.counts = Counts(**seal.counts)
        self.store.counts.put((), self.segmenter.counts)


def open_store(folder: Path, cluster: Cluster) -> Store:
    store = Store(folder, writable=True)
    with store.transaction():
        store.saved_settings.put((), cluster.settings)
    return store


def reaches(marks: Marks, wanted: Marks) -> bool:
    return all(marks.get(source, 0) >= mark for source, mark in wanted.items())


def _model_of(fit: Fit) -> LocalModel:
    return LocalModel(fit.segment, fit.revision, fit.digest, fit.posts, fit.empty, 0, [])
