"""From the inputs that a user names to sources."""

from collections.abc import Sequence

from stream_clda.errors import UserError
from stream_clda.sources.files import open_files
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.sources.stdin import StandardInput


def open_inputs(inputs: Sequence[str], options: ReadOptions) -> list[Source]:
    """Sources for files, folders, globs, `-`, `bluesky` and `mastodon:HOST`. None is read yet."""
    _check_encoding(options.encoding or "utf-8")
    sources = [source for name in inputs for source in _open(name, options)]
    return list({source.key: source for source in sources}.values())


def _open(name: str, options: ReadOptions) -> Sequence[Source]:
    if name == "-":
        return [StandardInput(options)]
    return open_files(name, options)


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise UserError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
