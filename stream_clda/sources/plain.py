"""Plain posts: records that have no platform's shape, and their edits and deletes."""

from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any

from stream_clda.sources.clocks import with_calendar, with_clock
from stream_clda.sources.dates import TimeReader
from stream_clda.sources.fields import Fields
from stream_clda.sources.records import AmbiguityError, Record, RecordError
from stream_clda.sources.source import ReadOptions
from stream_clda.sources.values import as_text
from stream_clda.times import DAY
from topics_schema.posts import EVERY_VERSION, NO_TIME, Batch, Post, Removal

REMOVED = ("[deleted]", "[removed]")


class PlainShape:
    """Reads the records that share one set of keys. It takes the record apart."""

    def __init__(self, fields: Fields, times: TimeReader, options: ReadOptions) -> None:
        self._fields = fields
        self._times = times
        self._time_required = options.time_required
        self._time_wanted = options.time_required or bool(options.time_field)
        self._text_key = fields.text[0] if len(fields.text) == 1 else None
        whole = len(fields.times) == 1 and not (fields.clock or fields.calendar)
        self._time_key = fields.times[0] if whole else None
        roles = {"lang": fields.lang, "author": fields.author, "url": fields.url}
        self._extras = [(role, key) for role, key in roles.items() if key]
        used = {*fields.text, *fields.times[:1], fields.id}
        self._used = [key for key in used | {r for r, key in self._extras if r == key} if key]

    def __str__(self) -> str:
        return str(self._fields)

    def __call__(self, record: Record, batch: Batch) -> None:
        text = record[self._text_key] if self._text_key else None
        if type(text) is not str:
            text = self._joined_text(record)
        time = record[self._time_key] if self._time_key else None
        try:
            post = Post("", self._times.read(time) if time else self._time(record), text)
        except RecordError:
            if self._time_wanted:
                raise
            post = Post("", NO_TIME, text)
        if key := self._fields.id:
            post.id = as_text(record[key]) or ""
        for role, key in self._extras:
            setattr(post, role, as_text(record[key]))
        if "op" in record and record["op"] == "edit":
            batch.removals.append(_supersede(post, record))
        for key in self._used:
            del record[key]
        for key in self._fields.copies:
            if isinstance(copy := record.get(key), str) and copy[:20] == text[:20]:
                del record[key]
        post.fields = record or None
        batch.posts.append(post)

    def keeps(self, name: str, keys: Sequence[str]) -> bool:
        return name in keys and name not in self._used

    def read_many(self, records: Sequence[Record], span: range) -> list[Post] | None:
        """The same, a column at a time. Unless all are ordinary posts, it touches none."""
        if not (self._text_key and self._time_key) or self._fields.copies or "op" in records[0]:
            return None
        texts = list(map(itemgetter(self._text_key), records))
        try:
            times = self._times.read_many(list(map(itemgetter(self._time_key), records)))
        except RecordError:
            return None
        if set(map(type, texts)) != {str} or min(times) not in span or max(times) not in span:
            return None
        ids = [name or "" for name in _names(records, self._fields.id)]
        extras = [
            _names(records, key)
            for key in (self._fields.lang, self._fields.author, self._fields.url)
        ]
        for key in self._used:
            for record in records:
                del record[key]
        return list(
            map(
                Post,
                ids,
                times,
                texts,
                records if records[0] else repeat(None),
                *extras,
                strict=False,
            )
        )

    def _time_value(self, record: Record) -> Any:
        """The time as it is written, with its separate parts joined on."""
        fields = self._fields
        date = record[fields.times[0]] if fields.times else None
        if fields.calendar:
            date = with_calendar(date, *map(record.get, fields.calendar))
        if not fields.clock:
            return date
        clock = record[fields.clock]
        if joined := with_clock(date, clock):
            return joined
        return clock if fields.clock.lower() == "time" and self._is_time(clock) else date

    def _joined_text(self, record: Record) -> str:
        values = [record[key] for key in self._fields.text if record[key] is not None]
        if not values:
            raise RecordError("it has no text")
        if any(isinstance(value, (dict, list)) for value in values):
            raise RecordError("its text is a list or an object. Give a path with --text-field")
        return join_text(*map(str, values))

    def _time(self, record: Record) -> int:
        value = self._time_value(record)
        if value is None or value == "":
            if self._time_required:
                raise RecordError("it has no time")
            return NO_TIME
        if len(self._fields.times) == 1:
            return self._times.read(value)
        self._times.may_doubt = True
        rivals = [key for key in self._fields.times if self._is_time(record[key])]
        if not rivals:
            return self._times.read(value)
        times = [self._times.read(record[key]) for key in rivals]
        if max(times) - min(times) > DAY:
            names = " and ".join(map(repr, rivals))
            raise AmbiguityError(f"{names} could each be the time. Name one with --time-field")
        return times[0]

    def _is_time(self, value: Any) -> bool:
        try:
            self._times.read(value)
        except RecordError as error:
            return isinstance(error, AmbiguityError)
        return True


def _names(records: Sequence[Record], key: str | None) -> list[Any]:
    if key is None:
        return [None] * len(records)
    values = map(itemgetter(key), records)
    return [value.strip() or None if type(value) is str else as_text(value) for value in values]


def join_text(*parts: str | None) -> str:
    """A title and a body as one text, without the marks that Reddit leaves for removed ones."""
    return "\n\n".join(part for part in parts if part and part not in REMOVED)


def read_delete(record: Record, batch: Batch) -> None:
    post_id, author = as_text(record.get("id")), as_text(record.get("author"))
    if not (post_id or author):
        raise RecordError("a delete needs an id or an author")
    batch.removals.append(Removal(id=post_id) if post_id else Removal(author=author))
    batch.ignored += 1


def _supersede(post: Post, record: Record) -> Removal:
    version = as_text(record.get("version")) or ""
    if not (post.id and version.isdecimal() and 0 < int(version[:20]) < EVERY_VERSION):
        raise RecordError("an edit needs an id, and a whole number above 0 as its version")
    post.version = int(version)
    del record["op"], record["version"]
    return Removal(id=post.id, below=post.version)
