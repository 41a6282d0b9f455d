"""Full k-means over the members of the global topics."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, triu

from stream_clda.topics import kmeans
from stream_clda.topics.kmeans import Points
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Floats, Ints

_LEAST_HALF = 2  # members
_WHOLE = 0.6  # a cluster whose members are all this close to its centre is not tried for a split
_SPLIT_MEMBERS = 2000


@dataclass(frozen=True)
class Members:
    points: Points
    topics: Ints  # as they stand
    windows: Ints
    pinned: NDArray[np.bool_]  # in a topic that a user has edited


def with_free_count(members: Members, method: Method) -> Ints:
    """Clusters that start from the current topics, which may merge and split."""
    clusters = np.unique(members.topics, return_inverse=True)[1]
    settled = kmeans.settle(members.points, clusters, members.pinned)
    changed = _merge_close(members, settled.clusters, method.merge)
    for cluster in np.unique(changed[settled.cosines < _WHOLE]):
        inside = np.flatnonzero(changed == cluster)
        if not members.pinned[inside].any():
            changed[_far_half(members, inside, method.split)] = changed.max() + 1
    if np.array_equal(changed, settled.clusters):
        return changed
    return kmeans.settle(members.points, changed, members.pinned).clusters


def with_fixed_count(
    members: Members, count: int, method: Method, seed: int, start: csr_matrix | None
) -> Ints:
    """The best K clusters: the current ones, or those from `start` or from random samples."""
    points = members.points
    current = kmeans.settle(
        points, np.unique(members.topics, return_inverse=True)[1], members.pinned
    )
    if members.pinned.any():
        return current.clusters
    if start is not None:
        return kmeans.filled(points, kmeans.from_centres(points, start), count).clusters
    current = kmeans.filled(points, current, count)
    restarted = kmeans.filled(
        points, kmeans.from_samples(points, count, method.restarts, seed), count
    )
    better = restarted.error < current.error * (1 - method.restart_margin)
    return (restarted if better else current).clusters


def _merge_close(members: Members, clusters: Ints, least: float) -> Ints:
    """Join pairs of clusters, closest first. Each joins once, so that no chain forms."""
    centres = members.points.centres(clusters)
    pairs = triu(centres @ centres.T, k=1, format="coo")
    close = np.flatnonzero(pairs.data >= least)
    taken = set(clusters[members.pinned].tolist())
    renamed = np.arange(centres.shape[0])
    for pair in close[np.argsort(-pairs.data[close], kind="stable")]:
        first, second = int(pairs.row[pair]), int(pairs.col[pair])
        if first not in taken and second not in taken:
            taken |= {first, second}
            renamed[second] = first
    return renamed[clusters]


def _far_half(members: Members, inside: Ints, most: float) -> Ints:
    """Half of a cluster, if it is far from the rest and lives beside it. Drift is no split."""
    if not 2 * _LEAST_HALF <= len(inside) <= _SPLIT_MEMBERS:
        return inside[:0]
    rows = members.points.rows[inside]
    half, cosine = _bisect((rows @ rows.T).toarray(), members.points.weights[inside])
    together = np.intersect1d(members.windows[inside[half]], members.windows[inside[~half]])
    return inside[half] if cosine < most and len(together) >= _LEAST_HALF else inside[:0]


def _bisect(cosines: Floats, weights: Floats) -> tuple[NDArray[np.bool_], float]:
    """Two-means from the furthest pair: one half, and the cosine between the two centres."""
    first, second = np.unravel_index(cosines.argmin(), cosines.shape)
    half, between = cosines[first] > cosines[second], 1.0
    for _ in range(5):
        if half.all() or not half.any():
            return half, 1.0
        sides = np.stack([weights * half, weights * ~half])
        pulls = sides @ cosines
        overlaps = pulls @ sides.T
        lengths = np.sqrt(overlaps.diagonal())
        between = float(overlaps[0, 1] / lengths.prod())
        half = pulls[0] / lengths[0] > pulls[1] / lengths[1]
    return half, between
