"""Chooses a window size from the input, when the user gave none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec import msgpack

from stream_clda.engine.windows import suitable_window
from stream_clda.sources.source import Source
from topics_schema.posts import Batch
from topics_schema.settings import ModelSettings

_BUSY_FEED_WINDOW = "5m"
_TIMES_PER_BATCH = 500


@dataclass(frozen=True)
class _Spooled:
    """A finite source that was read already, into a nameless file."""

    name: str
    key: str
    file: IO[bytes]
    offsets: list[int]
    closes_file: bool
    live: bool = False

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        for start, end in pairwise(self.offsets):
            self.file.seek(start)
            yield msgpack.decode(self.file.read(end - start), type=Batch)
        if self.closes_file:
            self.file.close()


class Survey:
    """Finds a window size that suits a finite input."""

    def __init__(self) -> None:
        self._times: list[int] = []
        self._volume = 0

    def add(self, batch: Batch) -> None:
        step = len(batch.posts) // _TIMES_PER_BATCH + 1
        self._times += [post.time for post in batch.posts[::step]]
        self._volume += sum(len(post.text.encode()) for post in batch.posts)

    @property
    def window(self) -> str:
        return suitable_window(self._times, self._volume)


def stream_window(sources: Sequence[Source]) -> str | None:
    """The fixed size for live sources, if there are any."""
    if any(source.key.startswith("bluesky") and source.live for source in sources):
        return _BUSY_FEED_WINDOW
    return ModelSettings().window if any(source.live for source in sources) else None


def survey_ahead(sources: Sequence[Source], folder: Path) -> tuple[str, Sequence[Source]]:
    """Read finite sources once. Gives their window size, and sources that repeat them."""
    file = TemporaryFile(dir=folder)  # noqa: SIM115 - the last source closes it
    survey = Survey()
    spooled = []
    for source in sources:
        offsets = [file.tell()]
        for batch in source.batches():
            survey.add(batch)
            offsets.append(offsets[-1] + file.write(msgpack.encode(batch)))
        spooled.append(_Spooled(source.name, source.key, file, offsets, source is sources[-1]))
    return survey.window, spooled
