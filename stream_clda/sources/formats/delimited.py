"""CSV and its relatives, and plain lines of text."""

import csv
import re
from collections import deque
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
        line.decode(errors="replace") + "\n" for line in chain.from_iterable(split_lines(blocks))
    )
    dialect = _sniff(sample)
    if is_table or named_fields(options) or _has_columns(sample, dialect["delimiter"], options):
        return table_records(_Rows(lines, dialect).rows(), options, dialect["delimiter"])
    if options.time_required:
        raise TableError("its lines have no header and no time. Model them with --window none")
    return _text_records(lines)


def _sniff(sample: str) -> dict[str, Any]:
    if hint := _EXCEL_HINT.match(sample):
        return {"delimiter": hint[1]}
    whole = sample[: sample.rfind("\n") + 1] or sample
    found = Sniffer().sniff(whole, delimiters=list(_DELIMITERS)) if whole.strip() else None
    if not found or not found.delimiter:
        return {"delimiter": max(_DELIMITERS, key=whole.count)}
    # A sample proves little about quotes, so the usual ones stay unless it shows another custom.
    unquoted = found.delimiter in "\t|" and not found.quotechar and '"' in whole
    first_line = whole.partition("\n")[0]
    return {
        "delimiter": found.delimiter,
        "quotechar": "'" if found.quotechar == whole[0] == "'" else '"',
        "quoting": csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        "escapechar": "\\" if found.escapechar == "\\" else None,
        "skipinitialspace": all(
            cell[:1] == " " for cell in first_line.split(found.delimiter)[1:] or "-"
        ),
    }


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

    def __init__(self, lines: Iterator[str], dialect: dict[str, Any]) -> None:
        self._lines, self._dialect = lines, dialect
        self._taken: list[str] = []  # the lines of the row being read
        self._size = 0
        self._again: deque[str] = deque()

    def rows(self) -> Iterator[Row]:
        number, retried, width = 1, 0, 0
        reader = csv.reader(self._feed(), strict=True, **self._dialect)
        while True:
            cells: list[str] | RecordError
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                if number >= retried:
                    retried = number + len(self._taken) - 1
                    self._again.extendleft(reversed(self._taken[1:]))
                    del self._taken[1:]
                cells = self._without_quoting(width)
                reader = csv.reader(self._feed(), strict=True, **self._dialect)
            if isinstance(cells, RecordError):
                yield number, cells, self._size
            elif cells and (cells[0].strip() or "".join(cells).strip()):
                width = len(cells)
                yield number, cells, self._size
            number += len(self._taken)
            self._taken.clear()
            self._size = 0

    def _feed(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else next(self._lines, ""):
            self._taken.append(line)
            self._size += len(line) + 8
            if self._size > MAX_RECORD_BYTES:
                raise csv.Error
            yield line

    def _without_quoting(self, width: int) -> list[str] | RecordError:
        """A line such as `1,"Hello" she said` is sound if its quotes are only text."""
        line = self._taken[0]
        if len(line) + 8 > MAX_RECORD_BYTES:
            return RecordError(TOO_LARGE, line[:200])
        cells = line[:-1].split(self._dialect["delimiter"])
        closed = all(cell.count('"') % 2 == 0 for cell in cells)
        if len(self._taken) == 1 and len(cells) == width and closed:
            return [cell[1:-1] if re.fullmatch(r'"[^"]*"', cell) else cell for cell in cells]
        last = f", {len(self._taken)} lines on" if len(self._taken) > 1 else ""
        return RecordError(f"a quote in it is not closed properly{last}", line)
