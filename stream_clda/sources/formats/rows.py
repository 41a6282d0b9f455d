"""From the rows of a sheet or a CSV file to records: finds the header, or does without."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from statistics import mode
from typing import Any

from stream_clda.sources import platforms
from stream_clda.sources.dates import TimeReader
from stream_clda.sources.fields import choose_fields, count_usual_names, named_fields
from stream_clda.sources.records import AmbiguityError, RecordError, TableError
from stream_clda.sources.source import ReadOptions

Row = tuple[int, list[str] | RecordError, int]  # number, cells, size

_HEAD_ROWS = 50
_TIMES = TimeReader()


def table_records(
    rows: Iterator[Row], options: ReadOptions, delimiter: str | None = None
) -> Iterator[tuple[int, Any, int]]:
    head = list(islice(rows, _HEAD_ROWS))
    sound = [(index, cells) for index, (_, cells, _) in enumerate(head) if isinstance(cells, list)]
    if not sound:
        yield from chain(head, rows)
        return
    sample = [cells for _, cells in sound]
    at = find_header(sample, options)
    header = None if at is None else sample[at]
    names = _unique(header) if header else _name_columns(sample, options)
    text_is_last = _text_names(names, options)[-1:] == names[-1:]
    width = len(names)
    for number, cells, size in chain(head[0 if at is None else sound[at][0] + 1 :], rows):
        if isinstance(cells, RecordError):
            yield number, cells, size
        elif len(cells) != width:
            yield number, _uneven(names, cells, delimiter if text_is_last else None), size
        elif cells != header:
            yield number, dict(zip(names, cells, strict=False)), size


def find_header(rows: Sequence[list[str]], options: ReadOptions) -> int | None:
    """Of the rows that hold no time, the one with the most usual names."""
    scores = {
        index: (*count_usual_names(cells, options), _filled(cells))
        for index, cells in enumerate(rows)
        if not any(map(is_time, cells))
    }
    best = max(scores, key=scores.__getitem__, default=None)
    if best is not None and any(scores[best][:2]):
        return best
    usual = mode(map(_filled, rows))
    first = next(index for index, cells in enumerate(rows) if _filled(cells) >= usual)
    return first if first in scores else None


def is_time(cell: str) -> bool:
    try:
        # An 18-digit id would pass for nanoseconds, and a count for a year.
        return len(cell) >= 6 and not _is_id(cell) and _TIMES.read(cell) is not None
    except RecordError as error:
        return isinstance(error, AmbiguityError)


def _is_id(cell: str) -> bool:
    return cell.isdecimal() and not (len(cell) in (10, 13, 16) and cell[0] == "1")


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _unique(header: list[str]) -> list[str]:
    """A blank or repeated name gives way to the column's number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"column {number}"] = None
    return list(names)


def _name_columns(rows: Sequence[list[str]], options: ReadOptions) -> list[str]:
    """With no header, columns are numbered, and named where only one can have a role."""
    width = mode(map(len, rows))
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    times = [n for n, column in enumerate(columns) if _mostly([is_time(c) for c in column])]
    others = {n: column for n, column in enumerate(columns) if n not in times}
    texts = [n for n, column in others.items() if _mostly([len(c.split()) > 2 for c in column])]
    ids = [n for n, c in others.items() if "".join(c).isdecimal() and len(set(c)) == len(c)]
    names = [str(number) for number in range(1, width + 1)]
    for role, found, given in (
        ("text", texts, options.text_field),
        ("time", times, options.time_field),
        ("id", ids, options.id_field),
    ):
        if len(found) == 1 and not given and names[found[0]] not in named_fields(options):
            names[found[0]] = role
        elif not given and (role == "text" or (role == "time" and options.time_required)):
            raise TableError(
                f"it has no header row, and its {role} column is not evident. "
                f"Give the column's number, from 1 to {width}, with --{role}-field"
            )
    return names


def _mostly(flags: list[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def _text_names(names: list[str], options: ReadOptions) -> list[str]:
    """Refuses a table that lacks a text or a time before any row is read."""
    if not named_fields(options) and platforms.recognise(tuple(names)):
        return [name for name in names if name in ("text", "full_text", "body")]
    try:
        return list(choose_fields(names, options).text)
    except RecordError as error:
        raise TableError(str(error)) from None


def _uneven(names: list[str], cells: list[str], delimiter: str | None) -> Any:
    """Spare cells belong to a text in the last column, whose delimiters were left unquoted."""
    width = len(names)
    if not any(cells[width:]):
        return dict(zip_longest(names, cells[:width]))
    if delimiter:
        return dict(
            zip(names, [*cells[: width - 1], delimiter.join(cells[width - 1 :])], strict=True)
        )
    reason = f"it has {len(cells)} cells, and the table has {width} columns"
    return RecordError(reason, " ".join(cells))
