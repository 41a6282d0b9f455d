"""The state as a whole: its news, its history and its health."""

from typing import Annotated, Literal

from fastapi import Query

from stream_clda.query import events, groups, history, lifespans, now, status, timeline
from stream_clda.query.records import (
    EventRow,
    GroupComparison,
    Lifespan,
    Now,
    Page,
    Status,
    Timeline,
    WindowRow,
    page_of,
)
from stream_clda.web.about import About, about
from stream_clda.web.routes.answers import Routes
from stream_clda.web.routes.parameters import (
    End,
    Group,
    Limit,
    Offset,
    Start,
    ThemeFilter,
    TheView,
    TopicFilter,
    Window,
)
from topics_schema.decisions import EventKind
from topics_schema.posts import Rejection

routes = Routes("overview")


@routes.route("GET", "/about")
def get_about(view: TheView) -> About:
    """A cheap answer to poll: has anything changed?"""
    return about(view)


@routes.route("GET", "/status")
def get_status(view: TheView) -> Status:
    """As `stream-clda status --json`."""
    return status.status(view)


@routes.route("GET", "/rejections")
def list_rejections(view: TheView, offset: Offset = 0, limit: Limit = 50) -> Page[Rejection]:
    """Items that could not be used, newest first."""
    return status.rejections(view, offset, limit)


@routes.route("GET", "/now")
def get_news(view: TheView, window: Window = None, limit: Limit = 8) -> Now:
    """One window's news and themes. By default, the newest window's."""
    return now.now(view, window, limit)


@routes.route("GET", "/windows")
def list_windows(
    view: TheView, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=5000)] = 5000
) -> Page[WindowRow]:
    """The windows that hold a post, newest first."""
    return page_of(history.list_windows(view)[::-1], offset, limit)


@routes.route("GET", "/timeline")
def get_timeline(
    view: TheView,
    by: Literal["theme", "topic"] = "theme",
    topic: TopicFilter = None,
    theme: ThemeFilter = None,
    group: Group = None,
    start: Start = None,
    end: End = None,
    limit: Limit = 24,
    points: Annotated[
        int | None, Query(ge=2, le=5000, description="Join windows to this many")
    ] = None,
) -> Timeline:
    """The largest themes' or topics' shares and counts, window by window."""
    topics = [topic] if topic else []
    return timeline.timeline(
        view,
        by,
        topics=topics,
        theme=theme,
        group=group,
        start=start,
        end=end,
        limit=limit,
        points=points,
    )


@routes.route("GET", "/lifespans")
def list_lifespans(
    view: TheView,
    order: lifespans.Order = "first_seen",
    descending: bool = False,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Page[Lifespan]:
    """Each topic's birth, peak and fade."""
    return lifespans.lifespans(view, order, descending=descending, offset=offset, limit=limit)


@routes.route("GET", "/events")
def list_events(
    view: TheView,
    kind: EventKind | None = None,
    topic: TopicFilter = None,
    end: End = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Page[EventRow]:
    """Life events, newest first."""
    kinds = [kind] if kind else []
    return events.list_events(
        view, kinds=kinds, topic=topic, before=end, newest_first=True, offset=offset, limit=limit
    )


@routes.route("GET", "/groups")
def compare_groups(view: TheView, window: Window = None) -> GroupComparison:
    """The groups of --segment-by, side by side, in one window or over all time."""
    return groups.compare_groups(view, window)


@routes.route("GET", "/groups/timeline")
def get_group_timeline(
    view: TheView, topic: TopicFilter = None, theme: ThemeFilter = None
) -> Timeline:
    """The share that a topic or a theme takes of each group's posts."""
    return groups.group_timeline(view, topics=[topic] if topic else [], theme=theme)
