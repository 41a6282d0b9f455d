"""Turns the records of any format into batches, accounting for each one."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from msgspec import convert, json, msgpack, to_builtins

from stream_clda.errors import UserError
from stream_clda.sources import exact, platforms
from stream_clda.sources.dates import DateOrder, TimeReader, date_order_of
from stream_clda.sources.fields import choose_fields, named_fields
from stream_clda.sources.filters import PostFilter
from stream_clda.sources.plain import PlainShape, read_delete
from stream_clda.sources.platforms import Shape
from stream_clda.sources.records import AmbiguityError, Chunk, Record, RecordError
from stream_clda.sources.source import ReadOptions
from stream_clda.sources.values import locate, parse_json, storable
from stream_clda.times import DAY, now
from topics_schema.posts import NO_TIME, Batch, Post, Rejection

if TYPE_CHECKING:
    from stream_clda.sources.content_ids import ContentIds

log = logging.getLogger(__name__)

_EARLIEST = -30_610_224_000_000_000  # the year 1000
_EXCERPT = 200


class Decoder:
    """`reread` gives a finite input again, to settle its date order. A stream has none."""

    def __init__(
        self, name: str, options: ReadOptions, reread: Callable[[], Iterable[Chunk]] | None = None
    ) -> None:
        self._name = name
        self._options = options
        self._reread = reread
        self._times = TimeReader(options.timezone, lambda: self._date_order)
        self._filter = PostFilter(options)
        self._paths = named_fields(options)
        self._shape = lru_cache(1024)(self._choose_shape)
        self._reported = False
        self.saw_group = False

    def decode(
        self,
        records: Sequence[Any],
        place: Callable[[int], str],
        fallback_id: Callable[[int], str] | None = None,
    ) -> Batch:
        """`place` and `fallback_id` take an index into `records`."""
        batch = Batch()
        posts, latest = batch.posts, now() + DAY
        for index, raw in enumerate(records):
            first = len(posts)
            try:
                self._add(raw, batch)
            except RecordError as error:
                batch.rejected.append(self._rejection(error, raw, place(index)))
            if len(posts) == first + 1:
                post = posts[first]
                if post.id and _EARLIEST <= post.time <= latest:
                    continue
            self._review(batch, first, place(index), fallback_id(index) if fallback_id else "")
        return self._finish(batch)

    def _add(self, record: Any, batch: Batch) -> None:
        if type(record) is bytes:
            record = parse_json(record)
        if type(record) is not dict:
            return self._add_other(record, batch)
        if "op" in record and record["op"] == "delete":
            return read_delete(record, batch)
        if self._paths:
            self._lift_paths(record)
        if self._options.group_field:
            return self._add_grouped(record, batch, self._options.group_field)
        return self._shape(tuple(record))(record, batch)

    def _add_other(self, record: Any, batch: Batch) -> None:
        if isinstance(record, RecordError):
            raise record
        if record is None:
            batch.ignored += 1
        elif isinstance(record, str) and not self._options.time_required:
            batch.posts.append(Post("", NO_TIME, record))
        elif isinstance(record, str):
            raise RecordError("it is a text with no time. Model such texts with --window none")
        else:
            raise RecordError("it is not an object with fields")

    def _lift_paths(self, record: Record) -> None:
        """Move the nested values that the options name to the top."""
        for path in self._paths:
            if "." in path and (found := locate(record, path)) and found[0] is not record:
                record[path] = found[0].pop(found[1])

    def _add_grouped(self, record: Record, batch: Batch, name: str) -> None:
        found = locate(record, name)
        group = {name: found[0][found[1]]} if found else {}
        first = len(batch.posts)
        self._shape(tuple(record))(record, batch)
        for post in batch.posts[first:]:
            own = {"lang": post.lang, "author": post.author} | (post.fields or {})
            if not group and (found := locate(own, name)) and found[0][found[1]] is not None:
                post.fields = (post.fields or {}) | {name: found[0][found[1]]}
            elif group:
                post.fields = (post.fields or {}) | group
            else:
                continue
            self.saw_group = True

    def _choose_shape(self, keys: tuple[str, ...]) -> Shape:
        if exact.TAG in keys:
            return exact.read_exact
        shape = None if self._paths else platforms.recognise(keys)
        if shape is None:
            fields = choose_fields(keys, self._options)
            shape = PlainShape(fields, self._times, self._options.time_required)
        if not self._reported:
            log.info("%s: %s", self._name, shape)
            self._reported = True
        return shape

    def _review(self, batch: Batch, first: int, place: str, fallback_id: str) -> None:
        """Check the times of one record's posts, and name those that have no id."""
        posts, batch.posts[first:] = batch.posts[first:], []
        for number, post in enumerate(posts):
            if problem := _time_problem(post.time):
                batch.rejected.append(self._rejection(RecordError(problem), post.text, place))
                if post.version and batch.removals and batch.removals[-1].id == post.id:
                    batch.removals.pop()  # a rejected edit leaves its post alone
                continue
            if fallback_id and not post.id:
                post.id = f"{fallback_id}-{number}" if number else fallback_id
            batch.posts.append(post)

    def _rejection(self, error: RecordError, raw: Any, place: str) -> Rejection:
        if self._reread and isinstance(error, AmbiguityError):
            raise UserError(f"{self._name}, {place}: {error}.")
        return Rejection(self._name, place, str(error), error.excerpt[:_EXCERPT] or _excerpt(raw))

    def _finish(self, batch: Batch) -> Batch:
        try:
            msgpack.encode(batch)
        except (OverflowError, UnicodeEncodeError):
            batch = convert(storable(to_builtins(batch)), Batch)
        if unnamed := [post for post in batch.posts if not post.id]:
            self._content_ids.assign(unnamed)
        kept = self._filter.keep(batch.posts)
        batch.ignored += len(batch.posts) - len(kept)
        batch.posts = kept
        return batch

    @cached_property
    def _content_ids(self) -> "ContentIds":
        from stream_clda.sources.content_ids import ContentIds

        return ContentIds()

    @cached_property
    def _date_order(self) -> DateOrder | None:
        if self._options.date_order or not self._reread:
            return self._options.date_order
        return date_order_of(self._written_times(self._reread()))

    def _written_times(self, chunks: Iterable[Chunk]) -> Iterator[Any]:
        for raw in (record for chunk in chunks for record in chunk.records):
            with suppress(RecordError):
                record = parse_json(raw) if type(raw) is bytes else raw
                if type(record) is dict:
                    self._lift_paths(record)
                    if isinstance(shape := self._shape(tuple(record)), PlainShape):
                        yield from shape.written_times(record)


def _time_problem(time: int) -> str | None:
    if time > now() + DAY:
        return "its time is more than a day ahead of the clock"
    return "its time is before the year 1000" if time < _EARLIEST and time != NO_TIME else None


def _excerpt(raw: Any) -> str:
    if isinstance(raw, RecordError):
        return ""
    if not isinstance(raw, (bytes, str)):
        raw = json.encode(storable(raw))
    return raw[:_EXCERPT] if isinstance(raw, str) else raw[:_EXCERPT].decode(errors="replace")
