"""Groups the global topics into themes with lasting numbers."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_matrix

from stream_clda.topics.identity import inherit
from stream_clda.topics.kmeans import Points
from stream_clda.topics.terms import Floats, Ints, nearest, unit_rows

NO_THEME = 0
_MOST_THEMES = 20
_LOYALTY = 0.02  # added to the likeness of two topics that share a theme already


def group(topics: csr_matrix, themes: Sequence[int], *, anew: bool) -> list[int]:
    """A theme for each row of `topics`. Unless `anew`, only those with NO_THEME move."""
    rows, old = _by_lesser_words(topics), np.array(themes)
    ones = np.ones(len(old))
    wanted = min(_MOST_THEMES, (len(old) + 1) // 2)
    if not anew and len(set(themes) - {NO_THEME}) >= wanted:
        closest = nearest(rows, Points(rows, ones).centres(old)[1:])[0] + 1
        known = np.where(np.isin(closest, old), closest, old.max())
        return list(np.where(old == NO_THEME, known, old).tolist())
    together = (old[:, None] == old) & (old != NO_THEME)
    clusters = _agglomerate((rows @ rows.T).toarray() + _LOYALTY * together, wanted)
    claims = np.where(old == NO_THEME, 0, ones)
    free = (number for number in count(1) if number not in old)
    return list(inherit(old, clusters, claims, free).ids.tolist())


def _by_lesser_words(topics: csr_matrix) -> csr_matrix:
    """Related topics share their lesser words, and not just those that all topics have."""
    rarity = np.log1p(topics.shape[0] / np.bincount(topics.indices)[topics.indices])
    topics.data = np.sqrt(topics.data) * rarity
    return unit_rows(topics)


def _agglomerate(likeness: Floats, wanted: int) -> Ints:
    """Ward's method: join the two groups whose union spreads least, until `wanted` are left."""
    if wanted == 1:
        return np.zeros(len(likeness), np.intp)
    from scipy.cluster.hierarchy import fcluster, linkage

    squares = likeness.diagonal()[:, None] + likeness.diagonal() - 2 * likeness
    joins = linkage(np.sqrt(np.maximum(squares[np.triu_indices(len(squares), 1)], 0)), "ward")
    turns = np.arange(len(joins), dtype=np.float64)  # a cut by height cannot part equal joins
    return np.asarray(fcluster(joins, len(joins) - wanted, "monocrit", monocrit=turns), np.intp)
