"""Word counts in the LDA-C and UCI formats, for `LDA`."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.errors import UserError
from stream_clda.sources.formats.lines import line_chunks, split_lines
from stream_clda.sources.formats.streams import text_blocks
from stream_clda.sources.records import RecordError

MAX_SIDE = 50_000_000  # documents, or words

Numbers = NDArray[np.int32]
Counts = tuple["csr_matrix[np.int32]", list[str]]


def read_ldac(path: str | Path, vocabulary: str | Path | None = None) -> Counts:
    """Each line is a document: `N word:count ...`, with words numbered from 0."""
    entries, lengths = [np.empty((0, 2), np.int32)], [0]
    with _blocks(path) as blocks:
        for chunk in line_chunks(blocks):
            for number, line in zip(chunk.numbers, chunk.records, strict=True):
                values = _numbers(line.replace(b":", b" "))
                if values is None or not len(values) - 1 == 2 * line.count(b":") == 2 * values[0]:
                    raise RecordError(f"line {number} is not N followed by N word:count pairs")
                entries.append(values[1:].reshape(-1, 2))
                lengths.append(values[0])
        words, counts = np.concatenate(entries).T
        names = _vocabulary(vocabulary, int(words.max(initial=-1)) + 1)
    matrix = csr_matrix((counts, words, np.cumsum(lengths)), (len(lengths) - 1, len(names)))
    matrix.sum_duplicates()
    return matrix, names


def read_uci(path: str | Path, vocabulary: str | Path | None = None) -> Counts:
    """The numbers of documents, words and entries, then `document word count`, from 1."""
    parts = [np.empty(0, np.int32)]
    with _blocks(path) as blocks:
        for chunk in line_chunks(blocks):
            if (part := _numbers(b" ".join(chunk.records))) is None:
                bad = next(n for n, line in enumerate(chunk.records) if _numbers(line) is None)
                raise RecordError(f"{chunk.place(bad)} does not hold whole numbers")
            parts.append(part)
        values = np.concatenate(parts)
        if len(values) < 3 or len(values) != 3 + 3 * int(values[2]):
            raise RecordError("it does not hold as many entries as its third line says")
        documents, size = values[:2].tolist()
        rows, words, counts = values[3:].reshape(-1, 3).T
        if documents > MAX_SIDE:
            raise RecordError(f"it has over the limit of {MAX_SIDE:,} documents")
        if ((rows < 1) | (rows > documents) | (words < 1) | (words > size)).any():
            raise RecordError("an entry lies outside the sizes that its first lines give")
        names = _vocabulary(vocabulary, size)[:size]
    return csr_matrix((counts, (rows - 1, words - 1)), (documents, len(names))), names


@contextmanager
def _blocks(path: str | Path) -> Iterator[Iterator[bytes]]:
    try:
        with Path(path).open("rb") as file:
            yield text_blocks(file, None)
    except (OSError, RecordError) as error:
        raise UserError(f"{path} cannot be read: {error}.") from None


def _numbers(text: bytes) -> Numbers | None:
    try:
        values = np.array(text.split(), dtype=np.int32)
    except ValueError, OverflowError:
        return None
    return values if (values >= 0).all() else None


def _vocabulary(path: str | Path | None, size: int) -> list[str]:
    """One word a line. Without a file, words are named by their columns."""
    if size > MAX_SIDE:
        raise RecordError(f"it has over the limit of {MAX_SIDE:,} words")
    if path is None:
        return [str(number) for number in range(size)]
    with _blocks(path) as blocks:
        lines = chain.from_iterable(split_lines(blocks))
        words = [line.decode(errors="replace").strip() for line in lines]
    while words and not words[-1]:
        words.pop()
    if len(words) < size:
        raise RecordError(f"it uses {size} words, and {path} has only {len(words)}")
    return words
