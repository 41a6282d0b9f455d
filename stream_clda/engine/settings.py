"""From the model settings that a user asked for to those that a state runs with."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from msgspec import ValidationError, convert, structs

from stream_clda.engine.windows import NO_WINDOW
from stream_clda.errors import UserError
from stream_clda.times import UNITS, parse_duration, split_duration
from topics_schema.settings import ModelSettings

# Settings by name, holding only what the user gave. A count may be "auto".
Requested = Mapping[str, Any]

_PAPER = {"local_topics": 50, "global_topics": 20, "iterations": 1000}
_RANGES = {
    "local_topics": (1, 1000),
    "global_topics": (1, 5000),
    "iterations": (1, 100_000),
    "shards": (1, 1024),
    "seed": (0, 2**32 - 1),
}
_CHOICES = {"preset": ("default", "paper"), "kmeans_start": ("samples", "lda")}
_LONGEST_WINDOW = 100 * UNITS["y"]


def resolve(requested: Requested, base: ModelSettings | None = None) -> ModelSettings:
    """Lay the preset over `base`, and the user's own values over that."""
    values = structs.asdict(base or ModelSettings())
    if requested.get("preset") == "paper" and values["preset"] != "paper":
        values |= _PAPER
    for name, value in requested.items():
        if name not in values:
            raise UserError(f"{name!r} is not a model setting. They are: {', '.join(values)}.")
        values[name] = _count(name, value) if name in _RANGES else value
    for name, choices in _CHOICES.items():
        if values[name] not in choices:
            raise UserError(
                f"{_option(name)} cannot be {values[name]!r}. Give {' or '.join(choices)}."
            )
    try:
        settings = convert(values, ModelSettings)
    except ValidationError as error:
        raise UserError(f"A model setting is wrong: {error}.") from None
    _check_timezone(settings.timezone)
    if settings.kmeans_start == "lda" and settings.global_topics is None:
        raise UserError("--kmeans-start lda needs a fixed number of topics. Add --global-topics K.")
    return structs.replace(
        settings,
        window=_window(settings.window),
        segment_by=settings.segment_by or None,
        stop_words=tuple(sorted(set(settings.stop_words))),
    )


def confirm(requested: Requested, saved: ModelSettings) -> ModelSettings:
    """Refuse a value that differs from the one that the state was made with."""
    wanted = resolve(requested, saved)
    for name in (*requested, *saved.__struct_fields__):
        old, new = getattr(saved, name), getattr(wanted, name)
        if old != new:
            raise UserError(
                f"This state was made with {_spelled(name, old)}, which cannot change to "
                f"{_spelled(name, new)}. Leave the option out, or model the stored posts again "
                f"with `stream-clda replay --into NEW_DIR {_spelled(name, new)}`."
            )
    return saved


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _spelled(name: str, value: object) -> str:
    if isinstance(value, tuple):
        value = ",".join(value)
    if value is None or value == "":
        value = "auto" if name in _RANGES else "''"
    return f"{_option(name)} {value}"


def _count(name: str, value: object) -> int | None:
    low, high = _RANGES[name]
    automatic = getattr(ModelSettings(), name) is None
    if automatic and (value is None or str(value).lower() == "auto"):
        return None
    if str(value).isdecimal() and low <= int(str(value)[:20]) <= high:
        return int(str(value))
    raise UserError(
        f"{_option(name)} cannot be {value!r}. Give a whole number from {low} to {high:,}"
        + (", or auto." if automatic else ".")
    )


def _window(size: str) -> str:
    """One spelling for each size, so that 60m does not conflict with 1h."""
    if size.lower() == NO_WINDOW:
        return NO_WINDOW
    if not 0 < parse_duration(size) <= _LONGEST_WINDOW:
        raise UserError(f"--window cannot be {size!r}. Give a size from 1s to 100y, or none.")
    count, unit = split_duration(size)
    length = count * UNITS[unit]
    if unit in ("mo", "y"):
        return f"{count // 12}y" if unit == "mo" and count % 12 == 0 else f"{count}{unit}"
    return next(f"{length // UNITS[u]}{u}" for u in "wdhms" if length % UNITS[u] == 0)


def _check_timezone(name: str) -> None:
    if name != "UTC" and name not in _timezones():
        raise UserError(
            f"{name!r} is not a time zone. Give a name such as UTC or America/New_York."
        )


@cache
def _timezones() -> set[str]:
    """Only those that name the same zone on every machine, and to every library."""
    return available_timezones() - {"localtime", "Factory"}
