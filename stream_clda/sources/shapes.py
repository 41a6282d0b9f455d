"""Chooses how to read a record, from its keys alone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from stream_clda.sources import exact, platforms
from stream_clda.sources.dates import TimeReader
from stream_clda.sources.fields import choose_fields, named_fields, named_paths, time_keys
from stream_clda.sources.plain import PlainShape
from stream_clda.sources.platforms.platform import PlatformShape
from stream_clda.sources.records import CONTENTS, Record, RecordError
from stream_clda.sources.source import ReadOptions
from stream_clda.sources.values import lift_paths, parse_json
from topics_schema.posts import Batch

# Adds a record to the batch, or returns the records inside it.
Shape = Callable[[Record, Batch], list[Any] | None]


@dataclass(frozen=True)
class Wrapper:
    """A record that is no post, but may hold some, as {"posts": [...]} does."""

    problem: RecordError

    def __call__(self, record: Record, batch: Batch) -> list[Any]:
        if inner := unwrap(record):
            return inner
        raise type(self.problem)(str(self.problem))


def choose_shape(keys: tuple[str, ...], options: ReadOptions, times: TimeReader) -> Shape:
    """Options that name a field turn the recognition of platforms off."""
    if exact.TAG in keys:
        return exact.read_exact
    if not named_fields(options) and (platform := platforms.recognise(keys)):
        return PlatformShape(platform, times.read)
    try:
        return PlainShape(choose_fields(keys, options), times, options)
    except RecordError as problem:
        return Wrapper(problem)


def written_times(records: Iterable[Any], options: ReadOptions) -> Iterator[Any]:
    """The values that may be dates, as they are written."""
    paths, keys_of = named_paths(options), lru_cache(256)(partial(time_keys, options=options))

    def inside(raw: Any) -> Iterator[Any]:
        with suppress(RecordError):
            record = parse_json(raw) if type(raw) is bytes else raw
            if type(record) is dict:
                lift_paths(record, paths)
                yield from map(record.get, keys := keys_of(tuple(record)))
                record = None if keys else unwrap(record)
            for item in record if type(record) is list else ():
                yield from inside(item)

    return chain.from_iterable(map(inside, records))


def unwrap(record: Record) -> list[Any]:
    values = list(record.values()) if len(record) == 1 else map(record.get, CONTENTS)
    for value in values:
        inner = value if isinstance(value, list) else [value]
        if inner and isinstance(inner[0], dict):
            return inner
    return []
