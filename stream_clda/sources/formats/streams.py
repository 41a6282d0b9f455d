"""From a file's bytes to blocks of UTF-8, whatever its compression and encoding."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from compression import bz2, lzma, zstd
from itertools import chain
from typing import Any

from isal import igzip
from isal.igzip_lib import IsalError

from stream_clda.sources.records import RecordError, TableError

BLOCK_BYTES = 2**20
_STEP = 2**16  # a cut-off archive loses at most this much of what precedes the cut
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, zstd.ZstdError, IsalError, lzma.LZMAError)
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # Reddit's dumps
_NON_ASCII = bytes(range(128, 256))
_SIGNS = bytes(range(128, 160))  # Windows' quotes and dashes, which tell no language
_EVIDENCE = 5  # accents, below which statistics are no better than the commonest encoding
_FOREIGN_WORD = re.compile(rb"[\xa1-\xff]{3}|(?:[\x81-\x8f][\x40-\xfc]){2}")


def text_blocks(file: io.BufferedReader, encoding: str | None) -> Iterator[bytes]:
    """A file's text as UTF-8, with "\\n" at the ends of lines."""
    blocks = _byte_blocks(_decompressed(file))
    return _unix_lines(utf8_blocks(blocks, encoding, detect=not encoding))


def _decompressed(file: io.BufferedReader) -> Any:
    magic = file.peek(10)
    if magic.startswith(b"\x1f\x8b"):
        return igzip.open(file)  # type: ignore[no-untyped-call]
    if magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        return zstd.open(file, options=_LONG_WINDOW)
    if magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
        return bz2.open(file)
    return lzma.open(file) if magic.startswith(b"\xfd7zXZ") else file


def _byte_blocks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    """Large blocks. What comes before any damage is given before the error."""
    block = bytearray()
    try:
        while piece := stream.read1(_STEP):
            block += piece
            if len(block) >= BLOCK_BYTES:
                yield bytes(block)
                block.clear()
    except _DAMAGE as error:
        yield bytes(block)
        raise RecordError(f"the file is cut off or damaged ({error})") from None
    yield bytes(block)


def utf8_blocks(blocks: Iterator[bytes], encoding: str | None, detect: bool) -> Iterator[bytes]:
    """UTF-16 and UTF-32 show in the first bytes. `detect` also looks for older encodings."""
    head = next(blocks, b"")
    encoding = codecs.lookup(encoding or json.detect_encoding(head)).name
    if encoding.startswith("utf-8"):
        blocks = chain([head.removeprefix(codecs.BOM_UTF8)], blocks)
        return _from_legacy(blocks) if detect else blocks
    return _recoded(chain([head], blocks), encoding)


def _recoded(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(blocks, encoding, "replace"):
            yield text.encode()
    except UnicodeError as error:
        raise TableError(f"it is not {encoding} ({error}). Leave out --encoding") from None


def _unix_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    split_pair = False
    for block in blocks:
        whole = block.removeprefix(b"\n") if split_pair else block
        split_pair = block.endswith(b"\r")
        yield whole.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in whole else whole


def _from_legacy(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A file's first accent can come late, so blocks are checked until one proves to be UTF-8."""
    decoder = None
    for block in blocks:
        if block.isascii() and not decoder:
            yield block
            continue
        if not (decoder or block[-1:].isascii()):  # it may end inside the first character
            block += next(blocks, b"")
        if _is_utf8(block):
            yield from chain([block], blocks)
        else:
            decoder = decoder or codecs.getincrementaldecoder(_detect_encoding(block))("replace")
            yield decoder.decode(block).encode()


def _is_utf8(block: bytes) -> bool:
    """A few stray bytes are damage. chardet would name another encoding, and spoil every post."""
    sound = block.decode(errors="ignore").encode()
    return len(sound) - len(sound.translate(None, _NON_ASCII)) > 2 * (len(block) - len(sound))


def _detect_encoding(block: bytes) -> str:
    sample = b"\n".join(line for line in block.splitlines() if not line.isascii())
    accents = len(sample.translate(None, bytes(range(128)) + _SIGNS))
    if accents < _EVIDENCE and not _FOREIGN_WORD.search(sample):
        return "cp1252"
    import chardet

    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"],
        prefer_superset=True,
    )
    return found["encoding"] or "utf-8"
