"""Runs stored posts again, into a new state."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from stream_clda.engine.embedded import RunOptions, run_embedded
from stream_clda.engine.routing import group_of
from stream_clda.engine.settings import Requested, confirm, resolve
from stream_clda.errors import UserError
from stream_clda.store.records import Counts, Segment
from stream_clda.store.state import Store
from stream_clda.times import FOREVER, SECOND
from topics_schema.posts import NO_TIME, Batch, Post

logger = logging.getLogger(__name__)

_BATCH = 10_000  # posts
_STEPS_PER_SECOND = 4

_open_to_write = partial(Store, writable=True)


@dataclass(frozen=True)
class Span:
    """The posts with times in [start, end). `speed` is seconds of the stream in each second."""

    start: int = NO_TIME
    end: int = FOREVER
    speed: float | None = None


def replay(
    original: Store,
    into: Path,
    span: Span,
    requested: Requested,
    options: RunOptions,
    watch: Callable[[Counts], None] = lambda _: None,
    open_store: Callable[[Path], Store] = _open_to_write,
) -> None:
    """The original is only read. A replay that was cut short goes on where it stopped."""
    source = _Stored(original, span)
    source.check()
    settings = resolve(requested, original.settings)
    if settings.segment_by and settings.segment_by != original.settings.segment_by:
        source.require_field(settings.segment_by)
    if into.resolve() == original.folder.resolve():
        raise UserError("A replay goes into a new state. Give --into another folder.")
    with open_store(into) as store:
        if store.positions.get(source.key) is not None:
            confirm(requested, store.settings)
        elif store.segments.last() is not None:
            raise UserError(f"{into} holds a state already. Give --into a new folder.")
        else:
            with store.transaction():
                store.saved_settings.put((), settings)
                store.simulated.put((), bool(original.simulated.get()))
                store.unusable.delete(())
        store.archive.inherit_tombstones(original.archive)
        run_embedded(store, [source], replace(options, ordered=True), watch)
        with store.transaction():
            store.positions.delete(source.key)


class _Stored:
    """A state's posts in time order. A position is the time before which all were given."""

    def __init__(self, store: Store, span: Span) -> None:
        self.name = str(store.folder)
        self.key = f"replay:{store.folder.resolve()}:{span.start}:{span.end}"
        self.live = span.speed is not None
        self._store = store
        self._span = span

    def check(self) -> None:
        segments = list(self._segments(self._span.start))
        sealed = sum(segment.sealed for segment in segments)
        if sealed == len(segments):
            cause = "--retention has dropped their text" if sealed else "check --from and --to"
            raise UserError(f"There are no stored posts in that range: {cause}.")
        if sealed:
            logger.warning("Left out %s segments whose text --retention has dropped.", sealed)

    def require_field(self, name: str) -> None:
        if not any(group_of(post, name) for post in self._posts(self._span.start)):
            raise UserError(
                f"No stored post has the field {name!r}. Check the name that --segment-by gives."
            )

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        posts = self._posts(self._span.start if position is None else int(position))
        for part in _paced(posts, self._span.speed) if self._span.speed else _whole(posts):
            yield Batch(part, position=str(part[-1].time + (part[-1].time != NO_TIME)))

    def _segments(self, start: int) -> Iterator[Segment]:
        segments = self._store.segments.scan(high=self._span.end)
        return (s for s in segments if s.posts and (s.id.end > start or s.id.end == NO_TIME))

    def _posts(self, start: int) -> Iterator[Post]:
        for _, window in groupby(self._segments(start), key=lambda segment: segment.id.start):
            posts = [post for segment in window for post in self._store.archive.posts(segment.id)]
            wanted = (post for post in posts if start <= post.time < self._span.end)
            yield from sorted(wanted, key=attrgetter("time"))


def _whole(posts: Iterator[Post]) -> Iterator[list[Post]]:
    """Batches that never part the posts of one moment."""
    batch: list[Post] = []
    for post in posts:
        if len(batch) >= _BATCH and post.time != batch[-1].time:
            yield batch
            batch = []
        batch.append(post)
    if batch:
        yield batch


def _paced(posts: Iterator[Post], speed: float) -> Iterator[list[Post]]:
    step = max(1, round(speed * SECOND / _STEPS_PER_SECOND))
    began, origin = time.monotonic(), None
    for number, part in groupby(posts, key=lambda post: post.time // step):
        origin = number if origin is None else origin
        time.sleep(max(0.0, began + (number - origin) / _STEPS_PER_SECOND - time.monotonic()))
        yield from _whole(part)
