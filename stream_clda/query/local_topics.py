"""The local topics inside a global topic: their words and their example posts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from stream_clda.query.history import SHARE_DIGITS, Tally, history, window_at
from stream_clda.query.records import LocalTopicRow, Page, Quotation, WordChange, page_of
from stream_clda.query.topics import WORDS_SHOWN
from stream_clda.query.view import View, id_text, segment_name
from topics_schema.models import LocalModel, LocalTopic, SegmentId
from topics_schema.posts import Post

_COMPARED_WORDS = 10
_EXAMPLE_SOURCES = 8  # local topics
_SAME_POST = 0.6  # the part of their words that two examples may share


class Local(NamedTuple):
    model: LocalModel
    number: int
    owner: int | None

    @property
    def topic(self) -> LocalTopic:
        return self.model.topics[self.number]


def locals_of(view: View, segment: SegmentId) -> list[Local]:
    model = view.store.log.models.get(segment)
    if model is None:
        return []
    owners = view.owners(segment)[: len(model.topics)]
    return [Local(model, number, owner) for number, owner in enumerate(owners)]


def members_in(view: View, topic_id: int, windows: Iterable[Tally]) -> Iterator[Local]:
    for window in windows:
        for segment in window.segments:
            members = [local for local in locals_of(view, segment) if local.owner == topic_id]
            yield from sorted(members, key=lambda local: -local.topic.share)


def windows_with(view: View, topic_id: int) -> list[Tally]:
    return [window for window in history(view) if topic_id in window.volumes]


def local_topics(view: View, topic: str, offset: int = 0, limit: int = 12) -> Page[LocalTopicRow]:
    """Newest first. `offset`, `limit` and `total` count windows."""
    topic_id = view.find(topic)
    page = page_of(windows_with(view, topic_id)[::-1], offset, limit)
    rows = [local_row(view, local) for local in members_in(view, topic_id, page.items)]
    return Page(rows, page.total, page.next_offset)


def local_row(view: View, local: Local) -> LocalTopicRow:
    model = local.model
    return LocalTopicRow(
        segment=segment_name(view, model.segment),
        start=view.iso(model.segment.start),
        group=model.segment.group,
        local=str(local.number),
        topic=id_text(local.owner),
        share=round(local.topic.share * (1 - model.empty / model.posts), SHARE_DIGITS),
        posts=local.topic.posts,
        words=local.topic.words[:WORDS_SHOWN],
    )


def word_change(
    view: View, topic: str, before: str | None = None, after: str | None = None
) -> WordChange:
    """By default, between the topic's last two windows.

    A word has entered if it leads now and was not even shown before, so small moves do not count.
    """
    topic_id = view.find(topic)
    seen = windows_with(view, topic_id) or [Tally()]
    last = seen[-1] if after is None else window_at(view, after)
    earlier = [window for window in seen if window.start < last.start] or [last]
    first = earlier[-1] if before is None else window_at(view, before)
    old, new = (_ranked_words(view, topic_id, window) for window in (first, last))
    return WordChange(
        before=view.iso(first.start),
        after=view.iso(last.start),
        entered=[word for word in new[:_COMPARED_WORDS] if word not in old],
        left=[word for word in old[:_COMPARED_WORDS] if word not in new],
        stayed=[word for word in new[:_COMPARED_WORDS] if word in old],
    )


def _ranked_words(view: View, topic_id: int, window: Tally) -> list[str]:
    scores: dict[str, float] = {}
    for local in members_in(view, topic_id, [window]):
        for rank, word in enumerate(local.topic.words, 1):
            scores[word] = scores.get(word, 0.0) + local.topic.share * local.model.posts / rank
    return [word for word, _ in Counter(scores).most_common(WORDS_SHOWN)]


def examples(view: View, topic_id: int, windows: Iterable[Tally], count: int) -> list[Quotation]:
    """Posts that differ from each other, taken in turn from the first windows' local topics."""
    members = islice(members_in(view, topic_id, windows), min(count, _EXAMPLE_SOURCES))
    keys = chain.from_iterable(zip_longest(*(local.topic.examples for local in members)))
    stored = (post for key in keys if key for post in view.store.archive.find([key]) if post)
    return [
        Quotation(post.id, view.iso(post.time), post.text, link_of(post))
        for post in islice(_distinct(stored), count)
    ]


def _distinct(posts: Iterable[Post]) -> Iterator[Post]:
    seen: list[set[str]] = []
    for post in posts:
        words = set(post.text.casefold().split())
        if all(len(words & other) <= _SAME_POST * len(words | other) for other in seen):
            seen.append(words)
            yield post


def link_of(post: Post) -> str | None:
    """Only a web address is a link: a post could name a script instead."""
    return post.url if post.url and post.url.startswith(("https://", "http://")) else None
