"""Option values from stream-clda.toml and from STREAM_CLDA_* variables."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stream_clda.errors import UserError

FILE = Path("stream-clda.toml")
_VARIABLE_PREFIX = "STREAM_CLDA_"
# These mean another thing from command to command, or from one call to the next.
_ONE_OFF = {"all", "out", "text", "topic"}
# Simulated and repeated events are no news.
_UNANNOUNCED = ("demo", "replay")


def configured(commands: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """From each command's parameters by option, their values. A variable wins over the file."""
    values = _values({_name(option) for options in commands.values() for option in options})
    return {
        command: {
            parameter: values[name]
            for option, parameter in options.items()
            if (name := _name(option)) in values
            and not (name == "webhook" and command in _UNANNOUNCED)
        }
        for command, options in commands.items()
    }


def _values(names: set[str]) -> dict[str, Any]:
    values = _from_file()
    if unknown := sorted(values.keys() - names):
        raise UserError(f"{FILE} sets {unknown[0]!r}, which is no option. See --help for names.")
    if one_off := sorted(values.keys() & _ONE_OFF):
        raise UserError(f"{FILE} cannot set {one_off[0]!r}. Give --{one_off[0]} to the command.")
    variables = {name: os.environ.get(_VARIABLE_PREFIX + name.upper()) for name in names - _ONE_OFF}
    return values | {name: value for name, value in variables.items() if value}


def _name(option: str) -> str:
    return option.removeprefix("--").lower().replace("-", "_")


def _from_file() -> dict[str, Any]:
    if not FILE.exists():
        return {}
    try:
        table = tomllib.loads(FILE.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(
            f'{FILE} is not TOML in UTF-8: {error}. Write like window = "1d".'
        ) from None
    return {
        _name(name): ",".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in table.items()
    }
