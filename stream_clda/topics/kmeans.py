"""Weighted k-means on cosine similarity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.topics.terms import Floats, Ints, nearest, unit_rows

_MOST_ROUNDS = 30


@dataclass(frozen=True)
class Points:
    rows: csr_matrix  # of length one
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    def centres(self, clusters: Ints) -> csr_matrix:
        """A unit row for each cluster number, of zeros if it has no point."""
        members = csr_matrix((self.weights, (clusters, np.arange(len(self)))))
        return unit_rows(members @ self.rows)


@dataclass(frozen=True)
class Clustering:
    clusters: Ints  # of each point
    cosines: Floats  # between each point and its centre
    error: float  # half of the weighted squared distance


def settle(points: Points, clusters: Ints, pinned: NDArray[np.bool_] | None = None) -> Clustering:
    """Move each point that is not pinned to its nearest centre, until none moves."""
    for _ in range(_MOST_ROUNDS):
        moved, cosines = nearest(points.rows, points.centres(clusters))
        if pinned is not None:
            moved[pinned] = clusters[pinned]
        if np.array_equal(moved, clusters):
            break
        clusters = moved
    return Clustering(clusters, cosines, float((points.weights * (1 - cosines)).sum()))


def from_centres(points: Points, centres: csr_matrix) -> Clustering:
    return settle(points, nearest(points.rows, centres)[0])


def from_samples(points: Points, count: int, restarts: int, seed: int) -> Clustering:
    """The best of several runs, each started from a random sample of the points."""
    random = np.random.default_rng(seed)
    samples = (_spread_sample(points, count, random) for _ in range(restarts))
    runs = (from_centres(points, points.rows[sample]) for sample in samples)
    return min(runs, key=lambda clustering: clustering.error)


def filled(points: Points, clustering: Clustering, count: int) -> Clustering:
    """Give the points that fit worst a cluster each, until there are `count`."""
    for _ in range(count):
        clusters = clustering.clusters.copy()
        misfit = points.weights * (1 - clustering.cosines)
        if len(np.unique(clusters)) >= count or misfit.max() < 1e-9:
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
