"""Themes: the groups of global topics that an overview starts from."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, zip_longest

from stream_clda.query.history import SHARE_DIGITS
from stream_clda.query.records import Theme, TopicRow
from stream_clda.query.topics import list_topics, live_ids
from stream_clda.query.view import View

_LABEL_WORDS = 3


def list_themes(view: View, topics: list[TopicRow] | None = None) -> list[Theme]:
    """These topics by theme, or all topics. Themes come by share, then by posts."""
    members: defaultdict[str, list[TopicRow]] = defaultdict(list)
    for topic in list_topics(view) if topics is None else topics:
        members[topic.theme].append(topic)
    labels = theme_labels(view, (int(row.id) for rows in members.values() for row in rows))
    themes = [
        Theme(
            id=theme,
            label=labels[int(theme)],
            share=round(sum(row.share for row in rows), SHARE_DIGITS),
            posts=sum(row.posts if topics is None else row.window_posts for row in rows),
            topics=rows,
        )
        for theme, rows in members.items()
    ]
    return sorted(themes, key=lambda theme: (-theme.share, -theme.posts, int(theme.id)))


def theme_labels(view: View, topic_ids: Iterable[int]) -> dict[int, str]:
    """A theme is named for its live topics, or if it has none, for those given."""
    members = _by_theme(view, topic_ids) | _by_theme(view, live_ids(view))
    return {theme: _label(view, ids) for theme, ids in members.items()}


def _by_theme(view: View, topic_ids: Iterable[int]) -> dict[int, list[int]]:
    members: dict[int, list[int]] = {}
    for topic_id in topic_ids:
        members.setdefault(view[topic_id].theme, []).append(topic_id)
    return members


def _label(view: View, topic_ids: list[int]) -> str:
    """The first word of each of the largest topics, then their second words, with none twice."""
    if len(topic_ids) == 1:
        return view.label(topic_ids[0])
    largest = sorted(topic_ids, key=lambda topic_id: (-view[topic_id].activity.volume, topic_id))
    ranks = zip_longest(*(view[topic_id].words for topic_id in largest[:_LABEL_WORDS]))
    chosen: list[str] = []
    for term in filter(None, chain.from_iterable(ranks)):
        if len(chosen) < _LABEL_WORDS and set(term.split("_")).isdisjoint(" ".join(chosen).split()):
            chosen.append(term.replace("_", " "))
    return ", ".join(chosen)
