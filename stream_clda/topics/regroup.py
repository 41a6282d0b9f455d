"""Full k-means over the members of the global topics."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.topics import kmeans
from stream_clda.topics.kmeans import Points
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Floats, Ints

_RECENT = 4  # windows that decide a split
_LEAST_TOGETHER = 2  # of those, in which both halves appear
_WHOLE_HALF = 0.5  # the least mean cosine between a half's members
_SPLIT_MEMBERS = 2000


@dataclass(frozen=True)
class Members:
    points: Points
    topics: Ints  # as they stand
    ages: Ints  # in windows
    edited: NDArray[np.bool_]  # in a topic that a user has edited

    @property
    def clusters(self) -> Ints:
        return np.unique(self.topics, return_inverse=True)[1]


def with_free_count(members: Members, method: Method) -> Ints:
    """Clusters that start from the current topics, which may merge and split."""
    points = replace(members.points, loyalty=method.loyalty)
    settled = kmeans.settle(points, members.clusters).clusters
    changed = _split_far(members, _merge_close(members, settled, method), method.split)
    if np.array_equal(changed, settled):
        return changed
    return kmeans.settle(points, changed).clusters


def with_fixed_count(
    members: Members, count: int, method: Method, seed: int, start: csr_matrix | None
) -> Ints:
    """The best K clusters: the current ones, or those from `start` or from random samples."""
    points, free = members.points, replace(members.points, pinned=False)
    current = kmeans.filled(points, kmeans.settle(points, members.clusters), count)
    if members.edited.any():
        return current.clusters
    if start is not None:
        return kmeans.filled(free, kmeans.from_centres(free, start), count).clusters
    restarted = kmeans.from_samples(free, count, method, seed)
    better = restarted.error < current.error * (1 - method.restart_margin)
    return (restarted if better else current).clusters


def _merge_close(members: Members, clusters: Ints, method: Method) -> Ints:
    """Join pairs that have lately been alike, closest first. Each joins once, so no chain forms."""
    points = members.points
    youngest = np.full(clusters.max() + 1, members.ages.max())
    np.minimum.at(youngest, clusters, members.ages)
    fade = 0.5 ** (members.ages - youngest[clusters])
    centres = replace(points, weights=points.weights * fade).centres(clusters)
    pairs = (centres @ centres.T).tocoo()
    close = np.flatnonzero((pairs.data >= method.merge) & (pairs.row < pairs.col))
    taken = set(clusters[members.edited].tolist())
    renamed = np.arange(centres.shape[0])
    for pair in close[np.argsort(-pairs.data[close], kind="stable")]:
        first, second = int(pairs.row[pair]), int(pairs.col[pair])
        if first not in taken and second not in taken:
            taken |= {first, second}
            renamed[second] = first
    return renamed[clusters]


def _split_far(members: Members, clusters: Ints, most: float) -> Ints:
    """Part two unlike halves that have lately appeared side by side. Drift is no split."""
    clusters = clusters.copy()
    recent = np.flatnonzero((members.ages < _RECENT) & ~np.asarray(members.points.pinned))
    found = np.zeros((clusters.max() + 1, _RECENT), np.intp)
    np.add.at(found, (clusters[recent], members.ages[recent]), 1)
    branching = ((found > 1).sum(axis=1) >= _LEAST_TOGETHER) & (found.sum(axis=1) <= _SPLIT_MEMBERS)
    for cluster in np.flatnonzero(branching):
        inside = recent[clusters[recent] == cluster]
        inside = inside[found[cluster, members.ages[inside]] > 1]
        rows = members.points.rows[inside]
        half = _far_half((rows @ rows.T).toarray(), most)
        together = np.intersect1d(members.ages[inside[half]], members.ages[inside[~half]])
        if len(together) >= _LEAST_TOGETHER:
            clusters[inside[half]] = clusters.max() + 1
    return clusters


def _far_half(cosines: Floats, most: float) -> NDArray[np.bool_]:
    """The points around one of the furthest pair, if both halves are whole and far apart."""
    first, second = np.unravel_index(cosines.argmin(), cosines.shape)
    half = cosines[first] > cosines[second]
    sides = np.stack([half, ~half]).astype(np.float64)
    sums, sizes = sides @ cosines @ sides.T, sides.sum(axis=1)
    whole = sums.diagonal() - sizes >= _WHOLE_HALF * sizes * (sizes - 1)
    return np.asarray(half & whole.all() & (sums[0, 1] < most * np.sqrt(sums.diagonal().prod())))
