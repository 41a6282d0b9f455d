"""Global topics, and the posts behind them."""

from typing import Annotated

from fastapi import Body, Query

from stream_clda.query import detail, inference, local_topics, posts, search, topics
from stream_clda.query.records import (
    LocalTopicRow,
    Mixture,
    Page,
    PostRow,
    SearchResult,
    TopicDetail,
    TopicRow,
    WordChange,
    page_of,
)
from stream_clda.web.routes.answers import Routes
from stream_clda.web.routes.parameters import Group, Limit, Offset, TheView, TopicId, Window

LONGEST_TEXT = 50_000

routes = Routes("topics")


@routes.route("GET", "/topics")
def list_topics(
    view: TheView,
    hidden: bool = False,
    offset: Offset = 0,
    limit: Annotated[int | None, Query(ge=1, le=100_000)] = None,
) -> list[TopicRow]:
    """As `stream-clda topics --json`. A page shorter than `limit` is the last."""
    return page_of(topics.list_topics(view, hidden=hidden), offset, limit).items


@routes.route("GET", "/topics/{id}")
def get_topic(view: TheView, id: TopicId) -> TopicDetail:
    """One topic in full."""
    return detail.topic_detail(view, id)


@routes.route("GET", "/topics/{id}/local-topics")
def list_local_topics(
    view: TheView, id: TopicId, offset: Offset = 0, limit: Limit = 12
) -> Page[LocalTopicRow]:
    """The local topics inside a topic, newest first. `offset` and `limit` count windows."""
    return local_topics.local_topics(view, id, offset, limit)


@routes.route("GET", "/topics/{id}/word-change")
def get_word_change(
    view: TheView, id: TopicId, before: Window = None, after: Window = None
) -> WordChange:
    """The words that entered and left between two windows."""
    return local_topics.word_change(view, id, before, after)


@routes.route("GET", "/topics/{id}/posts")
def list_posts(
    view: TheView,
    id: TopicId,
    window: Window = None,
    group: Group = None,
    offset: Offset = 0,
    limit: Limit = 20,
) -> Page[PostRow]:
    """The posts that a topic leads, with repeats collapsed."""
    return posts.topic_posts(view, id, window, group=group, offset=offset, limit=limit)


@routes.route("GET", "/search")
def search_posts(
    view: TheView,
    q: Annotated[str, Query(min_length=1, max_length=200)],
    window: Window = None,
    group: Group = None,
    offset: Offset = 0,
    limit: Limit = 20,
) -> SearchResult:
    """The curve, topics and posts of a word, or of a few words together."""
    return search.search(view, q, window, group=group, offset=offset, limit=limit)


@routes.route("POST", "/infer")
def infer(
    view: TheView, text: Annotated[str, Body(embed=True, max_length=LONGEST_TEXT)]
) -> Mixture:
    """A text's mixture of topics. It changes nothing."""
    return inference.infer(view, [text])[0]
