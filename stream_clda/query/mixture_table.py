"""New texts' global topics as one wide data frame."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from stream_clda.query.inference import topic_weights
from stream_clda.query.view import View
from topics_schema.posts import Post


def mixture_frame(view: View, batches: Iterable[list[Post]]) -> pl.DataFrame:
    return pl.concat([_part(view, posts) for posts in batches] or [_part(view, [])])


def _part(view: View, posts: list[Post]) -> pl.DataFrame:
    """Column 0 stands for no topic: it leads a row of zeros."""
    topic_ids, weights = topic_weights(view, posts)
    padded = np.pad(weights, ((0, 0), (1, 0)))
    leading = padded.argmax(axis=1)
    return pl.DataFrame(
        [
            pl.Series("id", [post.id for post in posts], pl.String),
            pl.Series("topic", [None, *map(str, topic_ids)], pl.String).gather(leading),
            pl.Series("label", [None, *map(view.label, topic_ids)], pl.String).gather(leading),
            pl.Series("weight", padded.max(axis=1)),
            *(pl.Series(f"topic_{each}", weights[:, n]) for n, each in enumerate(topic_ids)),
        ]
    )
