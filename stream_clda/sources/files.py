"""Finds the files that a path, a folder or a glob names, and opens them."""

import logging
import os
import re
from functools import partial
from glob import glob
from pathlib import Path
from uuid import uuid4

from xxhash import xxh3_64_hexdigest

from stream_clda.errors import UserError
from stream_clda.sources.finite import FiniteSource
from stream_clda.sources.formats.detect import file_chunks
from stream_clda.sources.source import ReadOptions

log = logging.getLogger(__name__)

_STATE_MARK = "rocksdict-config.json"  # in a state folder's db/, and no input
_DATA_FILE = re.compile(
    r"(?!readme|licen[cs]e|~\$)(.*\.(jsonl?|ndjson|csv|tsv|txt|sse|parquet|xlsx|gz|zst|bz2|xz)"
    r"|(.*[-_])?tweets?(-part\d+)?\.js)",
    re.IGNORECASE,
)


def open_files(name: str, options: ReadOptions) -> list[FiniteSource]:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - leaves an unknown ~name alone
    try:
        matches = [str(path)] if path.exists() else glob(str(path), recursive=True)  # noqa: PTH207
        if not name or not matches:
            raise UserError(f"There is no file or folder {name!r}. Check the path.")
        return [_open(file, options) for match in sorted(matches) for file in _files(Path(match))]
    except OSError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}.") from None


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [] if path.name == _STATE_MARK else [path]
    if (path / "db" / _STATE_MARK).exists():
        return []
    found = [file for file in sorted(path.rglob("*")) if file.is_file()]
    states = {file.parent.parent for file in found if file.match(f"db/{_STATE_MARK}")}
    inside = [file.relative_to(path) for file in found if states.isdisjoint(file.parents)]
    visible = [file for file in inside if not any(part[0] in "._" for part in file.parts)]
    files = [path / file for file in visible if _DATA_FILE.fullmatch(file.name)]
    if not files:
        raise UserError(
            f"The folder {path} has no JSON, CSV, Parquet or xlsx file. Name the files."
        )
    if skipped := len(visible) - len(files):
        log.info("%s: skipping %d of its files, which are of other kinds", path, skipped)
    return files


def _open(path: Path, options: ReadOptions) -> FiniteSource:
    """The key covers the options too, so that a file is read afresh when they change."""
    status, regular = path.stat(), path.is_file()
    name, place = (os.fsencode(p).decode(errors="replace") for p in (path, path.resolve()))
    origin = f"{place}#{status.st_size} {status.st_mtime_ns}" if regular else uuid4().hex
    key = f"{origin}#{xxh3_64_hexdigest(repr(options).encode())}"
    chunks = partial(file_chunks, path, options)
    return FiniteSource(name, key, options, chunks, regular, origin=origin if regular else None)
