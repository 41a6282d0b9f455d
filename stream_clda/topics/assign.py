"""Gives each new local topic its global topic, at once."""

from collections.abc import Callable, Mapping

import numpy as np

from stream_clda.topics.method import Method
from stream_clda.topics.space import Space
from stream_clda.topics.talk import Talk, leading_words
from topics_schema.models import LocalModel, Terms

_NEWS_WORDS = 6  # of ten
_NEWS_FACTOR = 20


def assign(
    model: LocalModel,
    before: Callable[[], Talk],
    centroids: Mapping[int, Terms],
    space: Space,
    method: Method,
    limit: int | None,
    new_id: Callable[[], int],
) -> list[int | None]:
    """One that is near no centroid founds a global topic, unless it is junk or K is reached."""
    local_topics = model.topics
    terms = [local.terms for local in local_topics]
    rows = space.rows([*centroids.values(), *terms])
    cosines = (rows[len(centroids) :] @ rows.T).toarray()
    owners = list(centroids)
    closeness = np.full(cosines.shape, -1.0)  # to each owner
    closeness[:, : len(owners)] = cosines[:, : len(owners)]
    chosen: list[int | None] = [None] * len(local_topics)
    for row in sorted(range(len(chosen)), key=lambda row: local_topics[row].junk):
        junk = local_topics[row].junk
        full = limit is not None and len(owners) >= limit
        least = 0.0 if full and not junk else method.least_cosine(local_topics[row].tokens)
        nearest = closeness[row].argmax()
        best = closeness.item(row, nearest)
        if (
            least <= best < method.news_join
            and not (junk or full)
            and _is_news(model, row, before())
        ):
            least = method.news_join
        if best >= least:
            chosen[row] = owners[nearest]
        elif not junk:
            closeness[:, len(owners)] = cosines[:, len(centroids) + row]
            owners.append(new_id())
            chosen[row] = owners[-1]
    return chosen


def _is_news(model: LocalModel, row: int, before: Talk) -> bool:
    """Whether most of its words were hardly used before, which blurring cannot explain."""
    words, now = leading_words(model.topics[row].words), Talk(model.posts, [model.uses])
    return before.posts > 0 and now.commoner(words, before, _NEWS_FACTOR) >= _NEWS_WORDS
