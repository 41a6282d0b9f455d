"""Turns the records of any format into batches, accounting for each one."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from msgspec import convert, json, msgpack, to_builtins

from stream_clda.errors import UserError
from stream_clda.sources.dates import DateOrder, TimeReader, date_order_of
from stream_clda.sources.exact import read_exact, read_exact_posts
from stream_clda.sources.fields import named_paths
from stream_clda.sources.filters import PostFilter
from stream_clda.sources.plain import PlainShape, read_delete
from stream_clda.sources.records import AmbiguityError, Chunk, Record, RecordError
from stream_clda.sources.shapes import Shape, Wrapper, choose_shape, unwrap, written_times
from stream_clda.sources.source import ReadOptions
from stream_clda.sources.values import lift_paths, locate, parse_json, parse_many, storable
from stream_clda.times import DAY, now
from topics_schema.posts import NO_TIME, Batch, Post, Rejection

if TYPE_CHECKING:
    from stream_clda.sources.content_ids import ContentIds

log = logging.getLogger(__name__)

ByIndex = Callable[[int], str]

_EARLIEST = -30_610_224_000_000_000  # the year 1000
_EXCERPT = 200
_SLICE = 256
_MOST_CACHED_KEYS = 500


class Decoder:
    """`reread` gives a finite input again, to settle its date order. A stream has none."""

    def __init__(
        self, name: str, options: ReadOptions, reread: Callable[[], Iterable[Chunk]] | None = None
    ) -> None:
        self._name = name
        self._options = options
        self._reread = reread
        self._times = TimeReader(options.timezone, options.date_order, self._find_date_order)
        self._filter = PostFilter(options)
        self._paths = named_paths(options)
        self._shapes: dict[tuple[str, ...], Shape] = {}
        self._latest = 0  # of the times that the current batch accepts
        self.reported = False  # whether the choice of fields is logged
        self.saw_group = False

    @property
    def may_stop(self) -> bool:
        """Whether a later record could put the times that were read so far in doubt."""
        return self._times.may_doubt

    def decode(
        self,
        records: Sequence[Any],
        place: ByIndex,
        fallback_id: ByIndex | None = None,
        clock: int | None = None,
    ) -> Batch:
        """`place` and `fallback_id` take an index into `records`."""
        batch = Batch()
        self._latest = (now() if clock is None else clock) + DAY
        self._add_all(records, batch, place, fallback_id)
        try:
            msgpack.encode(batch)
        except OverflowError, UnicodeEncodeError:
            batch = convert(storable(to_builtins(batch), depth=-4), Batch)
        if unnamed := [post for post in batch.posts if not post.id]:
            self._content_ids.assign(unnamed)
        kept = self._filter.keep(batch.posts)
        batch.ignored += len(batch.posts) - len(kept)
        batch.posts = kept
        return batch

    def _add_all(
        self, records: Sequence[Any], batch: Batch, place: ByIndex, fallback_id: ByIndex | None
    ) -> None:
        for first in range(0, len(records), _SLICE):
            part, span = records[first : first + _SLICE], range(_EARLIEST, self._latest + 1)
            posts = None if self._options.group_field else read_exact_posts(part, span)
            parsed = () if posts else parse_many(part)
            if posts := posts or self._read_alike(parsed, span):
                batch.posts += posts
                if fallback_id:
                    for index, post in enumerate(posts, first):
                        post.id = post.id or fallback_id(index)
                continue
            for index, record in enumerate(parsed, first):
                count, removed = len(batch.posts), len(batch.removals)
                try:
                    if inner := self._add(record, batch):
                        inner_id = (
                            partial("{}-{}".format, fallback_id(index)) if fallback_id else None
                        )
                        self._add_all(inner, batch, partial(_inner_place, place(index)), inner_id)
                    elif len(batch.posts) > count:
                        post = batch.posts[-1]
                        if not _EARLIEST <= post.time <= self._latest:
                            _check_time(post.time)
                        if fallback_id and not post.id:
                            post.id = fallback_id(index)
                except RecordError as error:
                    shown = batch.posts[-1].text if len(batch.posts) > count else records[index]
                    del batch.posts[count:], batch.removals[removed:]
                    batch.rejected.append(self._rejection(error, shown, place(index)))

    def _read_alike(self, records: Sequence[Any], span: range) -> list[Post] | None:
        """The quick way, for plain posts that all have the same keys."""
        if self._paths or set(map(type, records)) != {dict}:
            return None
        keys, group = tuple(records[0]), self._options.group_field
        shape = self._shapes.get(keys)
        if not isinstance(shape, PlainShape) or (group and not shape.keeps(group, keys)):
            return None
        if len(set(map(tuple, records))) > 1:
            return None
        return shape.read_many(records, span)

    def _add(self, record: Any, batch: Batch) -> list[Any] | None:
        """Add one item to the batch, or return the records inside this one."""
        if type(record) is bytes:
            record = parse_json(record)
        if type(record) is not dict:
            self._add_other(record, batch)
            return record if type(record) is list else None
        if "op" in record and record["op"] == "delete":
            read_delete(record, batch)
            return None
        if len(record) == 1 and type(record.get("tweet")) is dict:  # an X archive's item
            return unwrap(record)
        if self._paths:
            lift_paths(record, self._paths)
        keys = tuple(record)
        shape = self._shapes.get(keys) or self._learn_shape(keys)
        if self._options.group_field:
            return self._add_grouped(shape, record, batch, self._options.group_field)
        return shape(record, batch)

    def _add_other(self, record: Any, batch: Batch) -> None:
        if isinstance(record, RecordError):
            raise record
        if record is None or (type(record) is list and not record):
            batch.ignored += 1
        elif isinstance(record, str) and not self._options.time_required:
            batch.posts.append(Post("", NO_TIME, str(record)))
        elif isinstance(record, str):
            raise RecordError("it is a text with no time. Model such texts with --window none")
        elif not (type(record) is list and type(record[0]) is dict):
            raise RecordError("it is not an object with fields")

    def _add_grouped(
        self, shape: Shape, record: Record, batch: Batch, name: str
    ) -> list[Any] | None:
        group, count = _field(record, name), len(batch.posts)
        inner = shape(record, batch)
        for post in batch.posts[count:]:
            fields = post.fields or {}
            own = {"lang": post.lang, "author": post.author}
            if group := group or _field({k: v for k, v in own.items() if v} | fields, name):
                post.fields = fields | group
                self.saw_group = True
        return inner

    def _learn_shape(self, keys: tuple[str, ...]) -> Shape:
        shape = choose_shape(keys, self._options, self._times)
        if not (self.reported or isinstance(shape, Wrapper) or shape is read_exact):
            log.info("%s: %s", self._name, shape)
            self.reported = True
        if len(self._shapes) >= 2048:
            self._shapes.clear()
        if len(keys) <= _MOST_CACHED_KEYS:
            self._shapes[keys] = shape
        return shape

    def _rejection(self, error: RecordError, raw: Any, place: str) -> Rejection:
        if self._reread and isinstance(error, AmbiguityError):
            raise UserError(f"{self._name}, {place}: {error}.")
        return Rejection(self._name, place, str(error), error.excerpt[:_EXCERPT] or _excerpt(raw))

    @cached_property
    def _content_ids(self) -> ContentIds:
        from stream_clda.sources.content_ids import ContentIds

        return ContentIds()

    def _find_date_order(self) -> DateOrder | None:
        chunks = self._reread() if self._reread else []
        records = (record for chunk in chunks for record in chunk.records)
        return date_order_of(written_times(records, self._options))


def _check_time(time: int) -> None:
    if time > _EARLIEST:
        raise RecordError("its time is more than a day ahead of the clock")
    if time != NO_TIME:
        raise RecordError("its time is before the year 1000")


def _field(record: Record, name: str) -> Record:
    found = locate(record, name)
    return {name: found[0][found[1]]} if found else {}


def _inner_place(place: str, index: int) -> str:
    return f"{place}, item {index + 1}"


def _excerpt(raw: Any) -> str:
    if isinstance(raw, RecordError):
        return ""
    if not isinstance(raw, (bytes, str)):
        raw = json.encode(storable(raw))
    return raw[:_EXCERPT] if isinstance(raw, str) else raw[:_EXCERPT].decode(errors="replace")
