"""Excel workbooks."""

import logging
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import fastexcel

from stream_clda.sources.formats.rows import Row, table_records
from stream_clda.sources.records import Chunk, TableError, chunked
from stream_clda.sources.source import ReadOptions

log = logging.getLogger(__name__)

# A sheet is held whole in memory, as a rectangle that includes its empty cells.
MAX_WORKBOOK_BYTES = 512 * 2**20
MAX_SHEET_CELLS = 20_000_000

_CELL = re.compile(rb"""\br=["']([A-Z]+)(\d{1,10})["']""")
_FIX = "Save the posts as CSV"


def workbook_chunks(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    """Every sheet that holds posts."""
    problems = {}
    try:
        _check_size(path)
        book = fastexcel.read_excel(path)
        for name in book.sheet_names:
            unit = f"sheet {name}, row" if len(book.sheet_names) > 1 else "row"
            try:
                yield from chunked(table_records(_rows(book, name), options), unit)
            except TableError as problem:
                problems[name] = problem
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise TableError(f"it is not a readable workbook ({error})") from None
    for name, reason in problems.items():
        if len(problems) == len(book.sheet_names):
            raise reason
        log.warning("%s: the sheet %r is skipped: %s.", path, name, reason)


def _rows(book: fastexcel.ExcelReader, name: str) -> Iterator[Row]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.height:
        raise TableError("it is empty")
    for number, cells in enumerate(sheet.to_polars().fill_null("").iter_rows(), 1):
        if (joined := "".join(cells)).strip():
            yield number, list(cells), len(joined)


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise TableError("it is a zip archive. Unpack it, and name the files inside")
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise TableError(
                f"it unpacks to over the limit of {MAX_WORKBOOK_BYTES >> 20} MB. {_FIX}"
            )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and _cells(archive, name) > MAX_SHEET_CELLS:
                raise TableError(
                    f"a sheet spans over the limit of {MAX_SHEET_CELLS:,} cells. {_FIX}"
                )


def _cells(archive: zipfile.ZipFile, name: str) -> int:
    rows = columns = 0
    with archive.open(name) as sheet:
        while block := sheet.read(2**20) + sheet.readline(2**10):
            if found := _CELL.findall(block):
                rows = max(rows, *(int(row) for _, row in found))
                columns = max(columns, *map(_column_number, {column for column, _ in found}))
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:8])))
