"""One global topic in full."""

from math import hypot

from msgspec import structs

from stream_clda.query.events import event_row, events_of
from stream_clda.query.history import history, window_at
from stream_clda.query.local_topics import examples, local_topics, windows_with, word_change
from stream_clda.query.records import TopicDetail, TopicLink
from stream_clda.query.themes import theme_labels
from stream_clda.query.timeline import draw
from stream_clda.query.topics import WORDS_SHOWN, live_ids, topic_link, topic_row, whole_topic
from stream_clda.query.view import View
from topics_schema.decisions import Event
from topics_schema.models import Terms

_EXAMPLES = 5
_EVENTS = 100
_RELATED = 6
_LEAST_SIMILARITY = 0.02


def topic_detail(view: View, topic: str) -> TopicDetail:
    """A merged topic's id gives its successor, so compare `id` with the id asked for."""
    topic_id = view.find(topic)
    whole = whole_topic(view, topic_id)
    events = events_of(view, topic_id)
    parent = view.resolve(whole.parent)
    busiest = sorted(windows_with(view, topic_id), key=lambda window: -window.volumes[topic_id])
    named = _named_by(view, events, topic_id).union(view.parts(topic_id))
    absorbed = {each for each in named if view.resolve(each) == topic_id}
    children = {each for each in named - absorbed if view[each].parent == topic_id}
    return TopicDetail(
        **structs.asdict(topic_row(view, topic_id, window_at(view))),
        theme_label=theme_labels(view, [topic_id])[whole.theme],
        weights=dict(list(whole.words.items())[:WORDS_SHOWN]),
        curve=draw(view, history(view), {topic_id: view.label(topic_id)}),
        local_topics=local_topics(view, topic),
        events=[event_row(view, event) for event in reversed(events[-_EVENTS:])],
        parent=_links(view, topic_id, {parent})[0] if parent and parent != topic_id else None,
        children=_links(view, topic_id, set(filter(view.resolve, children))),
        absorbed=_links(view, topic_id, absorbed - {topic_id}),
        change=word_change(view, topic),
        related=_related(view, topic_id),
        examples=examples(view, topic_id, busiest, _EXAMPLES),
    )


def _named_by(view: View, events: list[Event], topic_id: int) -> set[int]:
    named = {each for event in events for each in (event.topic, event.related) if each}
    return set(filter(view.stored, named)) - {topic_id}


def _related(view: View, topic_id: int) -> list[TopicLink]:
    links = _links(view, topic_id, set(live_ids(view)) - {topic_id})
    return [link for link in links[:_RELATED] if link.weight >= _LEAST_SIMILARITY]


def _links(view: View, topic_id: int, others: set[int]) -> list[TopicLink]:
    """Most similar first."""
    terms = _terms(view, topic_id)
    links = [topic_link(view, each, _cosine(terms, _terms(view, each))) for each in sorted(others)]
    return sorted(links, key=lambda link: -link.weight)


def _terms(view: View, topic_id: int) -> Terms:
    """Only the newest centroids are stored, so the past is compared by the words shown."""
    centroid = None if view.is_past else view.store.log.centroids.get(topic_id)
    return (centroid and centroid.terms) or view[topic_id].words


def _cosine(first: Terms, second: Terms) -> float:
    product = sum(first[word] * second[word] for word in sorted(first.keys() & second.keys()))
    return product and product / (hypot(*first.values()) * hypot(*second.values()))
