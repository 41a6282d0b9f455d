"""Data in memory as a source: frames, dicts or plain strings."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any
from uuid import uuid4

from stream_clda.errors import UserError
from stream_clda.sources.finite import FiniteSource
from stream_clda.sources.records import Chunk, RecordError, chunked
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.sources.values import storable

_SIMPLE = frozenset({str, int, bool, type(None)})


def open_table(data: Any, options: ReadOptions) -> Source:
    """A polars or pandas frame, or an iterable of dicts or strings. It is left unchanged."""
    is_frame = hasattr(data, "lazy") or hasattr(data, "itertuples")
    if isinstance(data, (str, bytes, Mapping)) or not (is_frame or isinstance(data, Iterable)):
        raise UserError(
            f"Posts cannot be read from a {type(data).__name__}. "
            "Pass a polars or pandas frame, or a list of dicts."
        )
    rereadable = is_frame or isinstance(data, Collection)
    return FiniteSource(
        "the table", f"table#{uuid4()}", options, partial(_chunks, data), rereadable
    )


def _chunks(data: Any) -> Iterator[Chunk]:
    if hasattr(data, "itertuples"):
        return chunked(_numbered(_pandas_rows(data)), "row")
    if hasattr(data, "lazy"):
        from stream_clda.sources.formats.frames import SLICE_ROWS, frame_records

        return chunked(frame_records(data.lazy().collect_batches(chunk_size=SLICE_ROWS)), "row")
    return chunked(_numbered(data), "item")


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if frame.index.name is None and frame.index.dtype.kind == "M":
        frame = frame.rename_axis("time")
    if any(frame.index.names) and frame.columns.intersection(frame.index.names).empty:
        frame = frame.reset_index()
    names = list(frame.columns)
    for first in range(0, len(frame), 10_000):
        part = frame.iloc[first : first + 10_000]
        for row in part.astype(object).where(part.notna(), None).to_numpy().tolist():
            yield dict(zip(names, row, strict=True))


def _is_simple(item: Any) -> bool:
    """The decoder itself mends the odd strings and integers."""
    return (
        type(item) is dict
        and _SIMPLE.issuperset(map(type, item.values()))
        and set(map(type, item)) == {str}
    )


def _numbered(items: Iterable[Any]) -> Iterator[tuple[int, Any, int]]:
    for number, item in enumerate(items, 1):
        try:
            record = dict(item) if _is_simple(item) else storable(item)
        except RecordError as error:
            record = error
        values = record.values() if isinstance(record, dict) else [record]
        yield number, record, sum([len(value) for value in values if type(value) is str])
