"""Parquet files and polars frames."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from stream_clda.sources.records import MAX_RECORD_BYTES, TOO_LARGE, RecordError, TableError
from stream_clda.sources.values import storable

SLICE_ROWS = 10_000


def parquet_records(path: Path) -> Iterator[tuple[int, Any, int]]:
    try:
        table = pl.scan_parquet(path.resolve(), glob=False)
        yield from frame_records(table.collect_batches(chunk_size=SLICE_ROWS))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TableError(f"it is not a readable Parquet file ({error})") from None


def frame_records(slices: Iterable[pl.DataFrame]) -> Iterator[tuple[int, Any, int]]:
    number = 0
    for part in map(_simplified, slices):
        odd = part.select(~(cs.string() | cs.float() | cs.integer() | cs.boolean())).columns
        lengths = [column.str.len_bytes() for column in part.select(cs.string())]
        sizes = part.select(pl.sum_horizontal(pl.repeat(16 * part.width, pl.len()), *lengths))
        for record, size in zip(part.to_dicts(), sizes.to_series().to_list(), strict=True):
            number += 1
            for name in odd:
                record[name] = storable(record[name])
            yield number, record if size <= MAX_RECORD_BYTES else RecordError(TOO_LARGE), size


def _simplified(frame: pl.DataFrame) -> pl.DataFrame:
    floats = cs.float().as_expr()
    return frame.with_columns(
        (cs.datetime() | cs.date() | cs.time()).dt.to_string("iso"),
        (cs.categorical() | cs.enum() | cs.decimal()).cast(pl.String),
        pl.when(floats.is_finite()).then(floats),
    )
