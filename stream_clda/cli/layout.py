"""Tables and JSON on standard output, where users' text can do nothing to a terminal."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from msgspec import to_builtins
from rich.cells import cell_len

from stream_clda.cli.terminal import harmless

_GAP = "  "
_UNWRAPPED = 20  # a column is never narrowed below this
_FIGURES = {"ID", "Share", "Posts", "Topic", "Weight"}
_BARS = " ▁▂▃▄▅▆▇█"
# How much of an ISO time names a window of each unit.
_NAME_LENGTHS = {"y": 4, "mo": 7, "w": 10, "d": 10, "h": 16, "m": 16, "s": 19}


def one_line(text: str, length: int = 280) -> str:
    line = " ".join(harmless(text).split())
    return line if len(line) <= length else line[: length - 3] + "..."


def print_line(text: str = "") -> None:
    print(harmless(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """On a terminal, the widest columns wrap to fit. rich's tables are too slow for this."""
    cells = [list(header), *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    if sys.stdout.isatty():
        _narrow(widths, shutil.get_terminal_size().columns)
    for row in cells:
        for parts in zip_longest(*map(_wrapped, row, widths, strict=True), fillvalue=""):
            print_line(_GAP.join(map(_padded, parts, widths, header, strict=True)).rstrip())


def _narrow(widths: list[int], room: int) -> None:
    while sum(widths) + len(_GAP) * (len(widths) - 1) > room and max(widths) > _UNWRAPPED:
        widths[widths.index(max(widths))] -= 1


def _wrapped(cell: str, width: int) -> list[str]:
    """A character may be two columns wide."""
    length, count = cell_len(cell), width
    lines = [cell]
    while length > width and count:
        lines = textwrap.wrap(cell, count)
        length, count = max(map(cell_len, lines)), count - 1
    return lines


def _padded(cell: str, width: int, name: str) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if name in _FIGURES else cell + padding


def print_json(value: object) -> None:
    """JSON is printed in ASCII, so that it holds no control character and suits any locale."""
    print(json.dumps(to_builtins(value), indent=2))


def print_json_list(batches: Iterable[Sequence[object]]) -> None:
    """One list, with an item a line, written as its batches come."""
    opening = "["
    for batch in filter(None, batches):
        print(
            opening, ",\n".join(map(json.dumps, to_builtins(batch))), sep="\n", end="", flush=True
        )
        opening = ","
    print("[]" if opening == "[" else "\n]")


def window_name(start: str | None, size: str) -> str:
    """A window's start, to the precision of the windows' size: 2020-06 for a month."""
    if start is None:
        return "-"
    return start[: _NAME_LENGTHS[size.lstrip("0123456789")]].replace("T", " ")


def percent(share: float) -> str:
    return f"{share:.1%}"


def words_line(words: Sequence[str], count: int = 8) -> str:
    return ", ".join(word.replace("_", " ") for word in words[:count])


def sparkline(values: Sequence[float | None], width: int = 60) -> str:
    """Where there are too many values, each bar shows the highest of a run."""
    run = max(1, -(-len(values) // width))
    peaks = [max(v or 0 for v in values[at : at + run]) for at in range(0, len(values), run)]
    highest = max(peaks, default=0) or 1
    return "".join(_BARS[max(1, round(8 * peak / highest))] if peak else " " for peak in peaks)
