"""JSON that is not one record a line: arrays, indented objects and X's archives."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from stream_clda.sources.records import (
    CONTENTS,
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    TOO_DEEP,
    TOO_LARGE,
    RecordError,
)
from stream_clda.sources.values import LENIENT_JSON, check_depth, json_problem

ASSIGNMENT = r"window\.[\w.]+\s*=\s*"

_OPENING = re.compile(rf"\s*(?:{ASSIGNMENT})?(?:\[|(?=\{{))")
# Between the values of one array, or of several arrays in a row.
_BETWEEN = re.compile(r"[\s,;]*(?:\][\s,;]*\[?[\s,;]*)*")
_INSIDE = re.compile(r"[\s,:]*")
_KEY = re.compile(r'\s*[{,]\s*"((?:[^"\\]|\\.)*+)"\s*:\s*')
_OBJECTS = re.compile(r"\[\s*(?=\{)")


class _Text:
    """A window on a long text, which knows the line that it is at."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = codecs.iterdecode(blocks, "utf-8", "replace")
        self.text, self.at, self.line = "", 0, 1

    def extend(self) -> bool:
        block = next(self._blocks, "")
        if block:
            start = max(0, self.at - 100)  # enough to see the indentation
            self.text, self.at = self.text[start:] + block, self.at - start
        return bool(block)

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Pass over a pattern, and say whether anything follows."""
        while True:
            if match := pattern.match(self.text, self.at):
                self.advance(match.end())
            if self.at < len(self.text):
                return True
            if not self.extend():
                return False


def document_records(blocks: Iterator[bytes]) -> Iterator[tuple[int, Any, int]]:
    """Each value with its line and size, holding only about one value in memory."""
    window = _Text(blocks)
    window.skip(_OPENING)
    while window.skip(_BETWEEN):
        value, end = _next_value(window)
        too_large = isinstance(value, RecordError) and str(value) == TOO_LARGE
        if too_large and (start := wrapped_list(window.text, window.at)):
            yield from _wrapped_records(window, start)
        else:
            yield _pass_over(window, value, end)


def wrapped_list(text: str, at: int = 0) -> int | None:
    """Where the posts start in a wrapper, of which `text` may hold only the beginning."""
    members: dict[str, int | None] = {}
    with suppress(ValueError, RecursionError):
        while key := _KEY.match(text, at):
            objects = _OBJECTS.match(text, key.end())
            members[key[1]] = objects.end() if objects else None
            at = LENIENT_JSON.raw_decode(text, key.end())[1]
    return next(filter(None, map(members.get, members if len(members) == 1 else CONTENTS)), None)


def _wrapped_records(window: _Text, start: int) -> Iterator[tuple[int, Any, int]]:
    """The items of a wrapper's list. Its later members are no posts, unless they are broken."""
    window.advance(start)
    for closing in "]}":
        while window.skip(_INSIDE) and window.text[window.at] != closing:
            line, value, size = _pass_over(window, *_next_value(window))
            if closing == "]" or isinstance(value, RecordError):
                yield line, value, size
        if window.at == len(window.text):
            raise RecordError("the file is cut off")
        window.advance(window.at + 1)


def _pass_over(window: _Text, value: Any, end: int | None) -> tuple[int, Any, int]:
    end = end or _end_of_broken(window, value)
    record = window.line, value, end - window.at
    window.advance(end)
    return record


def _next_value(window: _Text) -> tuple[Any, int | None]:
    """A value and its end, or why it cannot be read."""
    try:
        return _parse_value(window)
    except RecordError as error:
        return error, None


def _parse_value(window: _Text) -> tuple[Any, int]:
    while True:
        try:
            value, end = LENIENT_JSON.raw_decode(window.text, window.at)
        except RecursionError:
            raise RecordError(TOO_DEEP) from None
        except ValueError as error:
            full = len(window.text) - window.at > MAX_RECORD_BYTES
            if not full and window.extend():
                continue
            reason = TOO_LARGE if full and _ran_out(error) else json_problem(error)
            raise RecordError(reason, window.text[window.at : window.at + 200]) from None
        if end - window.at > MAX_RECORD_BYTES:
            return RecordError(TOO_LARGE), end
        if end - window.at > 2 * MAX_DEPTH:
            check_depth(value, window.text[window.at : end].encode())
        return value, end


def _ran_out(error: Any) -> bool:
    return (
        "Unterminated" in str(error)
        or len(getattr(error, "doc", "")) - getattr(error, "pos", -99) < 20
    )


def _end_of_broken(window: _Text, error: RecordError) -> int:
    """The next object that is indented alike. Without one, the rest cannot be trusted."""
    margin = re.search(r"\n[ \t]*\Z", window.text[max(0, window.at - 100) : window.at])
    while margin:
        if (found := window.text.find(margin[0] + "{", window.at)) >= 0:
            return found
        if len(window.text) - window.at > 2 * MAX_RECORD_BYTES:
            break
        if not window.extend():
            return len(window.text)
    raise RecordError(f"at line {window.line}, {error}", error.excerpt)
