"""Standard input as a live source."""

import os
import sys
from collections.abc import Iterator
from functools import partial

from stream_clda.sources.decoder import Decoder
from stream_clda.sources.formats.lines import line_chunks
from stream_clda.sources.records import BATCH_BYTES
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch


class StandardInput:
    name = "standard input"
    key = "-"
    live = True

    def __init__(self, options: ReadOptions) -> None:
        self._options = options

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        decoder = Decoder(self.name, self._options)
        for chunk in line_chunks(iter(partial(os.read, sys.stdin.fileno(), BATCH_BYTES), b"")):
            yield decoder.decode(chunk.records, chunk.place)
