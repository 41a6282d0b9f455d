"""Sums a global topic's members into its words and its activity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stream_clda.topics.method import Method
from stream_clda.topics.terms import summed
from topics_schema.decisions import Activity, Centroid
from topics_schema.models import LocalModel, LocalTopic, Terms

RECENT_APPEARANCES = 12
_CENTROID_TERMS = 3  # times those of a local topic


@dataclass(frozen=True, slots=True)
class Appearance:
    """A local topic, as a member of a global one."""

    start: int  # of its window
    volume: float
    weight: float
    local: LocalTopic


def appearances(model: LocalModel, method: Method) -> list[Appearance]:
    volumes = [local.share * (model.posts - model.empty) for local in model.topics]
    return [
        Appearance(model.segment.start, volume, volume if method.weighted else 1.0, local)
        for local, volume in zip(model.topics, volumes, strict=True)
    ]


def extended(
    work: Sequence[tuple[Centroid, Sequence[Appearance]]], method: Method
) -> list[Centroid]:
    """Each centroid with members added that are newer than its own."""
    sums = [_decayed(centroid, members, method.decay) for centroid, members in work]
    return [
        Centroid(terms, _changed(centroid.activity, members))
        for terms, (centroid, members) in zip(_summed(sums, method), work, strict=True)
    ]


def amended(
    base: Centroid, added: Sequence[Appearance], withdrawn: Sequence[Appearance], method: Method
) -> Centroid:
    """A sum whose members are no longer at hand, after one of its windows was fitted again."""

    def faded(member: Appearance) -> float:
        later = sum(start > member.start for start in base.activity.recent)
        return member.weight * method.decay**later

    parts = [(1.0, base.terms), *((faded(member), member.local.terms) for member in added)]
    parts += [(-faded(member), member.local.terms) for member in withdrawn]
    activity = _changed(base.activity, added, withdrawn)
    if activity.volume < 1e-6:
        return Centroid()
    return Centroid(_summed([parts], method)[0] or base.terms, activity)


def joined(centroids: Sequence[Centroid], method: Method) -> Centroid:
    terms = _summed([[(1.0, centroid.terms) for centroid in centroids]], method)[0]
    return Centroid(terms, joined_activity([centroid.activity for centroid in centroids]))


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


def _summed(sums: Sequence[Sequence[tuple[float, Terms]]], method: Method) -> list[Terms]:
    return summed(sums, _CENTROID_TERMS * method.local_terms)


def _decayed(
    centroid: Centroid, members: Sequence[Appearance], decay: float
) -> list[tuple[float, Terms]]:
    starts = sorted({member.start for member in members}, reverse=True)
    fade = {start: decay**age for age, start in enumerate(starts)}
    parts = [(member.weight * fade[member.start], member.local.terms) for member in members]
    return [(decay ** len(starts), centroid.terms), *parts]


def _changed(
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
    recent = dict(windows[-RECENT_APPEARANCES:])
    return Activity(posts, volume, first_seen, last_seen, peak, peak_volume, recent)
