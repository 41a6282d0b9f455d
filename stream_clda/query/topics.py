"""Lists of global topics."""

from collections.abc import Iterable

from msgspec import structs

from stream_clda.query.history import SHARE_DIGITS, Tally, window_at
from stream_clda.query.records import EditRow, TopicLink, TopicRow
from stream_clda.query.view import View
from stream_clda.topics.activity import joined_activity
from topics_schema.commands import Edit, Hide, Rename
from topics_schema.decisions import GlobalTopic

WORDS_SHOWN = 20


def list_topics(view: View, *, hidden: bool = False) -> list[TopicRow]:
    """Every global topic, dormant ones too: by share in the newest window, then by posts."""
    rows = view.cached("topics", lambda: topic_rows(view, every_id(view), window_at(view)))
    return [row for row in rows if hidden or not row.hidden]


def current_topics(view: View, window: str | None = None) -> list[TopicRow]:
    """The topics of one window, by share. Its cost does not grow with history."""
    chosen = window_at(view, window)
    return topic_rows(view, filter(view.visible, chosen.volumes), chosen)


def every_id(view: View) -> list[int]:
    ids = range(1, view.state.next_topic)
    return [topic_id for topic_id in ids if view.resolve(topic_id) == topic_id]


def live_ids(view: View) -> list[int]:
    """The topics with members in the horizon, hidden ones aside."""
    return sorted(set(filter(None, map(view.visible, view.state.live))))


def topic_rows(view: View, topic_ids: Iterable[int], window: Tally) -> list[TopicRow]:
    rows = [topic_row(view, topic_id, window) for topic_id in sorted(topic_ids)]
    return sorted(rows, key=lambda row: (-row.share, -row.posts))


def topic_row(view: View, topic_id: int, window: Tally) -> TopicRow:
    topic = whole_topic(view, topic_id)
    return TopicRow(
        id=str(topic_id),
        label=view.label(topic_id),
        words=list(topic.words)[:WORDS_SHOWN],
        share=window.share(topic_id),
        state=topic.state,
        posts=topic.activity.posts,
        window_posts=window.counts.get(topic_id, 0),
        first_seen=view.iso(topic.activity.first_seen),
        last_seen=view.iso(topic.activity.last_seen),
        peak=view.iso(topic.activity.peak),
        theme=str(topic.theme),
        hidden=topic_id in view.overlay.hidden,
    )


def topic_link(view: View, topic_id: int, weight: float) -> TopicLink:
    return TopicLink(str(topic_id), view.label(topic_id), round(weight, SHARE_DIGITS))


def ranked_links(view: View, weights: Iterable[tuple[int | None, float]]) -> list[TopicLink]:
    """Sum weights by the topic that each id leads to, heaviest first, hidden topics aside."""
    sums: dict[int, float] = {}
    for topic_id, weight in weights:
        if weight and (shown := view.visible(topic_id)):
            sums[shown] = sums.get(shown, 0.0) + weight
    ranked = sorted(sums.items(), key=lambda pair: (-pair[1], pair[0]))
    return [topic_link(view, *pair) for pair in ranked]


def whole_topic(view: View, topic_id: int) -> GlobalTopic:
    """A topic with the posts and words of those that users merged into it."""
    parts = [view[part] for part in view.parts(topic_id)]
    if len(parts) == 1:
        return parts[0]
    activity = joined_activity(part.activity for part in parts)
    words: dict[str, float] = {}
    for part in parts:
        for word, weight in part.words.items():
            portion = part.activity.volume / (activity.volume or 1.0)
            words[word] = words.get(word, 0.0) + weight * portion
    return structs.replace(
        parts[0],
        words=dict(sorted(words.items(), key=lambda pair: -pair[1])),
        state=max(parts, key=lambda part: part.activity.last_seen).state,
        activity=activity,
    )


def list_edits(view: View) -> list[EditRow]:
    """Users' edits, oldest first. Undo takes back the last."""
    return list(map(_edit_row, view.store.log.edits))


def _edit_row(edit: Edit) -> EditRow:
    if isinstance(edit, Rename):
        return EditRow("rename", str(edit.topic), edit.label)
    if isinstance(edit, Hide):
        return EditRow("hide" if edit.hidden else "show", str(edit.topic), None)
    return EditRow("merge", str(edit.topic), str(edit.into))
