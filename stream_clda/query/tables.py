"""The tables of exports and of the Python class, as data frames in a fixed order."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from struct import iter_unpack
from typing import Any, NamedTuple

import polars as pl
from msgspec import json

from stream_clda.query.events import event_row, every_event
from stream_clda.query.history import SHARE_DIGITS, tally
from stream_clda.query.local_topics import local_row, locals_of
from stream_clda.query.themes import theme_labels
from stream_clda.query.topics import list_topics, whole_topic
from stream_clda.query.view import NotFoundError, View, id_text, segment_name
from stream_clda.store.archive import canonical, post_keys
from topics_schema.models import NO_LOCAL_TOPIC, POST_KEY_SIZE, Assignments, SegmentId
from topics_schema.posts import NO_TIME

Row = tuple[Any, ...]
Columns = tuple[Sequence[Any], ...]

_FRAME_ROWS = 10_000
_TIMES = {"time", "start", "end", "first_seen", "last_seen", "peak"}
_TYPES: dict[str, type[pl.DataType]] = {
    **dict.fromkeys((*_TIMES, "posts", "empty", "tokens"), pl.Int64),
    **dict.fromkeys(("share", "weight"), pl.Float64),
    "hidden": pl.Boolean,
}


def _segments(view: View) -> Iterator[Row]:
    for each in view.memberships():
        segment, sizes = each.segment, (each.posts, each.tokens, each.empty)
        yield segment_name(view, segment), segment.start, segment.end, segment.group, *sizes


def _local_topics(view: View) -> Iterator[Row]:
    for membership in view.memberships():
        for local in locals_of(view, membership.segment):
            row = local_row(view, local)
            yield row.segment, row.local, row.topic, row.share, " ".join(row.words), row.posts


def _global_topics(view: View) -> Iterator[Row]:
    rows = {int(row.id): row for row in list_topics(view, hidden=True)}
    labels = theme_labels(view, rows)
    for topic_id, row in sorted(rows.items()):
        seen = whole_topic(view, topic_id).activity
        yield (
            *(row.id, row.label, row.theme, row.state, seen.first_seen, seen.last_seen, row.posts),
            *(" ".join(row.words), seen.peak, row.share, labels[int(row.theme)], row.hidden),
        )


def _prevalence(view: View) -> Iterator[Row]:
    for membership in view.memberships():
        sums, segment = tally(view, [membership]), membership.segment
        parts: list[tuple[str | None, float, int]] = [
            (str(topic), sums.share(topic), sums.counts[topic]) for topic in sorted(sums.volumes)
        ]
        rest = round(1 - sum(share for _, share, _ in parts), SHARE_DIGITS)
        parts.append((None, max(0.0, rest), sums.posts - sum(sums.counts.values())))
        name = segment_name(view, segment)
        yield from ((name, segment.start, *part, segment.group) for part in parts)


def _events(view: View) -> Iterator[Row]:
    for event in every_event(view):
        row = event_row(view, event)
        evidence = json.encode(row.evidence, order="sorted").decode()
        named = (row.topic, row.related, row.current_topic, row.label)
        yield event.time, row.kind, *named, " ".join(row.words), evidence


def _posts(view: View) -> Iterator[Columns]:
    for segment in view.store.segments.scan():
        posts = canonical(view.store.archive.posts(segment.id))
        yield (
            [post.id for post in posts],
            [post.time for post in posts],
            [segment_name(view, segment.id)] * len(posts),
            *_leading_topics(view, segment.id, post_keys(posts)),
            [post.text for post in posts],
        )


def _leading_topics(view: View, segment: SegmentId, keys: list[bytes]) -> Columns:
    """Each post's global topic and its weight. Posts may have come or gone since the fit."""
    fit = view.store.assignments.get(segment) or Assignments(b"", [], [], [])
    local, percent = fit.local, fit.percent
    if fit.keys != b"".join(keys):
        places = {key: n for n, (key,) in enumerate(iter_unpack(f"{POST_KEY_SIZE}s", fit.keys))}
        local = [local[places[key]] if key in places else NO_LOCAL_TOPIC for key in keys]
        percent = [percent[places[key]] if key in places else 0 for key in keys]
    topics = list(map(dict(enumerate(map(id_text, view.owners(segment)))).get, local))
    return topics, [n / 100 if topic else None for topic, n in zip(topics, percent, strict=True)]


def _by_column(rows: Callable[[View], Iterator[Row]]) -> Callable[[View], Iterator[Columns]]:
    def parts(view: View) -> Iterator[Columns]:
        for part in batched(rows(view), _FRAME_ROWS, strict=False):
            yield tuple(zip(*part, strict=True))

    return parts


class _Table(NamedTuple):
    parts: Callable[[View], Iterator[Columns]]
    columns: str


TABLES = {
    "segments": _Table(_by_column(_segments), "segment start end group posts tokens empty"),
    "local_topics": _Table(_by_column(_local_topics), "segment local topic share words posts"),
    "global_topics": _Table(
        _by_column(_global_topics),
        "topic label theme state first_seen last_seen posts words peak share theme_label hidden",
    ),
    "prevalence": _Table(_by_column(_prevalence), "segment start topic share posts group"),
    "events": _Table(
        _by_column(_events), "time kind topic related current_topic label words evidence"
    ),
    "posts": _Table(_posts, "id time segment topic weight text"),
}


def frames(view: View, name: str) -> Iterator[pl.DataFrame]:
    """A table in parts, none much longer than a segment. An empty table is one empty frame."""
    if name not in TABLES:
        raise NotFoundError(f"There is no table {name!r}. They are: {', '.join(TABLES)}.")
    table = TABLES[name]
    columns: dict[str, list[Any]] = {column: [] for column in table.columns.split()}
    for part in table.parts(view):
        if len(next(iter(columns.values()))) >= _FRAME_ROWS:
            yield _frame(view, columns)
            columns = {column: [] for column in columns}
        for values, more in zip(columns.values(), part, strict=True):
            values += more
    yield _frame(view, columns)


def frame(view: View, name: str) -> pl.DataFrame:
    return pl.concat(frames(view, name))


def _frame(view: View, columns: dict[str, list[Any]]) -> pl.DataFrame:
    schema = {column: _TYPES.get(column, pl.String) for column in columns}
    micros = pl.col(_TIMES.intersection(columns)).replace(NO_TIME, None)
    times = micros.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(view.settings.timezone)
    return pl.DataFrame(columns, schema).with_columns(times)
