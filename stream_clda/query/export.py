"""Writes the tables as files. The same model always gives the same bytes."""

from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import polars.selectors as cs

from stream_clda.errors import UserError
from stream_clda.query.tables import TABLES, frames
from stream_clda.query.view import View

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NUMBER = r"^-?[0-9]+(\.[0-9]+)?$"
_ROW_GROUP = 50_000


def export(view: View, folder: Path, file_format: str = "csv") -> list[Path]:
    """A failed export leaves the folder's earlier files as they were."""
    if file_format not in _WRITERS:
        raise UserError(f"{file_format!r} is not a format. Choose {', '.join(_WRITERS)}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".export-") as scratch:
            drafts = [Path(scratch, f"{name}.{file_format}") for name in TABLES]
            for draft in drafts:
                _WRITERS[file_format](view, draft.stem, draft)
            return [draft.replace(folder / draft.name) for draft in drafts]
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            "Name a folder that you can write to, with room for the tables."
        ) from error


def csv_chunks(view: View, name: str) -> Iterator[bytes]:
    """All text is quoted, as some spreadsheets also split at a semicolon or a tab."""
    for number, part in enumerate(_with_text_times(view, name)):
        safe = part.with_columns(map(_stay_text, part.select(cs.string()).columns))
        chunk = BytesIO()
        chunk.write(b"" if number else ",".join(part.columns).encode() + b"\n")
        safe.write_csv(chunk, include_header=False, quote_style="non_numeric")
        yield chunk.getvalue()


def _stay_text(name: str) -> pl.Expr:
    """An apostrophe keeps a spreadsheet from reading a cell as a formula."""
    cell = pl.col(name)
    risky = cell.str.contains(_FORMULA)
    if name in ("id", "group"):
        risky &= ~cell.str.contains(_NUMBER)
    return pl.when(risky).then("'" + cell).otherwise(cell).alias(name)


def _with_text_times(view: View, name: str) -> Iterator[pl.DataFrame]:
    """As `times.to_iso` writes them. Before standard time, an offset has seconds."""
    text = cs.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%.6f%::z").str.strip_suffix(":00")
    short = text.str.replace(".000000", "", literal=True).str.replace(r"\+00:00$", "Z")
    return (part.with_columns(short) for part in frames(view, name))


def _write_csv(view: View, name: str, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(csv_chunks(view, name))


def _write_jsonl(view: View, name: str, path: Path) -> None:
    with path.open("wb") as file:
        for part in _with_text_times(view, name):
            part.write_ndjson(chunk := BytesIO())
            file.write(chunk.getbuffer())


def _write_parquet(view: View, name: str, path: Path) -> None:
    """polars cannot append to a Parquet file, so the parts wait on disk."""
    with TemporaryDirectory(dir=path.parent) as scratch:
        parts = []
        for number, part in enumerate(_with_text_times(view, name)):
            parts.append(Path(scratch, str(number)))
            part.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False).sink_parquet(path, row_group_size=_ROW_GROUP)


_WRITERS: dict[str, Callable[[View, str, Path], None]] = {
    "csv": _write_csv,
    "parquet": _write_parquet,
    "jsonl": _write_jsonl,
}
