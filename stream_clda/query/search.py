"""A word's curve, topics and posts, whether or not it ever led a topic."""

from collections import Counter
from collections.abc import Iterator

from stream_clda.query.history import Tally, history
from stream_clda.query.posts import Repeats, chosen_windows, collapse, post_page, segments_of
from stream_clda.query.records import SearchResult, TopicLink
from stream_clda.query.search_words import words_of
from stream_clda.query.timeline import draw
from stream_clda.query.topics import ranked_links
from stream_clda.query.view import View
from topics_schema.models import SegmentId

_TOPICS = 10

Hits = dict[SegmentId, list[int]]  # places in each segment


def search(
    view: View,
    query: str,
    window: str | None = None,
    *,
    group: str | None = None,
    offset: int = 0,
    limit: int = 20,
) -> SearchResult:
    """Posts that use all of the query's words. `window` and `group` narrow all but the curve."""
    every_segment = segments_of(history(view), None)
    words = words_of(view, query, every_segment)
    everywhere = _find(view, words, every_segment)
    segments = segments_of(chosen_windows(view, window), group)
    hits = {segment: everywhere[segment] for segment in segments if segment in everywhere}
    total = sum(map(len, hits.values()))
    return SearchResult(
        words=words,
        curve=draw(
            view, [_tally(each, everywhere) for each in history(view)], {0: " ".join(words)}
        ),
        topics=_topics(view, hits, total),
        posts=post_page(view, _repeats(view, hits), total, offset, limit, words),
    )


def _find(view: View, words: list[str], segments: list[SegmentId]) -> Hits:
    return {each: found for each in segments if words and (found := _places(view, each, words))}


def _places(view: View, segment: SegmentId, words: list[str]) -> list[int]:
    index = view.store.word_index
    places = list(index.places(segment, words[0]))
    for word in words[1:]:
        places = places and sorted(set(places).intersection(index.places(segment, word)))
    return places


def _tally(window: Tally, hits: Hits) -> Tally:
    count = sum(len(hits.get(segment, ())) for segment in window.segments)
    return Tally(window.start, window.end, window.posts, {0: count}, {0: count})


def _topics(view: View, hits: Hits, total: int) -> list[TopicLink]:
    counts: Counter[int | None] = Counter()
    for segment, places in hits.items():
        if assignments := view.store.assignments.get(segment):
            owners = dict(enumerate(view.owners(segment)))
            counts.update(map(owners.get, map(assignments.local.__getitem__, places)))
    return ranked_links(view, ((owner, count / total) for owner, count in counts.items()))[:_TOPICS]


def _repeats(view: View, hits: Hits) -> Iterator[Repeats]:
    for segment, places in hits.items():
        if assignments := view.store.assignments.get(segment):
            yield from collapse(segment, assignments, places)
