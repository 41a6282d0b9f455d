"""Global topics' sizes, window by window: the sums behind every share and count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, islice
from operator import attrgetter

from stream_clda.query.records import WindowRow
from stream_clda.query.view import NotFoundError, View
from stream_clda.times import FOREVER
from topics_schema.decisions import Membership
from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME

SHARE_DIGITS = 9


@dataclass(slots=True)
class Tally:
    """Some segments, summed by global topic. A volume counts posts by the topic's weight."""

    start: int = NO_TIME
    end: int = NO_TIME
    posts: int = 0
    volumes: dict[int, float] = field(default_factory=dict)
    counts: dict[int, int] = field(default_factory=dict)
    segments: list[SegmentId] = field(default_factory=list)

    def share(self, topic_id: int) -> float:
        return self.share_of(self.volumes.get(topic_id, 0.0))

    def share_of(self, volume: float) -> float:
        return round(volume / self.posts, SHARE_DIGITS) if volume else 0.0


def tally(view: View, memberships: Iterable[Membership]) -> Tally:
    total = Tally()
    volumes, counts, resolve = total.volumes, total.counts, view.resolve
    for membership in memberships:
        total.start, total.end = membership.segment.start, membership.segment.end
        total.posts += membership.posts
        total.segments.append(membership.segment)
        worded = membership.posts - membership.empty
        for member in membership.members:
            if (topic_id := resolve(member.topic)) is not None:
                volumes[topic_id] = volumes.get(topic_id, 0.0) + member.share * worded
                counts[topic_id] = counts.get(topic_id, 0) + member.posts
    return total


def joined(windows: list[Tally]) -> Tally:
    """Consecutive windows as one."""
    total = Tally(windows[0].start, windows[-1].end, sum(window.posts for window in windows))
    for window in windows:
        for key, volume in window.volumes.items():
            total.volumes[key] = total.volumes.get(key, 0.0) + volume
            total.counts[key] = total.counts.get(key, 0) + window.counts[key]
    return total


def by_window(view: View, memberships: Iterable[Membership]) -> Iterator[Tally]:
    return (tally(view, same) for same in _same_window(memberships))


def _same_window(memberships: Iterable[Membership]) -> Iterator[list[Membership]]:
    for _, same in groupby(memberships, attrgetter("segment.start")):
        yield sorted(same, key=attrgetter("segment"))


def history(view: View) -> list[Tally]:
    """Every window that holds a post, oldest first."""
    sums: _Sums = view.advanced("history", partial(_sum_up, view))
    return sums.tallies


@dataclass(slots=True)
class _Sums:
    """A history, with what it was summed from."""

    tallies: list[Tally] = field(default_factory=list)
    sources: dict[int, tuple[list[Membership], Tally]] = field(default_factory=dict)  # by start
    resolved: dict[int, int | None] = field(default_factory=dict)


def _sum_up(view: View, earlier: _Sums | None) -> _Sums:
    """Sum only the windows whose members, or the topics that those lead to, have changed."""
    earlier = earlier or _Sums()
    sums = _Sums(resolved={each: view.resolve(each) for each in range(1, view.state.next_topic)})
    moved = {end for each, end in earlier.resolved.items() if sums.resolved.get(each) != end}
    for memberships in _same_window(view.memberships()):
        start = memberships[0].segment.start
        before, known = earlier.sources.get(start, (None, None))
        if not known or before != memberships or None in moved or moved & known.volumes.keys():
            known = tally(view, memberships)
        sums.tallies.append(known)
        sums.sources[start] = memberships, known
    return sums


def windows_up_to(view: View, time: int, count: int) -> list[Tally]:
    """The last windows that start by a time, oldest first. It reads no others."""
    newest_first = by_window(view, view.memberships(end=time + 1, backwards=True))
    return list(islice(newest_first, count))[::-1]


def window_at(view: View, time: str | None = None) -> Tally:
    """The window that holds a time. By default it is "now", which is empty in a new state."""
    if time is None:
        now = view.state.windows[-1].start if view.state.windows else FOREVER
        return next(iter(windows_up_to(view, now, 1)), Tally())
    moment = view.parse(time)
    for window in windows_up_to(view, moment, 1):
        if moment < window.end or window.end == NO_TIME:
            return window
    raise NotFoundError(f"No modelled window holds {time}. Choose a time that has posts.")


def window_row(view: View, window: Tally) -> WindowRow:
    return WindowRow(view.iso(window.start), view.iso(window.end), window.posts)


def list_windows(view: View) -> list[WindowRow]:
    """The windows that hold a post. The model as known after one is the view at its end."""
    return view.cached("windows", lambda: [window_row(view, each) for each in history(view)])
