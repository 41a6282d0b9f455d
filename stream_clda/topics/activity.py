"""When a global topic's members appeared, and how large they were."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from stream_clda.topics.method import Method
from topics_schema.decisions import Activity
from topics_schema.models import LocalModel, LocalTopic

_RECENT_APPEARANCES = 12


class Appearance(Struct, frozen=True):
    """A local topic, as a member of a global one."""

    start: int  # of its window
    volume: float
    weight: float
    local: LocalTopic
    spoken: Mapping[str, int]  # the common words of its segment


def appearances(model: LocalModel, method: Method) -> list[Appearance]:
    start, posts = model.segment.start, model.posts - model.empty
    return [
        Appearance(start, t.share * posts, t.tokens if method.weighted else 1.0, t, model.uses)
        for t in model.topics
    ]


def joined_activity(activities: Iterable[Activity]) -> Activity:
    parts = [part for part in activities if part.volume]
    recent: defaultdict[int, float] = defaultdict(float)
    for part in parts:
        for start, volume in part.recent.items():
            recent[start] += volume
    return _activity(
        sum(part.posts for part in parts),
        sum(part.volume for part in parts),
        recent,
        [(part.peak_volume, part.peak) for part in parts],
        [part.first_seen for part in parts],
    )


def changed_activity(
    old: Activity, added: Sequence[Appearance], withdrawn: Sequence[Appearance] = ()
) -> Activity:
    posts, volume = old.posts, old.volume
    by_window = defaultdict(float, {old.peak: old.peak_volume} | old.recent)
    for sign, members in ((1, added), (-1, withdrawn)):
        for member in members:
            posts += sign * member.local.posts
            volume += sign * member.volume
            by_window[member.start] += sign * member.volume
    left = old.first_seen in by_window and by_window[old.first_seen] < 1e-6
    firsts = [old.first_seen] if old.volume and not (left and old.first_seen in old.recent) else []
    return _activity(posts, volume, by_window, [], firsts)


def _activity(
    posts: int,
    volume: float,
    by_window: dict[int, float],
    peaks: list[tuple[float, int]],
    firsts: list[int],
) -> Activity:
    windows = sorted((start, size) for start, size in by_window.items() if size > 1e-6)
    if not windows:
        return Activity()
    peak_volume, peak = max([*peaks, *((size, start) for start, size in windows)])
    first_seen, last_seen = min([*firsts, windows[0][0]]), windows[-1][0]
    recent = dict(windows[-_RECENT_APPEARANCES:])
    return Activity(posts, volume, first_seen, last_seen, peak, peak_volume, recent)
