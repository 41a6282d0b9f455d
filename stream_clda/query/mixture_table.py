"""New texts' global topics as one data frame."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from stream_clda.query.inference import blocks, topic_weights
from stream_clda.query.topics import list_topics
from stream_clda.query.view import View
from topics_schema.posts import Post

MOST_COLUMNS = 200


def mixture_frame(
    view: View, batches: Iterable[list[Post]], topics: Iterable[str] | None = None
) -> pl.DataFrame:
    """These topics get a column each, or else the largest do. `other` sums the rest."""
    chosen = _largest(view) if topics is None else list(dict.fromkeys(map(view.find, topics)))
    parts = [_part(view, block, chosen) for posts in batches for block in blocks(view, posts)]
    frame = pl.concat(parts or [_part(view, [], chosen)])
    labels = {name: view.label(int(name)) for name in frame["topic"].drop_nulls().unique()}
    label = frame["topic"].replace(labels).alias("label")
    return frame.insert_column(2, label)


def _largest(view: View) -> list[int]:
    rows = sorted(list_topics(view), key=lambda row: -row.posts)
    return sorted(int(row.id) for row in rows[:MOST_COLUMNS])


def _part(view: View, posts: Sequence[Post], chosen: list[int]) -> pl.DataFrame:
    """Column 0 stands for no topic: it leads a row of zeros."""
    topic_ids, weights = topic_weights(view, posts)
    padded = np.pad(weights, ((0, 0), (1, 0)))
    columns = {topic_id: column for column, topic_id in enumerate(topic_ids, 1)}
    names = pl.Series([None, *map(str, topic_ids)], dtype=pl.String)
    return pl.DataFrame(
        {
            "id": pl.Series([post.id for post in posts], dtype=pl.String),
            "topic": names.gather(padded.argmax(axis=1)),
            "weight": padded.max(axis=1),
            **{
                f"topic_{topic_id}": padded[:, columns.get(topic_id, 0)].copy()
                for topic_id in chosen
            },
            "other": weights.sum(axis=1, where=~np.isin(topic_ids, chosen)),
        }
    )
