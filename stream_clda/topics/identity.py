"""Which cluster inherits which id."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stream_clda.topics.terms import Floats, Ints


@dataclass(frozen=True)
class Succession:
    ids: Ints  # of each point
    parents: dict[int, int]  # each new id, with the old one that gave it most
    successors: dict[int, int]  # each old id that ended, with the one that took most of it


def inherit(old_ids: Ints, clusters: Ints, weights: Floats, fresh: Iterator[int]) -> Succession:
    """Match clusters to ids so that as much weight as possible keeps its id."""
    ids, columns = np.unique(old_ids, return_inverse=True)
    _, rows = np.unique(clusters, return_inverse=True)
    shared = np.zeros((rows.max() + 1, len(ids)))
    np.add.at(shared, (rows, columns), weights)
    heirs = {row: int(ids[column]) for row, column in _best_pairs(shared) if shared[row, column]}
    parents = {}
    for row in range(len(shared)):
        if row not in heirs:
            heirs[row] = next(fresh)
            parents[heirs[row]] = int(ids[shared[row].argmax()])
    kept = set(heirs.values())
    successors = {
        int(old): heirs[int(shared[:, column].argmax())]
        for column, old in enumerate(ids)
        if old not in kept
    }
    return Succession(
        np.array([heirs[row] for row in range(len(shared))])[rows], parents, successors
    )


def _best_pairs(shared: Floats) -> list[tuple[int, int]]:
    favourites = shared.argmax(axis=1).tolist()
    if len(set(favourites)) == len(favourites):  # the usual case, which spares a slow import
        return list(enumerate(favourites))
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(shared, maximize=True)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
