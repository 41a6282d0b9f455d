"""Topics as a person reads them."""

from collections.abc import Sequence

from stream_clda.cli.layout import (
    one_line,
    percent,
    print_line,
    print_table,
    sparkline,
    window_name,
    words_line,
)
from stream_clda.query.history import window_at
from stream_clda.query.now import provisional, waiting_for
from stream_clda.query.records import Timeline, TopicDetail, TopicLink, TopicRow
from stream_clda.query.topics import list_topics
from stream_clda.query.view import View

_OVERVIEW_TOPICS = 150
_NAMED_DORMANT = 5
_PROVISIONAL_TOPICS = 5


def print_overview(view: View) -> None:
    """The whole run's topics by volume, each with the window in which it peaked."""
    rows = sorted(list_topics(view), key=lambda row: -row.posts)
    if not rows:
        return print_line(_why_none(view))
    print_line(f"{len(rows):,} global topics in {view.state.posts:,} posts\n")
    print_table(
        ("ID", "Posts", "Peak", "Words"),
        (
            (row.id, f"{row.posts:,}", _name(view, row.peak), _described(view, row))
            for row in rows[:_OVERVIEW_TOPICS]
        ),
    )
    more = f"{len(rows) - _OVERVIEW_TOPICS:,} more. " if len(rows) > _OVERVIEW_TOPICS else ""
    print_line(f"\n{more}`stream-clda topics ID` shows one in full, and `events` what was new.")
    return None


def print_topics(view: View, rows: list[TopicRow], *, everything: bool) -> None:
    """What is current comes first. The dormant are summed up, unless `everything` is asked for."""
    if not rows:
        return print_line(_why_none(view))
    window = window_at(view)
    start = view.iso(window.start)
    print_line(f"{f'Window {_name(view, start)}' if start else 'All'}: {window.posts:,} posts\n")
    listed = [row for row in rows if everything or row.share or row.state != "dormant"]
    print_table(
        ("ID", "Share", "Posts", "State", "Words"),
        (
            (row.id, percent(row.share), f"{row.posts:,}", _state(row), _described(view, row))
            for row in listed
        ),
    )
    if len(listed) < len(rows):
        _print_dormant([row for row in rows if not row.share and row.state == "dormant"])
    if open_window := provisional(view):
        shares = links_line(open_window.topics[:_PROVISIONAL_TOPICS])
        print_line(f"\nProvisional, from {open_window.window.posts:,} newer posts: {shares}")
    return None


def print_topic(view: View, topic: TopicDetail) -> None:
    print_line(f"Topic {topic.id}: {one_line(topic.label)}\n")
    for name, value in _facts(view, topic).items():
        if value:
            print_line(f"{name:<11}{value}")
    print_line("\nIts newest local topics")
    print_table(
        ("Window", "Share", "Posts", "Words"),
        (
            (
                f"{_name(view, row.start)} {row.group}",
                percent(row.share),
                f"{row.posts:,}",
                words_line(row.words),
            )
            for row in topic.local_topics.items
        ),
    )
    if topic.examples:
        print_line("\nExamples")
    for post in topic.examples:
        print_line(f"- {one_line(post.text)}")


def links_line(links: Sequence[TopicLink]) -> str:
    return "; ".join(f"{percent(link.weight)} [{link.id}] {one_line(link.label)}" for link in links)


def curve_line(view: View, curve: Timeline) -> str:
    if len(curve.windows) < 2:
        return ""
    first, last = _name(view, curve.windows[0].start), _name(view, curve.windows[-1].start)
    return f"{first} |{sparkline(curve.series[0].share)}| {last}"


def _facts(view: View, topic: TopicDetail) -> dict[str, str]:
    change = topic.change
    first, peak, last = (_name(view, t) for t in (topic.first_seen, topic.peak, topic.last_seen))
    since = f" (from {_name(view, change.before)} to {_name(view, change.after)})"
    own = [event for event in reversed(topic.events) if event.topic == topic.id][-8:]
    return {
        "Words": words_line(topic.words, len(topic.words)),
        "State": f"{_state(topic)}, with {percent(topic.share)} of the newest window",
        "Posts": f"{topic.posts:,}",
        "Seen": f"{first} to {last}, most in {peak}" if topic.first_seen else "",
        "Curve": curve_line(view, topic.curve),
        "Events": ", ".join(f"{event.kind} {_name(view, event.time)}" for event in own),
        "Entered": words_line(change.entered) + since if change.entered else "",
        "Left": words_line(change.left) + since if change.left else "",
        "Theme": one_line(topic.theme_label),
        "Split from": _names([topic.parent] if topic.parent else []),
        "Split off": _names(topic.children),
        "Took in": _names(topic.absorbed),
        "Related": _names(topic.related),
    }


def _print_dormant(rows: list[TopicRow]) -> None:
    largest = _names(rows[:_NAMED_DORMANT])
    print_line(f"\n{len(rows):,} dormant, which --all lists. The largest: {largest}")


def _names(topics: Sequence[TopicLink | TopicRow]) -> str:
    return "; ".join(f"[{topic.id}] {one_line(topic.label)}" for topic in topics)


def _described(view: View, row: TopicRow) -> str:
    """A label repeats the first words, unless a user gave it."""
    own = f"{row.label}: " if int(row.id) in view.overlay.labels else ""
    return own + words_line(row.words)


def _state(row: TopicRow) -> str:
    return f"{row.state}, hidden" if row.hidden else row.state


def _name(view: View, start: str | None) -> str:
    return window_name(start, view.settings.window)


def _why_none(view: View) -> str:
    if not view.state.posts:
        return waiting_for(view)
    if list_topics(view, hidden=True):
        return "Every topic is hidden. `stream-clda topics --all` lists them."
    return "No global topic yet: the posts are too few or too varied. A longer --window gives more."
