"""Results as text for a terminal, or as JSON."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from msgspec import structs, to_builtins

from stream_clda.cli.terminal import harmless
from stream_clda.query.now import provisional, waiting_for
from stream_clda.query.records import EventRow, SearchResult, Status, Timeline, TopicDetail
from stream_clda.query.status import status
from stream_clda.query.topics import current_topics, list_topics
from stream_clda.query.view import View

_OVERVIEW_TOPICS = 120
_WORDS = 8
_CURVE_WINDOWS = 24
_BAR = 30
_QUOTED = 280  # characters
_COUNTS = ("modelled", "pending", "empty", "duplicates", "rejected", "deleted", "ignored")


def as_json(value: object) -> str:
    """In ASCII, so that no character of a post reaches the terminal raw."""
    return json.dumps(to_builtins(value)).replace("\x7f", "\\u007f")


def show(line: str = "") -> None:
    print(harmless(line.replace("\n", " ")).rstrip())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers align right. On a terminal, the last column is cut to fit."""
    cells = [list(header), *([_cell(value) for value in row] for row in (rows := list(rows)))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)][:-1]
    numeric = [isinstance(value, int | float) for value in (rows[0] if rows else header)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    for row in cells:
        padded = [
            text.rjust(width or 0) if right and width else text.ljust(width or 0)
            for text, width, right in zip_longest(row, widths, numeric)
        ]
        show("  ".join(padded)[:room])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else str(value or "")


def when(view: View, time: str | None) -> str:
    """A window's start, as precise as the window's size needs."""
    unit = view.settings.window.lstrip("0123456789")
    length = {"y": 4, "mo": 7, "w": 10, "d": 10, "s": 19}.get(unit, 16)
    return (time or "")[:length].replace("T", " ")


def _words(view: View, topic_id: str, words: list[str]) -> str:
    own = view.overlay.labels.get(int(topic_id))
    return (f"{own}: " if own else "") + _listed(words[:_WORDS])


def _listed(words: Iterable[str]) -> str:
    return ", ".join(word.replace("_", " ") for word in words)


def print_overview(view: View) -> None:
    """The topics of all windows, largest first."""
    topics = sorted(list_topics(view), key=lambda topic: -topic.posts)
    if not topics:
        return show(_no_topics(view))
    rows = [
        (t.id, t.posts, when(view, t.peak), t.state, _words(view, t.id, t.words))
        for t in topics[:_OVERVIEW_TOPICS]
    ]
    print_table(("Topic", "Posts", "Peak", "Now", "Words"), rows)
    if len(topics) > len(rows):
        show(f"...and {len(topics) - len(rows):,} smaller ones: `stream-clda topics --all`.")
    return None


def print_topics(view: View, *, everything: bool) -> None:
    """The topics of the newest window, or all of them."""
    window = status(view).newest_window
    topics = list_topics(view, hidden=True) if everything else current_topics(view)
    if not topics or window is None:
        return show(_no_topics(view))
    show(f"Window {when(view, window.start) or 'of all posts'}: {window.posts:,} posts")
    rows = [
        (t.id, t.share, t.posts, "hidden" if t.hidden else t.state, _words(view, t.id, t.words))
        for t in topics
    ]
    print_table(("Topic", "Share", "All posts", "State", "Words"), rows)
    if not everything and len(view.state.windows) > 1:
        show()
        show("Add --all for the topics of earlier windows.")
    if opened := provisional(view):
        show()
        show(
            f"Provisional: {when(view, opened.window.start)}, {opened.window.posts:,} posts so far"
        )
        print_table(
            ("Topic", "Share", "Label"), [(t.id, t.weight, t.label) for t in opened.topics[:10]]
        )
    return None


def _no_topics(view: View) -> str:
    if view.state.posts:
        return "No topics yet: the windows hold too few different posts. Try a larger --window."
    return waiting_for(view)


def print_topic(view: View, detail: TopicDetail) -> None:
    topic, change = detail.topic, detail.change
    show(f"Topic {topic.id}: {topic.label} ({topic.state}, {topic.posts:,} posts)")
    show(f"Theme: {detail.theme_label}")
    show(f"Words: {_listed(topic.words)}")
    if change.entered or change.left:
        between = f"From {when(view, change.before)} to {when(view, change.after)}"
        show(f"{between}, in: {_listed(change.entered)}; out: {_listed(change.left)}")
    if detail.related:
        show("Related: " + "; ".join(f"{link.id} {link.label}" for link in detail.related))
    show()
    _print_curve(view, detail.curve, topic.last_seen)
    if detail.events:
        show()
        print_events(view, detail.events[:10][::-1])
    for example in detail.examples:
        show()
        show(f"> {example.text[:_QUOTED]}")


def _print_curve(view: View, curve: Timeline, last: str | None) -> None:
    """The last windows, up to a little after the one that starts at `last`."""
    [series] = curve.series
    points = [p for p in zip(curve.windows, series.share, series.posts, strict=True) if p[0].posts]
    end = next((n for n, point in enumerate(points) if point[0].start == last), len(points)) + 3
    points = points[:end][-_CURVE_WINDOWS:]
    highest = max((share or 0.0 for _, share, _ in points), default=0.0) or 1.0
    rows = [
        (
            when(view, window.start),
            share or 0.0,
            posts or 0,
            "#" * round(_BAR * (share or 0) / highest),
        )
        for window, share, posts in points
    ]
    print_table(("Window", "Share", "Posts", ""), rows)


def print_events(view: View, events: list[EventRow]) -> None:
    rows = [(when(view, e.time), e.kind, e.topic, _evidence(e), e.label) for e in events]
    print_table(("Window", "Event", "Topic", "Evidence", "Label"), rows)


def _evidence(event: EventRow) -> str:
    if event.related:
        return f"{'from' if event.kind == 'split' else 'into'} {event.related}"
    figures = event.evidence
    parts = [f"{figures['posts']:,.0f} posts"] if figures.get("posts") else []
    if figures.get("ratio"):
        parts.append(f"{figures['ratio']:.1f}x usual")
    if "windows_absent" in figures:
        parts.append(f"absent for {figures['windows_absent']:.0f}")
    return ", ".join(parts)


def print_status(found: Status) -> None:
    show(f"{found.received:>13,} received")
    for name in _COUNTS:
        show(f"{getattr(found, name):>13,}   {name}")
    show()
    if found.first_window and found.newest_window and found.first_window.start:
        show(f"Windows:   {found.first_window.start} to {found.newest_window.end}")
    show(f"Topics:    {found.current_topics:,} in the newest window")
    show(f"Unfitted:  {found.unfitted_segments:,} segments")
    show(f"Watermark: {found.watermark or 'none'}")
    if found.lag is not None:
        show(f"Lag:       {found.lag:,.1f} s, as of {found.updated}")
    settings = structs.asdict(found.settings) | {"stop_words": ",".join(found.settings.stop_words)}
    given = (f"--{n.replace('_', '-')} {v}" for n, v in settings.items() if v not in (None, ""))
    show(f"Settings:  {' '.join(given)}")


def print_search(view: View, result: SearchResult) -> None:
    show(f"{result.posts.total:,} posts use {' and '.join(result.words) or 'these words'}")
    if not result.posts.total:
        return
    used = zip(result.curve.windows, result.curve.series[0].posts, strict=True)
    show()
    _print_curve(view, result.curve, [window.start for window, posts in used if posts][-1])
    show()
    print_table(("Topic", "Part", "Label"), [(t.id, t.weight, t.label) for t in result.topics])
    for post in result.posts.items:
        show()
        show(
            f"> {post.text[:_QUOTED]}" + (f" ({post.repeats:,} times)" if post.repeats > 1 else "")
        )
