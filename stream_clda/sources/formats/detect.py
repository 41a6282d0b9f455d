"""Tells a file's format from its content, and reads it."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from stream_clda.sources.formats.documents import ASSIGNMENT, document_records, wrapped_list
from stream_clda.sources.formats.events import event_records
from stream_clda.sources.formats.lines import line_chunks, split_lines
from stream_clda.sources.formats.streams import BLOCK_BYTES, text_blocks
from stream_clda.sources.records import Chunk, TableError, chunked
from stream_clda.sources.source import ReadOptions

_ARRAY = re.compile(rf"""\s*(?:{ASSIGNMENT})?\[\s*(?:[{{\]"]|null)""".encode())
_INDENTED = re.compile(rb'\s*\{(?:[ \t]*|[^\n]*[,\[{][ \t]*)\n\s*(?:"|[ \t]\{)')
_EVENTS = re.compile(rb"\s*(?::[^\n]*\n\s*){0,99}(?:event:|data:|:thump)")
_OBJECT_LINE = re.compile(rb'^[ \t]*\{\s*"', re.MULTILINE)


def file_chunks(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    with path.open("rb") as file:
        magic = file.peek(4)[:4]
        if magic == b"PAR1":
            from stream_clda.sources.formats.frames import parquet_records

            yield from chunked(parquet_records(path), "row")
        elif magic == b"PK\x03\x04":
            from stream_clda.sources.formats.sheets import workbook_chunks

            yield from workbook_chunks(path, options)
        else:
            suffixes = path.name.lower().split(".")[1:]
            yield from _text_chunks(text_blocks(file, options.encoding), options, suffixes)


def _text_chunks(
    blocks: Iterator[bytes], options: ReadOptions, suffixes: list[str]
) -> Iterator[Chunk]:
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    is_table = not {"csv", "tsv"}.isdisjoint(suffixes)
    if _ARRAY.match(head) or _INDENTED.match(head) or _is_long_wrapper(head):
        return chunked(document_records(blocks))
    if _EVENTS.match(head):
        return chunked(event_records(chain.from_iterable(split_lines(blocks))))
    if not {"json", "jsonl", "ndjson"}.isdisjoint(suffixes) or _has_objects(head, is_table):
        return line_chunks(blocks)
    if head.count(b"\0", 0, 4096) > 4:
        raise TableError("it is not text, Parquet or xlsx. Save the posts as CSV or JSON Lines")
    from stream_clda.sources.formats.delimited import delimited_records

    return chunked(delimited_records(head, blocks, options, is_table))


def _is_long_wrapper(head: bytes) -> bool:
    is_one_line = len(head) > BLOCK_BYTES // 4 and b"\n" not in head.lstrip()
    return is_one_line and wrapped_list(head.decode(errors="replace")) is not None


def _has_objects(head: bytes, is_table: bool) -> bool:
    """A first line that is broken or cut off does not hide the format."""
    lines = head[: 2**16].lstrip().split(b"\n")[: 1 if is_table else 3]
    return any(map(_OBJECT_LINE.match, lines))
