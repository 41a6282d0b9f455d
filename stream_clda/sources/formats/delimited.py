"""CSV and its relatives, and plain lines of text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from clevercsv import Sniffer

from stream_clda.sources.fields import count_usual_names, named_fields
from stream_clda.sources.formats.lines import split_lines
from stream_clda.sources.formats.rows import Row, is_time, table_records
from stream_clda.sources.records import MAX_RECORD_BYTES, TOO_LARGE, RecordError, TableError
from stream_clda.sources.source import ReadOptions

_DELIMITERS = ",;\t|"
_SAMPLE = 16_000
_EXCEL_HINT = re.compile(r"sep=(.)\n")

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


def delimited_records(
    head: bytes, blocks: Iterator[bytes], options: ReadOptions, is_table: bool
) -> Iterator[tuple[int, Any, int]]:
    """`head` is the start of `blocks`. Unless `is_table`, the lines may be plain texts."""
    sample = head[:_SAMPLE].decode(errors="ignore").replace("\0", "")
    lines = (
        [line.decode(errors="replace") + "\n" for line in part] for part in split_lines(blocks)
    )
    dialect = _sniff(sample, options)
    if is_table or named_fields(options) or _has_columns(sample, dialect["delimiter"], options):
        return table_records(_Rows(lines, dialect).rows(), options, dialect["delimiter"])
    if options.time_required:
        raise TableError("its lines have no header and no time. Model them with --window none")
    return _text_records(chain.from_iterable(lines))


def _sniff(sample: str, options: ReadOptions) -> dict[str, Any]:
    if hint := _EXCEL_HINT.match(sample):
        return {"delimiter": hint[1]}
    whole = sample[: sample.rfind("\n") + 1] or sample
    header, delimiters = _header_line(whole, options)
    found = Sniffer().sniff(whole, delimiters=list(delimiters)) if whole.strip() else None
    if not found or not found.delimiter:
        return {"delimiter": max(delimiters, key=whole.count)}
    # A sample proves little about quotes, so the usual ones stay unless it shows another custom.
    unquoted = found.delimiter in "\t|" and not found.quotechar and '"' in whole
    escaped = found.escapechar == "\\" and not _is_standard(whole, found.delimiter)
    return {
        "delimiter": found.delimiter,
        "quotechar": "'" if found.quotechar == header[:1] == "'" else '"',
        "quoting": csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        "escapechar": "\\" if escaped else None,
        "skipinitialspace": 0
        < header.count(found.delimiter + " ")
        == header.count(found.delimiter),
    }


def _is_standard(sample: str, delimiter: str) -> bool:
    """Whether it is an even table when a backslash is only text."""
    widths = set()
    try:
        for cells in csv.reader(io.StringIO(sample), delimiter=delimiter, strict=True):
            widths.add(len(cells))
    except csv.Error as error:
        if "unexpected end" not in str(error):  # a sample may end inside a cell
            return False
    return len(widths - {0}) == 1


def _header_line(sample: str, options: ReadOptions) -> tuple[str, str]:
    """A line that splits into usual names, and the delimiters that it leaves possible."""
    lines = [line for line in sample.split("\n")[:20] if line.strip()]
    for line in lines:
        for delimiter in filter(line.__contains__, _DELIMITERS):
            if count_usual_names(line.split(delimiter), options)[0] >= 2:
                return line, delimiter
    return "", _DELIMITERS


def _has_columns(sample: str, delimiter: str, options: ReadOptions) -> bool:
    lines = filter(None, sample.split("\n")[:20])
    rows = [[cell.strip('"') for cell in line.split(delimiter)] for line in lines]
    timed = sum(len(cells) > 1 and any(map(is_time, cells)) for cells in rows)
    return not rows or count_usual_names(rows[0], options)[0] > 0 or 3 * timed > len(rows)


def _text_records(lines: Iterator[str]) -> Iterator[tuple[int, Any, int]]:
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            yield (
                number,
                text if len(line) <= MAX_RECORD_BYTES else RecordError(TOO_LARGE),
                len(line),
            )


class _Rows:
    """A stray quote costs one line: the lines that it swallowed are read again, once."""

    def __init__(self, blocks: Iterator[list[str]], dialect: dict[str, Any]) -> None:
        self._blocks, self._dialect = blocks, dialect
        self._held: list[str] = []  # from about the current row to the end of the last block
        self._passed = 0  # the lines before those
        self._start = 0  # the lines before the current row
        self._width = 0

    def rows(self) -> Iterator[Row]:
        retried = 0
        while True:
            first = self._start
            reader = csv.reader(self._feed(), strict=True, **self._dialect)
            try:
                yield from self._sound_rows(reader, first)
                return
            except csv.Error:
                end = first + reader.line_num
                if self._start >= retried:
                    retried, end = end - 1, self._start + 1
                lines = self._held[self._start - self._passed : end - self._passed]
                yield self._start + 1, self._without_quoting(lines), len(lines[0])
                self._start = end

    def _sound_rows(self, reader: Any, first: int) -> Iterator[Row]:
        for cells in reader:
            start, self._start = self._start, first + reader.line_num
            content = "".join(cells)
            if content and not content.isspace():
                self._width = len(cells)
                size = len(content) + 8 * self._width
                yield start + 1, cells if size <= MAX_RECORD_BYTES else RecordError(TOO_LARGE), size

    def _feed(self) -> Iterator[str]:
        rest = map(self._held.__getitem__, range(self._start - self._passed, len(self._held)))
        return chain(rest, chain.from_iterable(iter(self._next_block, None)))

    def _next_block(self) -> list[str] | None:
        del self._held[: self._start - self._passed]
        self._passed = self._start
        if sum(map(len, self._held)) + 8 * len(self._held) > MAX_RECORD_BYTES:
            raise csv.Error
        block = next(self._blocks, None)
        self._held += block or []
        return block

    def _without_quoting(self, lines: list[str]) -> list[str] | RecordError:
        """A line such as `1,"Hello" she said` is sound if its quotes are only text."""
        line = lines[0]
        if len(line) > MAX_RECORD_BYTES:
            return RecordError(TOO_LARGE, line[:200])
        cells = line[:-1].split(self._dialect["delimiter"])
        closed = all(cell.count('"') % 2 == 0 for cell in cells)
        if len(lines) == 1 and len(cells) == self._width and closed:
            return [cell[1:-1] if re.fullmatch(r'"[^"]*"', cell) else cell for cell in cells]
        last = f", {len(lines)} lines on" if len(lines) > 1 else ""
        return RecordError(f"a quote in it is not closed properly{last}", line)
