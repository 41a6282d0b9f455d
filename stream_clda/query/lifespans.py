"""Each global topic's life, as one sortable row."""

from typing import Literal

from stream_clda.query.history import Tally, history, joined
from stream_clda.query.records import Lifespan, Page, TopicRow, page_of
from stream_clda.query.topics import list_topics
from stream_clda.query.view import View

Order = Literal["first_seen", "peak", "last_seen", "posts", "share", "label"]

_CURVE_POINTS = 60


def lifespans(
    view: View,
    order: Order = "first_seen",
    *,
    descending: bool = False,
    offset: int = 0,
    limit: int | None = 50,
) -> Page[Lifespan]:
    rows = sorted(list_topics(view), key=lambda row: getattr(row, order) or _blank(order))
    page = page_of(rows[::-1] if descending else rows, offset, limit)
    runs = view.cached("runs", lambda: _runs(history(view)))
    return Page([_lifespan(row, runs) for row in page.items], page.total, page.next_offset)


def _blank(order: Order) -> str | int:
    return 0 if order in ("posts", "share") else ""


def _lifespan(row: TopicRow, runs: list[Tally]) -> Lifespan:
    faded = row.last_seen if row.state in ("fading", "dormant") else None
    return Lifespan(row, faded, [run.share(int(row.id)) for run in runs])


def _runs(windows: list[Tally]) -> list[Tally]:
    length = max(1, -(-len(windows) // _CURVE_POINTS))
    return [joined(windows[first : first + length]) for first in range(0, len(windows), length)]
