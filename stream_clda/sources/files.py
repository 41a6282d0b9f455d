"""A file as a source."""

import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from stream_clda.sources.decoder import Decoder
from stream_clda.sources.formats.lines import line_chunks
from stream_clda.sources.records import BATCH_BYTES, Chunk
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch


class FileSource:
    live = False

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.name = str(path)
        status = path.stat()
        content = f"{status.st_size} {status.st_mtime_ns} {options}"
        self.key = f"{path.resolve()}#{xxh3_64_hexdigest(content.encode())}"
        self._path, self._options = path, options

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        decoder = Decoder(self.name, self._options, self._chunks)
        for number, chunk in enumerate(self._chunks(), 1):
            batch = decoder.decode(chunk.records, chunk.place)
            batch.position = str(number)
            if number > int(position or 0):
                yield batch

    def _chunks(self) -> Iterator[Chunk]:
        with gzip.open(self._path) if self._path.suffix == ".gz" else self._path.open("rb") as file:
            yield from line_chunks(iter(partial(file.read, BATCH_BYTES), b""))
