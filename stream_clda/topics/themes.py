"""Groups the global topics into themes with lasting numbers."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from stream_clda.topics import kmeans
from stream_clda.topics.identity import inherit
from stream_clda.topics.terms import directions, nearest, unit_rows
from topics_schema.models import Terms

NO_THEME = 0
_MOST_THEMES = 20
_TERMS = 150
_RESTARTS = 3
_MARGIN = 0.02  # by which new themes must beat the current ones


def group(centroids: Sequence[Terms], themes: Sequence[int], seed: int, *, anew: bool) -> list[int]:
    """A theme for each topic. Unless `anew`, only topics with NO_THEME move."""
    rows = directions(centroids, _TERMS)
    rows.data = np.sqrt(rows.data)  # related topics share their lesser words
    points = kmeans.Points(unit_rows(rows), np.ones(len(themes)))
    wanted = min(_MOST_THEMES, (len(themes) + 1) // 2)
    old = np.array(themes)
    if old.any():
        centres = points.centres(old)[1:]
        old = np.where(old == NO_THEME, nearest(points.rows, centres)[0] + 1, old)
        if not anew:
            return list(old.tolist())
    best = kmeans.filled(points, kmeans.settle(points, old), wanted)
    if len(set(themes) - {NO_THEME}) != wanted:
        restarted = kmeans.from_samples(points, wanted, _RESTARTS, seed)
        if restarted.error < best.error * (1 - _MARGIN):
            best = restarted
    old = np.maximum(old, 1)
    free = (number for number in count(1) if number not in old)
    return list(inherit(old, best.clusters, points.weights, free).ids.tolist())
