"""Decides what to fit and when, and hands the results over in the merger's order."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from threading import Event

from stream_clda.engine.fit import Fitted, announce_compiling
from stream_clda.store.records import Segment
from topics_schema.posts import NO_TIME

_REST = 3  # after a refit, others wait this many times as long as it took
_AHEAD = 4  # windows for each thread, fitted before the merger takes them

_Job = list[Future[Fitted]]  # one window's segments


def _is_done(job: _Job) -> bool:
    return all(future.done() for future in reversed(job))  # a long job is ruled out at once


class Fitting:
    """Segments are fitted side by side, or with threads inside one when there is no backlog."""

    def __init__(self, fit: Callable[[Segment, int], Fitted], threads: int, wake: Event) -> None:
        self.seconds = 0.0  # of the last fit
        self._fit = fit
        self._threads = threads
        self._wake = wake
        self._pool = ThreadPoolExecutor(threads, "fit")
        self._refit_pool = ThreadPoolExecutor(1, "refit")
        self._planned: deque[list[Segment]] = deque()
        self._running: deque[_Job] = deque()
        self._backlog = 0  # segments that are planned or running
        self._refit: _Job = []
        self._refit_started = self._next_refit = 0.0
        self._last_refitted = NO_TIME

    @property
    def busy(self) -> bool:
        return bool(self._backlog or self._refit)

    def plan(self, due: Callable[[], list[Segment]], *, ration_refits: bool) -> None:
        """Take on more once the backlog is done. Rationed refits never hold up a new window."""
        if self._backlog or (self._refit and not ration_refits):
            return
        windows = [list(part) for _, part in groupby(due(), key=lambda segment: segment.id.start)]
        if self._refit:
            windows = [window for window in windows if window[0].id.start != self._last_refitted]
        if windows:
            announce_compiling()
        new = [w for w in windows if not ration_refits or any(not s.fitted_digest for s in w)]
        self._planned.extend(new)
        self._backlog = sum(map(len, new))
        self._start()
        if windows and not new and not self._refit and time.monotonic() >= self._next_refit:
            self._start_refit(windows)

    def finished(self) -> Iterator[list[Fitted]]:
        """At most one new window and one refitted one. Merge each before asking for more."""
        if self._running and _is_done(self._running[0]):
            job = self._running.popleft()
            self._backlog -= len(job)
            self._start()
            self._wake.set()  # the next may be ready too
            yield [future.result() for future in job]
        if self._refit and _is_done(self._refit):
            job, self._refit = self._refit, []
            self._next_refit = time.monotonic() + _REST * (time.monotonic() - self._refit_started)
            yield [future.result() for future in job]

    def close(self) -> None:
        for pool in (self._pool, self._refit_pool):
            pool.shutdown(wait=False, cancel_futures=True)

    def _start(self) -> None:
        while self._planned and len(self._running) < _AHEAD * self._threads:
            self._running.append(self._submit(self._pool, self._planned.popleft()))

    def _start_refit(self, windows: list[list[Segment]]) -> None:
        """Windows take turns, so that a restless one starves no other."""
        window = next((w for w in windows if w[0].id.start > self._last_refitted), windows[0])
        self._last_refitted, self._refit_started = window[0].id.start, time.monotonic()
        self._refit = self._submit(self._refit_pool, window)

    def _submit(self, pool: ThreadPoolExecutor, window: list[Segment]) -> _Job:
        job = [pool.submit(self._timed_fit, segment) for segment in window]
        for future in job:
            future.add_done_callback(lambda _: self._wake.set())
        return job

    def _timed_fit(self, segment: Segment) -> Fitted:
        started = time.monotonic()
        fitted = self._fit(segment, max(1, self._threads // (self._backlog or self._threads)))
        self.seconds = time.monotonic() - started
        return fitted
