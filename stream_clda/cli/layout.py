"""Tables and JSON on standard output, where users' text can do nothing to a terminal."""

import json
import sys
from collections.abc import Iterable, Sequence

from msgspec import to_builtins
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from stream_clda.cli.terminal import harmless

_PIPE_WIDTH = 400
_FIGURES = {"ID", "Share", "Posts", "Topic", "Weight"}
_PROSE = {"Words", "Label", "Text", "Reason", "Evidence"}
_BARS = " ▁▂▃▄▅▆▇█"
# How much of an ISO time names a window of each unit.
_NAME_LENGTHS = {"y": 4, "mo": 7, "w": 10, "d": 10, "h": 16, "m": 16, "s": 19}


def one_line(text: str, length: int = 280) -> str:
    line = " ".join(harmless(text).split())
    return line if len(line) <= length else line[: length - 3] + "..."


def print_line(text: str = "") -> None:
    """Characters that the terminal's encoding lacks become question marks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(harmless(text).encode(encoding, "replace").decode(encoding))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = (
        Column(name, justify="right" if name in _FIGURES else "left", no_wrap=name not in _PROSE)
        for name in header
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(one_line(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, color_system=None)
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print_line(line.rstrip())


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
