"""Standard input as a live source."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from stream_clda.errors import UserError
from stream_clda.sources.decoder import Decoder
from stream_clda.sources.formats.lines import line_chunks
from stream_clda.sources.formats.streams import BLOCK_BYTES, utf8_blocks
from stream_clda.sources.records import MAX_RECORD_BYTES, RecordError
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch

log = logging.getLogger(__name__)

_OBJECT = re.compile(rb'\[?\s*\{\s*"')


@dataclass(frozen=True)
class StandardInput:
    """JSON Lines, or plain lines of text where no time is needed. It has no position."""

    options: ReadOptions
    name: str = "standard input"
    key: str = "-"
    live: bool = True

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        decoder, warned = Decoder(self.name, self.options), not self.options.group_field
        # os.read takes no lock, so a thread that waits in it cannot hold up the program's exit.
        reads = iter(partial(os.read, sys.stdin.fileno(), BLOCK_BYTES), b"")
        try:
            chunks = line_chunks(utf8_blocks(reads, self.options.encoding, detect=False))
            for number, chunk in enumerate(chunks):
                records = chunk.records
                if not self.options.time_required:
                    records = list(map(_text_or_json, records))
                elif not (number or any(map(_OBJECT.match, records))):
                    log.warning("- reads JSON Lines. For any other format, give the file's name.")
                batch = decoder.decode(records, chunk.place)
                if batch.posts and not (warned or decoder.saw_group):
                    log.warning("No post so far has the field %r.", self.options.group_field)
                    warned = True
                yield batch
        except RecordError as error:
            raise UserError(f"A line of {self.name} cannot be read: {error}.") from None


def _text_or_json(line: bytes) -> bytes | str:
    is_json = line.lstrip().startswith(b"{") or len(line) > MAX_RECORD_BYTES
    return line if is_json else line.decode(errors="replace").strip()
