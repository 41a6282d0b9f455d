"""Lines of bytes, in bounded memory."""

from collections.abc import Iterable, Iterator

from stream_clda.sources.records import (
    BATCH_RECORDS,
    MAX_RECORD_BYTES,
    Chunk,
    RecordError,
)

_MOST_SKIPPED = 8 * MAX_RECORD_BYTES


class LineSplitter:
    """A line past the limit is cut soon after it, and one far past it ends the reading."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._length = 0

    def feed(self, block: bytes) -> list[bytes]:
        """The lines that this block completes."""
        lines = block.split(b"\n")
        if self._length <= MAX_RECORD_BYTES:
            self._pieces.append(lines[0])
        self._length += len(lines[0])
        if self._length > _MOST_SKIPPED:
            raise RecordError(f"a line is far over the limit of {MAX_RECORD_BYTES >> 20} MB")
        if len(lines) == 1:
            return []
        lines[0] = b"".join(self._pieces)
        self._pieces = [lines.pop()]
        self._length = len(self._pieces[0])
        return lines


def split_lines(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    splitter = LineSplitter()
    yield from map(splitter.feed, blocks)
    yield splitter.feed(b"\n")


def line_chunks(blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """The lines that are not blank, with their numbers, as soon as each block arrives."""
    count = 0
    for lines in split_lines(blocks):
        if any(lines):
            numbers = [n for n, line in enumerate(lines, count + 1) if line and not line.isspace()]
            filled = (
                lines if len(numbers) == len(lines) else [lines[n - count - 1] for n in numbers]
            )
            for first in range(0, len(numbers), BATCH_RECORDS):
                part = slice(first, first + BATCH_RECORDS)
                yield Chunk(filled[part], numbers[part])
        count += len(lines)
