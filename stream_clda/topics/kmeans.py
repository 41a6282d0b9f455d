"""Weighted k-means on cosine similarity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.topics.method import Method
from stream_clda.topics.terms import Floats, Ints, nearest, unit_rows

_MOST_ROUNDS = 30


@dataclass(frozen=True)
class Points:
    rows: csr_matrix  # of length one
    weights: Floats
    pinned: NDArray[np.bool_] | bool = False  # a pinned point stays in its cluster
    loyalty: float = 0.0  # by which another centre must be nearer to take a point

    def __len__(self) -> int:
        return len(self.weights)

    def centres(self, clusters: Ints) -> csr_matrix:
        """A unit row for each cluster number, of zeros if it has no point."""
        order = np.argsort(clusters, kind="stable")
        starts = np.concatenate([[0], np.bincount(clusters).cumsum()])
        members = csr_matrix((self.weights[order], order, starts), (len(starts) - 1, len(self)))
        return unit_rows(members @ self.rows)


@dataclass(frozen=True)
class Clustering:
    clusters: Ints  # of each point
    cosines: Floats  # between each point and its centre
    error: float  # half of the weighted squared distance


def settle(points: Points, clusters: Ints) -> Clustering:
    """Move each point that is not pinned to its nearest centre, until none moves."""
    for _ in range(_MOST_ROUNDS):
        moved, cosines = _step(points, clusters)
        if np.array_equal(moved, clusters):
            break
        clusters = moved
    return Clustering(clusters, cosines, float((points.weights * (1 - cosines)).sum()))


def _step(points: Points, clusters: Ints) -> tuple[Ints, Floats]:
    centres = points.centres(clusters)
    moved, cosines = nearest(points.rows, centres)
    if len(drawn := np.flatnonzero(moved != clusters)):
        own = points.rows[drawn].multiply(centres[clusters[drawn]]).sum(axis=1).A1
        stays = np.broadcast_to(points.pinned, len(points))[drawn]
        stays = stays | (own + points.loyalty > cosines[drawn])
        moved[drawn[stays]], cosines[drawn[stays]] = clusters[drawn[stays]], own[stays]
    return moved, cosines


def from_centres(points: Points, centres: csr_matrix) -> Clustering:
    return settle(points, nearest(points.rows, centres)[0])


def from_samples(points: Points, count: int, method: Method, seed: int) -> Clustering:
    """The best of several runs, each started from a random sample of the points."""
    random = np.random.default_rng(seed)
    samples = (
        _spread_sample(points, count, random)
        if method.spread
        else random.permutation(len(points))[:count].tolist()
        for _ in range(method.restarts)
    )
    runs = (filled(points, from_centres(points, points.rows[s]), count) for s in samples)
    return min(runs, key=lambda clustering: clustering.error)


def filled(points: Points, clustering: Clustering, count: int) -> Clustering:
    """Give the points that fit worst a cluster each, until there are `count` or all fit."""
    for _ in range(count):
        clusters = clustering.clusters.copy()
        misfit = np.where(points.pinned, 0, points.weights * (1 - clustering.cosines))
        if len(np.unique(clusters)) >= count or misfit.max() < 1e-9 * points.weights.max():
            break
        clusters[misfit.argmax()] = clusters.max() + 1
        clustering = settle(points, clusters)
    return clustering


def _spread_sample(points: Points, count: int, random: np.random.Generator) -> list[int]:
    """As in k-means++, a point is likelier the further it is from those already drawn."""
    chances = points.weights.copy()
    sample: list[int] = []
    while len(sample) < count and chances.sum() > 1e-9:
        sample.append(int(random.choice(len(points), p=chances / chances.sum())))
        cosines = points.rows @ points.rows[sample[-1]].toarray().ravel()
        chances = np.minimum(chances, points.weights * np.maximum(1 - cosines, 0))
    return sample
