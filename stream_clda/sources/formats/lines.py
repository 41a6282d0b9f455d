"""Lines of bytes, in bounded memory."""

from collections.abc import Iterable, Iterator

from stream_clda.sources.records import (
    BATCH_RECORDS,
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Chunk,
    RecordError,
)

_MOST_SKIPPED = 8 * MAX_RECORD_BYTES


def split_lines(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """The whole lines of each block. A line past the limit is cut soon after it."""
    pieces: list[bytes] = []
    length = 0
    for block in blocks:
        lines = block.split(b"\n")
        if length <= MAX_RECORD_BYTES:
            pieces.append(lines[0])
        length += len(lines[0])
        if len(lines) > 1:
            lines[0] = b"".join(pieces)
            pieces = [lines.pop()]
            length = len(pieces[0])
            yield lines
        elif length > _MOST_SKIPPED:
            raise RecordError(TOO_LARGE)
    if length:
        yield [b"".join(pieces)]


def line_chunks(blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """The lines that are not blank, with their numbers, as soon as each block arrives."""
    count = 0
    for lines in split_lines(blocks):
        if any(lines):
            numbers = [n for n, line in enumerate(lines, count + 1) if line and not line.isspace()]
            for first in range(0, len(numbers), BATCH_RECORDS):
                part = numbers[first : first + BATCH_RECORDS]
                yield Chunk([lines[number - count - 1] for number in part], part)
        count += len(lines)
