"""What every source offers, and the options that say how to read one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from topics_schema.posts import Batch


@dataclass(frozen=True)
class ReadOptions:
    """How to find posts in an input. A field left out is found by its usual names."""

    text_field: str | None = None
    time_field: str | None = None
    id_field: str | None = None
    group_field: str | None = None  # kept in `Post.fields` under exactly this name
    time_required: bool = True  # if not, an input without times gives `NO_TIME`
    timezone: str = "UTC"  # of times that name none
    date_order: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None  # of text files; by default it is detected
    languages: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


class Source(Protocol):
    """An input, read in batches."""

    @property
    def name(self) -> str:
        """What users call it."""

    @property
    def key(self) -> str:
        """Names its saved position. A file's key changes when the file does."""

    @property
    def live(self) -> bool:
        """Whether posts arrive over time, so that windows close while it is read."""

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        """Yield what follows `position`, which came from an earlier `Batch.position`."""
