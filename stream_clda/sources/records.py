"""Records as a format gives them, before they are posts, and the limits on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

MAX_RECORD_BYTES = 8 * 2**20
MAX_DEPTH = 200
BATCH_RECORDS = 20_000
BATCH_BYTES = 2**20

TOO_LARGE = f"it is larger than the limit of {MAX_RECORD_BYTES >> 20} MB for one record"
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"

# The keys under which a wrapper holds its posts.
CONTENTS = ("data", "posts", "tweets", "statuses", "items", "children", "messages", "results")

Record = dict[str, Any]


class RecordError(ValueError):
    """Why a record is rejected. A format puts one in place of a record that it cannot read."""

    def __init__(self, reason: str, excerpt: str = "") -> None:
        super().__init__(reason)
        self.excerpt = excerpt


class AmbiguityError(RecordError):
    """Only an option can settle it. It stops a file, and rejects a message of a stream."""


class TableError(RecordError):
    """The table as a whole cannot be read."""


@dataclass
class Chunk:
    """Records for one batch. Each is raw JSON, a parsed value or a `RecordError`."""

    records: list[Any]
    numbers: Sequence[int]
    unit: str = "line"

    def place(self, index: int) -> str:
        return f"{self.unit} {self.numbers[index]}"

    def split(self, count: int) -> tuple[Chunk, Chunk]:
        return (
            Chunk(self.records[:count], self.numbers[:count], self.unit),
            Chunk(self.records[count:], self.numbers[count:], self.unit),
        )


def chunked(numbered: Iterable[tuple[int, Any, int]], unit: str = "line") -> Iterator[Chunk]:
    """Gather (number, record, size) into chunks of a bounded length and size."""
    records: list[Any] = []
    numbers: list[int] = []
    total = 0
    try:
        for number, record, size in numbered:
            records.append(record)
            numbers.append(number)
            total += size
            if total >= BATCH_BYTES or len(records) == BATCH_RECORDS:
                yield Chunk(records, numbers, unit)
                records, numbers, total = [], [], 0
    except RecordError:
        if records:  # what precedes the damage still counts
            yield Chunk(records, numbers, unit)
        raise
    if records:
        yield Chunk(records, numbers, unit)
