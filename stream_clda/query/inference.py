"""The global topics of new texts. It leaves the state as it is."""

from collections.abc import Sequence

from stream_clda.query.records import Mixture
from stream_clda.query.topics import ranked_links
from stream_clda.query.view import View
from topics_schema.decisions import Centroid
from topics_schema.posts import NO_TIME, Post

_LEAST_WEIGHT = 0.01


def infer(view: View, texts: Sequence[str]) -> list[Mixture]:
    """Each text's id is its place among them, from 0."""
    return infer_posts(view, [Post(str(n), NO_TIME, text) for n, text in enumerate(texts)])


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
