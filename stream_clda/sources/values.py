"""JSON values: parsing them, finding one by its path, and making any value safe to store."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from datetime import date, time
from numbers import Integral, Real
from typing import Any

import msgspec

from stream_clda.sources.records import (
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    TOO_DEEP,
    TOO_LARGE,
    Record,
    RecordError,
)

_HALF_PAIR = re.compile("[\ud800-\udfff]")
_decode = msgspec.json.Decoder().decode
# Takes what Python programs write beyond the standard: NaN, half an emoji, raw control codes.
LENIENT_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def parse_json(raw: bytes) -> Any:
    if len(raw) > MAX_RECORD_BYTES:
        raise RecordError(TOO_LARGE)
    try:
        try:
            value = _decode(raw)
        except ValueError:
            value = _parse_leniently(raw)
    except RecursionError:
        raise RecordError(TOO_DEEP) from None
    if len(raw) > 2 * MAX_DEPTH:
        check_depth(value, raw)
    return value


def parse_many(records: Sequence[Any]) -> Sequence[Any]:
    """All parsed in one go if all are sound JSON, and otherwise left for `parse_json`."""
    if set(map(type, records)) != {bytes} or max(map(len, records)) > MAX_RECORD_BYTES:
        return records
    try:
        values = list(map(_decode, records))
        for value, raw in zip(values, records, strict=True):
            if len(raw) > 2 * MAX_DEPTH:
                check_depth(value, raw)
    except ValueError, RecursionError:
        return records
    return values


def _parse_leniently(raw: bytes) -> Any:
    """A line that was copied out of an array may keep its comma."""
    try:
        return LENIENT_JSON.decode(raw.decode("utf-8-sig").rstrip().removesuffix(","))
    except UnicodeDecodeError:
        raise RecordError("it is not UTF-8; name the file's encoding with --encoding") from None
    except ValueError as error:
        raise RecordError(json_problem(error)) from None


def json_problem(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return "it holds a number with too many digits"


def check_depth(value: Any, raw: bytes) -> None:
    is_flat = raw.find(b"{", 1) < 0 and raw.find(b"[") < 0
    if is_flat or raw.count(b"{") + raw.count(b"[") <= MAX_DEPTH:
        return
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [item for item in level if isinstance(item, (dict, list))]
        if not level:
            return
        level = [child for item in level for child in _children(item)]
    raise RecordError(TOO_DEEP)


def _children(item: Record | list[Any]) -> Any:
    return item.values() if isinstance(item, dict) else item


def locate(record: Record, path: str) -> tuple[Record, str] | None:
    """The object and key that a name or a dotted path stands for, in any letter case."""
    if path in record:
        return record, path
    wanted = path.casefold()
    for key, value in record.items():
        name = key.casefold()
        if name == wanted:
            return record, key
        inside = wanted.startswith(name + ".") and isinstance(value, dict)
        if inside and (found := locate(value, wanted[len(name) + 1 :])):
            return found
    return None


def lift_paths(record: Record, paths: Sequence[str]) -> None:
    """Move nested values to the top, under their paths."""
    for path in paths:
        if (found := locate(record, path)) and found[0] is not record:
            record[path] = found[0].pop(found[1])


def as_text(value: Any) -> str | None:
    """An id or a name as text. Whole numbers keep every digit."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value) if type(value) in (int, float) else None


def storable(value: Any, depth: int = 0) -> Any:
    """The nearest value that JSON and MessagePack both hold unchanged."""
    if isinstance(value, str):
        if type(value) is str and (value.isascii() or not _HALF_PAIR.search(value)):
            return value
        # Through UTF-16, the halves of a pair join up and a lone half is replaced.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, (int, Integral)):
        return int(value) if -(2**63) <= int(value) < 2**64 else str(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else None
    if depth > MAX_DEPTH:
        raise RecordError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {storable(str(key)): storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [storable(item, depth + 1) for item in value]
    return _storable_object(value, depth)


def _storable_object(value: Any, depth: int) -> Any:
    if isinstance(value, (date, time)):
        return value.isoformat() if value == value else None  # pandas' NaT differs from itself
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return storable(value.tolist(), depth + 1)
    return storable(str(value))
