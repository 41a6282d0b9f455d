"""Fits a segment, and puts the result on its Kafka topics."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from stream_clda.engine.fit import Fitted, fit_segment
from stream_clda.kafka.logs import Logs, piece_key
from stream_clda.store.archive import canonical
from stream_clda.store.records import Segment
from topics_schema.kafka_topics import ASSIGNMENTS, INDEXES, LOCAL_TOPICS, SEGMENTS
from topics_schema.messages import Assigned, Fit, Index, Marks, Model, Published
from topics_schema.models import SegmentId
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

_ASSIGNED_POSTS = 5000  # in one message


@dataclass(frozen=True)
class Result:
    fitted: Fitted
    assigned: list[Assigned]
    seconds: float


def fit(segment: Segment, posts: list[Post], settings: ModelSettings, threads: int) -> Result:
    started, posts = time.monotonic(), canonical(posts)
    fitted = fit_segment(segment.id, segment.revision, posts, settings, threads)
    return Result(fitted, list(_assigned(fitted, posts)), time.monotonic() - started)


async def publish(logs: Logs, partition: int, result: Result, marks: Marks) -> None:
    """Publish before marking done: a crash in between publishes the same model again."""
    model, words = result.fitted.model, result.fitted.postings
    key = _key(model.segment)
    index = Index(
        model.segment,
        model.revision,
        result.fitted.assignments,
        words.words,
        words.offsets,
        words.posts,
    )
    pieces = len(await logs.append(INDEXES, index, partition, key))
    for message in result.assigned:
        await logs.append(ASSIGNMENTS, message, partition, key)
    await logs.append(LOCAL_TOPICS, Model(model, marks))
    done = Fit(model.segment, model.revision, model.digest, model.posts, model.empty)
    await logs.append(SEGMENTS, Published(done, pieces), partition)


async def withdraw_index(logs: Logs, partition: int, segment: SegmentId, pieces: int) -> None:
    for number in range(pieces):
        await logs.send(INDEXES, None, partition, piece_key(_key(segment), number))


def _key(segment: SegmentId) -> str:
    return f"{segment.start}/{segment.group}/{segment.shard}"


def _assigned(fitted: Fitted, posts: list[Post]) -> Iterator[Assigned]:
    """A segment that has lost every post still gets one message."""
    model, columns = fitted.model, fitted.assignments
    for first in range(0, len(posts) or 1, _ASSIGNED_POSTS):
        part = slice(first, first + _ASSIGNED_POSTS)
        yield Assigned(
            model.segment,
            model.revision,
            len(posts),
            first,
            [post.id for post in posts[part]],
            [post.time for post in posts[part]],
            columns.local[part],
            columns.percent[part],
        )
