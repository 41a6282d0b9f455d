"""Topics with vocabularies of their own, as rows of one sparse matrix."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from topics_schema.models import Terms

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Indices = NDArray[np.int32]  # of a sparse matrix

_CELLS = 1 << 22  # of a dense block of cosines


def is_phrase(term: str) -> bool:
    return "_" in term


def stack(topics: Sequence[Terms]) -> tuple[csr_matrix, list[str]]:
    """A row for each topic, with zeros for the terms that it lacks, and the columns' terms."""
    terms = list(chain.from_iterable(topics))
    weights = chain.from_iterable(topic.values() for topic in topics)
    vocabulary = list(dict.fromkeys(terms))
    column = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    arrays = (
        np.fromiter(weights, np.float64, len(terms)),
        np.fromiter(map(column.__getitem__, terms), np.int32, len(terms)),
        np.cumsum([0, *map(len, topics)], dtype=np.int32),
    )
    return csr_matrix(arrays, shape=(len(topics), len(vocabulary))), vocabulary


def unit_rows(matrix: csr_matrix) -> csr_matrix:
    """Scale each row, in place, to length one."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    lengths = np.sqrt(np.bincount(rows, matrix.data**2))
    matrix.data /= np.maximum(lengths, 1e-300)[rows]
    return matrix


def cosines(points: csr_matrix, centres: csr_matrix) -> Iterator[Floats]:
    """Those of unit rows, (points, centres), for a bounded block of points at a time."""
    step = max(1, _CELLS // max(1, centres.shape[0]))
    columns = centres.T.tocsr()
    for first in range(0, points.shape[0], step):
        block = points if step >= points.shape[0] else points[first : first + step]
        yield (block @ columns).toarray()


def nearest(points: csr_matrix, centres: csr_matrix) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and its cosine. There must be some of both."""
    blocks = [(block.argmax(axis=1), block.max(axis=1)) for block in cosines(points, centres)]
    places, closeness = zip(*blocks, strict=True)
    return np.concatenate(places), np.concatenate(closeness)


def heaviest_columns(weights: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """For each row, and the first of any that tie. argpartition's choice varies by processor."""
    count = min(count, weights.shape[1])
    least = -np.partition(-weights, count - 1)[:, count - 1, None]
    chosen, tied = weights > least, weights == least
    chosen |= tied & (tied.cumsum(axis=1, dtype=np.int32) <= count - chosen.sum(axis=1)[:, None])
    return np.nonzero(chosen)[1].reshape(-1, count)


def heaviest_terms(terms: NDArray[np.object_], weights: Floats, keep: int) -> list[Terms]:
    """For each row of `weights`, (topics, terms)."""
    topics, columns = np.nonzero(weights > 1e-12)
    used = weights[topics, columns]
    order = np.lexsort((-used, topics))
    starts = topics.searchsorted(np.arange(len(weights) + 1)).tolist()
    names, used = terms[columns[order]], used[order]
    parts = (slice(start, min(end, start + keep)) for start, end in pairwise(starts))
    return [dict(zip(names[part].tolist(), used[part].tolist(), strict=True)) for part in parts]
