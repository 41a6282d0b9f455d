"""From the inputs that a user names to sources."""

from collections.abc import Sequence
from glob import glob
from pathlib import Path

from stream_clda.errors import UserError
from stream_clda.sources.files import FileSource
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.sources.stdin import StandardInput


def open_inputs(inputs: Sequence[str], options: ReadOptions) -> list[Source]:
    """Sources for files, folders, globs, `-`, `bluesky` and `mastodon:HOST`. None is read yet."""
    sources = [source for name in inputs for source in _open(name, options)]
    return list({source.key: source for source in sources}.values())


def _open(name: str, options: ReadOptions) -> list[Source]:
    if name == "-":
        return [StandardInput(options)]
    return [FileSource(path, options) for path in _find_files(name)]


def _find_files(name: str) -> list[Path]:
    path = Path(name).expanduser()
    matches = [path] if path.exists() else sorted(map(Path, glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        raise UserError(f"There is no file or folder {name}. Check the path.")
    return [
        file
        for match in matches
        for file in (sorted(match.rglob("*.*")) if match.is_dir() else [match])
    ]
