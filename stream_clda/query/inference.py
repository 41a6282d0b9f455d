"""The global topics of new texts. It leaves the state as it is."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from stream_clda.errors import UserError
from stream_clda.query.records import Mixture
from stream_clda.query.topics import ranked_links
from stream_clda.query.view import View
from stream_clda.sources.source import Source
from topics_schema.decisions import Centroid
from topics_schema.posts import NO_TIME, Post

logger = logging.getLogger(__name__)

_LEAST_WEIGHT = 0.01
_MOST_WARNINGS = 10


def infer(view: View, texts: Sequence[str]) -> list[Mixture]:
    return infer_posts(view, as_posts(texts))


def as_posts(texts: Iterable[str]) -> list[Post]:
    """Each text's id is its place among them, from 0."""
    return [Post(str(place), NO_TIME, text) for place, text in enumerate(texts)]


def posts_to_infer(sources: Iterable[Source]) -> Iterator[list[Post]]:
    """Rejected items are logged. It fails if there is nothing else."""
    posts = rejected = 0
    for batch in (batch for source in sources for batch in source.batches()):
        for item in batch.rejected[: max(0, _MOST_WARNINGS - rejected)]:
            logger.warning("Left out %s, %s: %s", item.source, item.place, item.reason)
        posts, rejected = posts + len(batch.posts), rejected + len(batch.rejected)
        yield batch.posts
    if rejected and not posts:
        raise UserError("The input has no usable post. Name its text with --text-field.")
    if rejected > _MOST_WARNINGS:
        logger.warning("Left out %d items in all", rejected)


def infer_posts(view: View, posts: Sequence[Post]) -> list[Mixture]:
    """Topics that weigh under 1% in a post are left out."""
    topic_ids, rows = topic_weights(view, posts)
    mixtures = []
    for post, row in zip(posts, rows, strict=True):
        heavy = [pair for pair in zip(topic_ids, row, strict=True) if pair[1] >= _LEAST_WEIGHT]
        links = ranked_links(view, heavy)
        mixtures.append(Mixture(post.id, post.text, links[0].id if links else None, links))
    return mixtures


def topic_weights(view: View, posts: Sequence[Post]) -> tuple[list[int], list[list[float]]]:
    """The merger's topics, dormant ones too, and a row of their weights for each post."""
    from stream_clda.topics.mixture import mixtures

    centroids = view.cached("centroids", lambda: _centroids(view))
    if not centroids or not posts:
        return [], [[] for _ in posts]
    topic_ids, weights = mixtures(
        [post.text for post in posts],
        [post.lang for post in posts],
        {topic_id: centroid.terms for topic_id, centroid in centroids.items()},
        {topic_id: centroid.activity.volume for topic_id, centroid in centroids.items()},
        view.settings.stop_words,
    )
    return list(topic_ids), weights.tolist()


def _centroids(view: View) -> dict[int, Centroid]:
    lasting = (
        topic_id
        for topic_id in range(1, view.state.next_topic)
        if view.visible(topic_id) and view[topic_id].successor is None
    )
    found = {topic_id: view.store.log.centroids.get(topic_id) for topic_id in lasting}
    return {topic_id: each for topic_id, each in found.items() if each and each.terms}
