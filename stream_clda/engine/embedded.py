"""The embedded runtime: one loop that stores posts, closes windows and merges their fits."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from threading import Event

from msgspec import structs

from stream_clda.engine.excerpts import expire_excerpts
from stream_clda.engine.fitting import Fitting
from stream_clda.engine.intake import Intake
from stream_clda.engine.outcome import review
from stream_clda.engine.processes import FitProcesses
from stream_clda.engine.provisional import Estimates
from stream_clda.engine.watermark import DEFAULT_LATENESS, OrderedWatermark, Watermark
from stream_clda.engine.windows import NO_WINDOW
from stream_clda.engine.writer import Writer
from stream_clda.sources.source import Source
from stream_clda.store.inbox import Inbox
from stream_clda.store.records import Counts, Progress, Segment
from stream_clda.store.state import Store
from stream_clda.times import FOREVER, now
from topics_schema.posts import NO_TIME

logger = logging.getLogger(__name__)

_TICK = 0.1  # seconds
_HEARTBEAT = 1.0
_MANY_SEGMENTS = 1000
_FEW_POSTS = 10  # in the average segment


@dataclass(frozen=True)
class RunOptions:
    threads: int = os.cpu_count() or 1
    lateness: int = DEFAULT_LATENESS
    retention: int | None = None
    ordered: bool = False  # live posts come in time order, so they alone close windows


def run_embedded(
    store: Store,
    sources: Sequence[Source],
    options: RunOptions,
    watch: Callable[[Counts], None] = lambda _: None,
) -> None:
    """Model the sources until they end. `engine.startup.prepare` gives them."""
    positions = {source.key: store.positions.get(source.key) for source in sources}
    if options.retention is not None and store.settings.window == NO_WINDOW:
        logger.warning("--retention drops no posts here: with --window none, no window ends.")
    processes = FitProcesses(options.threads)
    writer, wake = Writer(store, processes.fit), Event()
    before = structs.replace(writer.segmenter.counts)
    with (
        closing(processes),
        closing(Intake(sources, positions, wake)) as intake,
        closing(Fitting(writer.fit, options.threads, wake)) as fitting,
    ):
        loop = _Loop(writer, intake, fitting, options)
        for counts in loop.steps():
            processes.expect(len(writer.segmenter.unfitted), counts.pending)
            watch(counts)
            wake.wait(_TICK)
            wake.clear()
    writer.finish()
    with store.transaction():
        store.provisional.delete(())
        store.progress.put((), Progress(fit_seconds=fitting.seconds))
        for source in sources:
            if not source.live:  # a file that is given again is read again
                store.positions.delete(source.key)
    store.database.sync()
    review(store, before, excused=loop.saw_removals or any(positions.values()))


class _Loop:
    def __init__(
        self, writer: Writer, intake: Intake, fitting: Fitting, options: RunOptions
    ) -> None:
        self.saw_removals = self._warned = False
        self._writer, self._store, self._segmenter = writer, writer.store, writer.segmenter
        self._intake = intake
        self._fitting = fitting
        self._options = options
        self._inbox = Inbox(writer.store.folder)
        self._watermark = (
            OrderedWatermark() if options.ordered else Watermark(options.lateness, now())
        )
        self._estimates = Estimates(writer.store)
        self._last_beat = self._next_look = time.monotonic()
        self._received = self._segmenter.counts.received

    def steps(self) -> Iterator[Counts]:
        """It pauses after each round, and ends when all input is read, fitted and merged."""
        while True:
            for source, batch in self._intake.take():
                self._writer.add(batch, source)
                self.saw_removals |= bool(batch.removals)
                if source.live:
                    self._watermark.observe(batch.posts, now())
            for fits in self._fitting.finished():
                self._writer.merge(fits)
                self._expire()
            if not self._intake.reading_finite:
                self._fitting.plan(self._due, ration_refits=bool(self._intake.open))
            if not self._intake.open and not self._fitting.busy:
                return self._expire()
            self._look_around()
            yield self._segmenter.counts

    def _due(self) -> list[Segment]:
        due = self._segmenter.due(self._closed_until())
        many = len(due) >= _MANY_SEGMENTS and not self._warned
        if many and sum(segment.posts for segment in due) < _FEW_POSTS * len(due):
            self._warned = True
            logger.warning(
                "%s segments hold under %s posts on average, which is slow and gives poor topics. "
                "Try a longer --window, or a --segment-by field with fewer values, in a new state.",
                f"{len(due):,}",
                _FEW_POSTS,
            )
        return due

    def _closed_until(self) -> int:
        return self._watermark.at(now()) if self._intake.open else FOREVER

    def _expire(self) -> None:
        retention, newest = self._options.retention, self._store.log.state.time
        if retention is None:
            return
        expire_excerpts(self._store, self._segmenter.counts.rejected, now(), retention)
        if newest != NO_TIME:
            self._segmenter.seal(min(newest, now()) - retention)

    def _look_around(self) -> None:
        moment = time.monotonic()
        if moment < self._next_look:
            return
        self._next_look = moment + _TICK
        self._inbox.answer(self._writer.execute)
        if moment >= self._last_beat + _HEARTBEAT:
            self._beat(moment)
            if not self._intake.reading_finite:
                self._expire()
        if self._intake.open and not self._intake.reading_finite:
            self._estimates.refresh(self._segmenter.unfitted.values())

    def _beat(self, moment: float) -> None:
        received = self._segmenter.counts.received
        rate = (received - self._received) / (moment - self._last_beat)
        live = self._intake.open and not self._intake.reading_finite
        watermark = self._closed_until() if live else NO_TIME
        self._received, self._last_beat = received, moment
        with self._store.transaction():
            self._store.progress.put((), Progress(watermark, rate, self._fitting.seconds, now()))
        if live:
            self._store.database.sync()
