"""The overview, timeline and topics as one offline HTML file."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import urlencode

from msgspec import json, structs

from stream_clda.errors import UserError
from stream_clda.query import (
    detail,
    events,
    groups,
    history,
    lifespans,
    now,
    status,
    timeline,
    topics,
)
from stream_clda.query.records import Timeline, page_of
from stream_clda.query.view import View
from stream_clda.web.about import about
from stream_clda.web.assets import offline_page

MOST_OVERVIEWS = 60  # of the newest windows
EARLIER_EVENTS, TIMELINE_POINTS = 8, 100  # as the pages ask
MOST_TOPICS = 1000  # the largest get a page of their own

Answers = Iterator[tuple[str, object]]  # by the address that the pages ask the API for


def render_report(view: View) -> str:
    if not history.list_windows(view):
        raise UserError(f"There is nothing to report yet. {now.waiting_for(view)}")
    answers = dict([*_overview(view), *_timelines(view), *_topics(view)])
    return offline_page(json.encode(answers).decode())


def _overview(view: View) -> Answers:
    yield "about", about(view)
    yield "status", status.status(view)
    yield "now", now.now(view)
    windows = page_of(history.list_windows(view)[::-1], 0, MOST_OVERVIEWS)
    yield "windows", windows
    starts = [window.start for window in windows.items if window.start]
    for start in starts:
        news = now.now(view, start)
        previous = news.previous if news.previous in starts else None
        yield f"now?{urlencode({'window': start})}", structs.replace(news, previous=previous)
        earlier = events.list_events(view, before=start, newest_first=True, limit=EARLIER_EVENTS)
        yield f"events?{urlencode({'end': start, 'limit': EARLIER_EVENTS})}", earlier


def _timelines(view: View) -> Answers:
    drawn = partial(timeline.timeline, view, points=TIMELINE_POINTS)
    yield f"timeline?by=theme&points={TIMELINE_POINTS}", drawn("theme")
    yield f"timeline?by=topic&points={TIMELINE_POINTS}", drawn("topic")
    for theme in sorted({topic.theme for topic in topics.list_topics(view)}):
        yield (
            f"timeline?by=topic&theme={theme}&points={TIMELINE_POINTS}",
            drawn("topic", theme=theme),
        )
    yield "lifespans", lifespans.lifespans(view, limit=None)
    if view.settings.segment_by:
        yield "groups", groups.compare_groups(view)


def _topics(view: View) -> Answers:
    """Hidden topics stay out. The curves' windows are held once, for all of them."""
    rows = topics.list_topics(view)
    yield "curve-windows", timeline.draw(view, history.history(view), {}).windows
    yield "topics", rows
    yield "topics?hidden=true", rows
    for old in range(1, view.state.next_topic):
        if (successor := view.visible(old)) not in (old, None):
            yield f"topics/{old}", f"topics/{successor}"  # text stands for another address
    for row in sorted(rows, key=lambda row: -row.posts)[:MOST_TOPICS]:
        whole = detail.topic_detail(view, row.id)
        yield f"topics/{row.id}", structs.replace(whole, curve=Timeline([], whole.curve.series))
