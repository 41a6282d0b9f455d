"""Progress and warnings, on standard error."""

import logging
import re
import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stream_clda.store.records import Counts

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ERASE_LINE = "\r\x1b[K"
_REDRAW = 0.1  # seconds
_LOG_LINE = 2.0, 60.0  # seconds between lines of progress in a log: at first, and at most


def harmless(text: str) -> str:
    """Text that can do nothing to a terminal."""
    return _CONTROLS.sub(" ", text)


def say(message: str) -> None:
    erase = _ERASE_LINE if sys.stderr.isatty() else ""
    print(erase + harmless(message), file=sys.stderr, flush=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + self.format(record))


def log_to_terminal() -> None:
    logging.basicConfig(handlers=[_Handler()], format="%(message)s")
    logging.getLogger("stream_clda").setLevel(logging.INFO)


class ProgressLine:
    """One line that is redrawn on a terminal, and ever rarer lines in a log."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._due = self._started + (_REDRAW if self._on_terminal else _LOG_LINE[0])
        self._shown = ""

    def __call__(self, counts: Counts) -> None:
        moment = time.monotonic()
        if moment < self._due or (line := describe(counts)) == self._shown:
            return
        self._shown = line
        if self._on_terminal:
            self._due = moment + _REDRAW
            print(_ERASE_LINE + line, end="\r", file=sys.stderr, flush=True)
        else:
            self._due = moment + min(max((moment - self._started) / 4, _LOG_LINE[0]), _LOG_LINE[1])
            say(line)

    def finish(self, counts: Counts) -> None:
        say(f"{describe(counts)} ({time.monotonic() - self._started:.1f} s)")


def describe(counts: Counts) -> str:
    names = counts.__struct_fields__[1:]
    parts = [f"{count:,} {name}" for name in names if (count := getattr(counts, name))]
    return f"{counts.received:,} received" + (": " + ", ".join(parts) if parts else "")
