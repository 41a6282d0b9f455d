"""Gives each new local topic its global topic, at once."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from stream_clda.topics.method import Method
from stream_clda.topics.space import Space
from topics_schema.models import LocalTopic, Terms


def assign(
    local_topics: Sequence[LocalTopic],
    centroids: Mapping[int, Terms],
    space: Space,
    method: Method,
    limit: int | None,
    new_id: Callable[[], int],
) -> list[int | None]:
    """One that is near no centroid founds a global topic, unless it is junk or K is reached."""
    terms = [local.terms for local in local_topics]
    rows = space.rows([*centroids.values(), *terms])
    cosines = (rows[len(centroids) :] @ rows.T).toarray()
    owners = dict(enumerate(centroids))  # the id that each column stands for
    columns = list(owners)
    chosen: list[int | None] = [None] * len(local_topics)
    for row in sorted(range(len(chosen)), key=lambda row: local_topics[row].junk):
        junk = local_topics[row].junk
        full = limit is not None and len(owners) >= limit
        least = 0.0 if full and not junk else method.least_cosine(local_topics[row].tokens)
        closeness = cosines[row, columns]
        if columns and closeness.max() >= least:
            chosen[row] = owners[columns[int(np.argmax(closeness))]]
        elif not junk:
            columns.append(len(centroids) + row)
            chosen[row] = owners[columns[-1]] = new_id()
    return chosen
