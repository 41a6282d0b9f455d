"""The groups of `--segment-by`, side by side."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import islice

from stream_clda.query.history import Tally, by_window, history, tally, window_at, window_row
from stream_clda.query.records import GroupComparison, GroupRow, Series, Timeline
from stream_clda.query.timeline import choose_topics, with_gaps
from stream_clda.query.topics import ranked_links
from stream_clda.query.view import View
from topics_schema.decisions import Membership


def compare_groups(
    view: View, window: str | None = None, *, topics: int = 20, groups: int = 30
) -> GroupComparison:
    """The largest groups' shares of the largest topics, in one window or over all time."""
    if window is None:
        return view.cached(
            ("groups", topics, groups),
            lambda: _compare(view, list(view.memberships()), topics, groups),
        )
    start = window_at(view, window).start
    return _compare(view, list(view.memberships(start, start + 1)), topics, groups)


def group_timeline(
    view: View, *, topics: Sequence[str] = (), theme: str | None = None, limit: int = 12
) -> Timeline:
    """The share of each group's posts that some topics take, for the groups with most of them."""
    points = with_gaps(history(view))
    chosen = set(choose_topics(view, points, topics, theme))
    groups = _largest_groups(view.memberships())
    if len(groups) > limit:
        most = nlargest(limit, groups, key=lambda group: _held(tally(view, groups[group]), chosen))
        groups = {group: own for group, own in groups.items() if group in most}
    series = []
    for group, memberships in groups.items():
        own = {window.start: window for window in by_window(view, memberships)}
        figures = [_figures(own.get(point.start), chosen) for point in points]
        series.append(Series(group, group, [f[0] for f in figures], [f[1] for f in figures]))
    return Timeline([window_row(view, point) for point in points], series)


def _held(sums: Tally, chosen: set[int]) -> float:
    return sum(sums.volumes[topic_id] for topic_id in sorted(chosen.intersection(sums.volumes)))


def _figures(window: Tally | None, chosen: set[int]) -> tuple[float | None, int | None]:
    if window is None:
        return None, None
    posts = sum(window.counts[topic_id] for topic_id in chosen.intersection(window.counts))
    return window.share_of(_held(window, chosen)), posts


def _compare(
    view: View, memberships: list[Membership], topics: int, groups: int
) -> GroupComparison:
    whole = tally(view, memberships)
    links = ranked_links(view, ((each, whole.share(each)) for each in whole.volumes))[:topics]
    largest = islice(_largest_groups(memberships).items(), groups)
    parts = [(group, tally(view, own)) for group, own in largest]
    rows = [
        GroupRow(group, part.posts, [part.share(int(link.id)) for link in links])
        for group, part in parts
    ]
    return GroupComparison(links, rows)


def _largest_groups(memberships: Iterable[Membership]) -> dict[str, list[Membership]]:
    """Every group, the largest first."""
    by_group: defaultdict[str, list[Membership]] = defaultdict(list)
    for membership in memberships:
        by_group[membership.segment.group].append(membership)
    ranked = sorted(by_group.items(), key=lambda pair: (-sum(m.posts for m in pair[1]), pair[0]))
    return dict(ranked)
