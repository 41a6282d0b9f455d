"""The platforms' own records, recognised by their keys."""

from collections.abc import Callable

from stream_clda.sources.records import Record
from topics_schema.posts import Batch

Shape = Callable[[Record, Batch], None]


def recognise(keys: tuple[str, ...]) -> Shape | None:
    return None
