"""The global topics of new texts. It leaves the state as it is."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from stream_clda.errors import UserError
from stream_clda.query.profiles import profiles
from stream_clda.query.records import Mixture, TopicLink
from stream_clda.query.view import View
from stream_clda.sources.source import ReadOptions, Source
from topics_schema.posts import NO_TIME, Post

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from stream_clda.topics.mixer import Mixer

logger = logging.getLogger(__name__)

_WEIGHT_DIGITS = 6
_BLOCK_CELLS = 4_000_000
_CELLS_A_CHARACTER = 3
_MOST_WARNINGS = 10
_VOLUME_POWER = 0.25  # less than for centroids: a larger topic's profile has more words already


def infer(view: View, texts: Sequence[str]) -> list[Mixture]:
    return infer_posts(view, as_posts(texts))


def as_posts(texts: Iterable[str]) -> list[Post]:
    """Each text's id is its place among them, from 0."""
    return [Post(str(place), NO_TIME, text) for place, text in enumerate(texts)]


def timeless(options: ReadOptions) -> ReadOptions:
    """New texts need no time, even where the model's own posts had a time field."""
    return replace(options, time_field=None, time_required=False)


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
    return [mixture for block in blocks(view, posts) for mixture in _mixtures(view, block)]


def blocks(view: View, posts: Sequence[Post]) -> Iterator[Sequence[Post]]:
    """Runs of posts that `topic_weights` takes in bounded memory."""
    first = cells = 0
    for end, post in enumerate(posts, 1):
        cells += view.state.next_topic + _CELLS_A_CHARACTER * len(post.text)
        if cells >= _BLOCK_CELLS or end == len(posts):
            yield posts[first:end]
            first, cells = end, 0


def topic_weights(view: View, posts: Sequence[Post]) -> tuple[list[int], NDArray[np.float32]]:
    """The visible topics, dormant ones too, and the posts' weights in them: (posts, topics).

    A row falls short of 1 by what hidden topics take, and is zeros if no word is known.
    """
    mixer = view.cached("mixer", lambda: _mixer(view))
    return mixer.topic_ids, mixer.weights(posts)


def _mixer(view: View) -> Mixer:
    """Hidden topics take part, or their texts would be forced on other topics."""
    from stream_clda.topics.mixer import Mixer

    found = profiles(view)
    owners = list(map(view.visible, found))
    return Mixer(list(found.values()), owners, view.settings.stop_words, _VOLUME_POWER)


def _mixtures(view: View, posts: Sequence[Post]) -> Iterator[Mixture]:
    topic_ids, weights = topic_weights(view, posts)
    rows, columns = divmod((weights > 0).ravel().nonzero()[0], len(topic_ids))  # flat is quicker
    found: list[list[TopicLink]] = [[] for _ in posts]
    for row, column, weight in zip(
        rows.tolist(), columns.tolist(), weights[rows, columns].tolist(), strict=True
    ):
        topic_id, weight = topic_ids[column], round(weight, _WEIGHT_DIGITS)
        found[row].append(TopicLink(str(topic_id), view.label(topic_id), weight))
    for post, links in zip(posts, found, strict=True):
        links.sort(key=lambda link: -link.weight)
        yield Mixture(post.id, post.text, links[0].id if links else None, links)
