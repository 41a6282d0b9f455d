"""Counts, progress and rejected items."""

from itertools import islice

from msgspec import structs

from stream_clda.query.history import by_window, window_at, window_row
from stream_clda.query.records import Page, Status
from stream_clda.query.view import View
from stream_clda.store.records import Counts, Progress
from stream_clda.times import FOREVER, SECOND
from topics_schema.posts import NO_TIME, Rejection


def status(view: View) -> Status:
    """Without a live run's watermark, the end of the newest merged window stands for it."""
    store = view.store
    progress = store.progress.get() or Progress()
    live = NO_TIME < progress.watermark < FOREVER and progress.updated != NO_TIME
    first, newest = next(by_window(view, view.memberships()), None), window_at(view)
    return Status(
        **structs.asdict(store.counts.get() or Counts()),
        settings=view.settings,
        watermark=view.iso(progress.watermark if live else view.state.time),
        lag=round(max(0, progress.updated - progress.watermark) / SECOND, 3) if live else None,
        updated=view.iso(progress.updated),
        posts_per_second=progress.posts_per_second,
        fit_seconds=progress.fit_seconds,
        unfitted_segments=sum(1 for _ in store.unfitted.scan()),
        first_window=window_row(view, first) if first else None,
        newest_window=window_row(view, newest) if newest.posts else None,
        current_topics=sum(1 for _ in filter(view.visible, newest.volumes)),
        sequence=view.state.sequence,
    )


def rejections(view: View, offset: int = 0, limit: int = 50) -> Page[Rejection]:
    """Newest first."""
    total = (view.store.counts.get() or Counts()).rejected
    found = view.store.rejections.scan(high=max(0, total - offset), backwards=True)
    following = offset + limit
    return Page(list(islice(found, limit)), total, following if following < total else None)
