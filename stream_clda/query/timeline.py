"""Shares and counts over time, by topic, theme or group."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import groupby
from statistics import fmean
from typing import Literal

from msgspec import structs

from stream_clda.query.history import Tally, by_window, history, joined, window_row
from stream_clda.query.records import Series, Timeline
from stream_clda.query.themes import theme_labels
from stream_clda.query.view import View
from stream_clda.times import FOREVER
from topics_schema.posts import NO_TIME


def timeline(
    view: View,
    by: Literal["theme", "topic"] = "theme",
    *,
    topics: Sequence[str] = (),
    theme: str | None = None,
    group: str | None = None,
    start: str | None = None,
    end: str | None = None,
    limit: int = 30,
    points: int | None = None,
) -> Timeline:
    """The largest `limit` series in the windows that overlap [start, end).

    `topics` and `theme` narrow the topics, and `group` the posts. With more windows than
    `points`, runs of them are joined.
    """
    windows = between(view, history(view) if group is None else _of_group(view, group), start, end)
    chosen = choose_topics(view, windows, topics, theme)
    if by == "topic":
        line_of = {topic_id: topic_id for topic_id in chosen}
        labels = {topic_id: view.label(topic_id) for topic_id in chosen}
    else:
        line_of = {topic_id: view[topic_id].theme for topic_id in chosen}
        labels = theme_labels(view, chosen)
    length, runs = _runs(windows, points)
    volumes = joined(runs).volumes if runs else {}
    sizes: defaultdict[int, float] = defaultdict(float)
    for topic_id, line in line_of.items():
        sizes[line] += volumes.get(topic_id, 0.0)
    lines = {line: labels[line] for line in nlargest(limit, sizes, key=sizes.__getitem__)}
    kept = {topic_id: line for topic_id, line in line_of.items() if line in lines}
    drawn = draw(view, [regrouped(run, kept) for run in runs], lines)
    return structs.replace(drawn, run_length=length)


def _runs(windows: list[Tally], most: int | None) -> tuple[int, list[Tally]]:
    """Runs span equal times, empty windows included, so that gaps stay."""
    if most is None or len(windows) <= most:
        return 1, windows
    size = fmean(window.end - window.start for window in windows)

    def place(window: Tally) -> int:
        return round((window.start - windows[0].start) / size)

    length = place(windows[-1]) // most + 1
    return length, [joined(list(run)) for _, run in groupby(windows, lambda w: place(w) // length)]


def choose_topics(
    view: View, windows: Iterable[Tally], topics: Sequence[str], theme: str | None
) -> list[int]:
    """The topics named, or else all that show in these windows; of one theme if it is given."""
    if topics:
        chosen: Iterable[int] = map(view.find, topics)
    else:
        chosen = sorted(set().union(*(window.volumes for window in windows)) - view.overlay.hidden)
    return [each for each in chosen if theme is None or str(view[each].theme) == theme]


def between(view: View, windows: list[Tally], start: str | None, end: str | None) -> list[Tally]:
    low = NO_TIME if start is None else view.parse(start)
    high = FOREVER if end is None else view.parse(end)
    return [
        each for each in windows if each.end == NO_TIME or (low < each.end and each.start < high)
    ]


def draw(view: View, windows: list[Tally], labels: Mapping[int, str]) -> Timeline:
    """A series for each label, from the tallies' figures under the same key."""
    points = with_gaps(windows)
    shares: list[float | None] = [0.0 if point.posts else None for point in points]
    counts: list[int | None] = [0 if point.posts else None for point in points]
    series = {key: Series(str(key), label, shares[:], counts[:]) for key, label in labels.items()}
    for place, point in enumerate(points):
        for key in point.volumes.keys() & series.keys():
            series[key].share[place] = point.share_of(point.volumes[key])
            series[key].posts[place] = point.counts[key]
    return Timeline([window_row(view, point) for point in points], list(series.values()))


def with_gaps(windows: list[Tally]) -> list[Tally]:
    """One empty tally stands for each run of empty windows, however long."""
    points: list[Tally] = []
    for window in windows:
        if points and points[-1].end < window.start:
            points.append(Tally(points[-1].end, window.start))
        points.append(window)
    return points


def _of_group(view: View, group: str) -> list[Tally]:
    return list(by_window(view, (m for m in view.memberships() if m.segment.group == group)))


def regrouped(window: Tally, line_of: dict[int, int]) -> Tally:
    lines = Tally(window.start, window.end, window.posts)
    for topic_id, volume in window.volumes.items():
        if (line := line_of.get(topic_id)) is not None:
            lines.volumes[line] = lines.volumes.get(line, 0.0) + volume
            lines.counts[line] = lines.counts.get(line, 0) + window.counts[topic_id]
    return lines
