"""The posts behind a figure, a page at a time, with repeats collapsed."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from stream_clda.query.colouring import colour
from stream_clda.query.history import Tally, history, window_at
from stream_clda.query.local_topics import Local, link_of, locals_of
from stream_clda.query.records import Page, PostRow
from stream_clda.query.view import View, id_text
from topics_schema.models import POST_KEY_SIZE, Assignments, SegmentId
from topics_schema.posts import Post


class Repeats(NamedTuple):
    """The posts of a segment that have the same words, by their places in it."""

    segment: SegmentId
    assignments: Assignments
    places: list[int]


def topic_posts(
    view: View,
    topic: str,
    window: str | None = None,
    *,
    group: str | None = None,
    offset: int = 0,
    limit: int = 20,
) -> Page[PostRow]:
    """The posts that a topic leads: newest window first, and in each the most typical first."""
    topic_id = view.find(topic)
    windows = [each for each in chosen_windows(view, window) if each.counts.get(topic_id)]
    segments = segments_of(windows, group)
    if group is None:
        total = sum(each.counts[topic_id] for each in windows)
    else:
        total = sum(_count(view, segment, topic_id) for segment in segments)
    found = (each for segment in segments for each in _led_by(view, segment, topic_id))
    return post_page(view, found, total, offset, limit)


def chosen_windows(view: View, window: str | None) -> list[Tally]:
    return history(view) if window is None else [window_at(view, window)]


def segments_of(windows: list[Tally], group: str | None) -> list[SegmentId]:
    """Newest first."""
    segments = (segment for window in reversed(windows) for segment in window.segments)
    return [segment for segment in segments if group in (None, segment.group)]


def collapse(segment: SegmentId, assignments: Assignments, places: Iterable[int]) -> list[Repeats]:
    """Those in which their topic weighs most come first."""
    by_original: dict[int, list[int]] = {}
    for place in places:
        by_original.setdefault(assignments.original[place], []).append(place)
    ranked = sorted(by_original.values(), key=lambda same: -assignments.percent[same[0]])
    return [Repeats(segment, assignments, same) for same in ranked]


def post_page(
    view: View,
    found: Iterator[Repeats],
    total: int,
    offset: int,
    limit: int,
    marked: Collection[str] = (),
) -> Page[PostRow]:
    """A page is short of the posts that were deleted since their segment's last fit."""
    chosen = list(islice(found, offset, offset + limit + 1))
    topics = {segment: locals_of(view, segment) for segment in {each.segment for each in chosen}}
    rows = [
        _post_row(view, post, repeats, topics[repeats.segment], marked)
        for repeats in chosen[:limit]
        if (post := _first_stored(view, repeats))
    ]
    return Page(rows, total, offset + limit if len(chosen) > limit else None)


def key_at(assignments: Assignments, place: int) -> bytes:
    return assignments.keys[place * POST_KEY_SIZE : (place + 1) * POST_KEY_SIZE]


def _count(view: View, segment: SegmentId, topic_id: int) -> int:
    members = view.store.log.memberships[segment].members
    owners = view.owners(segment)
    return sum(m.posts for m, owner in zip(members, owners, strict=False) if owner == topic_id)


def _led_by(view: View, segment: SegmentId, topic_id: int) -> list[Repeats]:
    wanted = {number for number, owner in enumerate(view.owners(segment)) if owner == topic_id}
    assignments = view.store.assignments.get(segment) if wanted else None
    if assignments is None:
        return []
    places = [place for place, local in enumerate(assignments.local) if local in wanted]
    return collapse(segment, assignments, places)


def _first_stored(view: View, repeats: Repeats) -> Post | None:
    for place in repeats.places:
        [post] = view.store.archive.find([key_at(repeats.assignments, place)])
        if post:
            return post
    return None


def _post_row(
    view: View, post: Post, repeats: Repeats, topics: list[Local], marked: Collection[str]
) -> PostRow:
    place = repeats.places[0]
    leading = repeats.assignments.local[place]
    owner = view.visible(topics[leading].owner) if 0 <= leading < len(topics) else None
    return PostRow(
        id=post.id,
        time=view.iso(post.time),
        text=post.text,
        url=link_of(post),
        group=repeats.segment.group,
        topic=id_text(owner),
        weight=repeats.assignments.percent[place] / 100 if owner else 0.0,
        repeats=len(repeats.places),
        spans=colour(view, post.text, topics, leading, marked),
    )
