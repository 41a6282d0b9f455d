"""Option values from stream-clda.toml and from STREAM_CLDA_* variables."""

import os
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from stream_clda.errors import UserError

FILE = Path("stream-clda.toml")
_VARIABLE_PREFIX = "STREAM_CLDA_"


def configured(options: Collection[str]) -> dict[str, Any]:
    """Values by option name, such as `local_topics`. A variable wins over the file."""
    values = _from_file()
    if unknown := sorted(values.keys() - options):
        raise UserError(f"{FILE} sets {unknown[0]!r}, which is no option. See --help for names.")
    variables = {name: os.environ.get(_VARIABLE_PREFIX + name.upper()) for name in options}
    return values | {name: value for name, value in variables.items() if value}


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
        name.lower().replace("-", "_"): ",".join(map(str, value))
        if isinstance(value, list)
        else str(value)
        for name, value in table.items()
    }
