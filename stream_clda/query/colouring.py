"""Which global topic each word of a post speaks for."""

from collections.abc import Collection

from stream_clda.query.local_topics import Local
from stream_clda.query.records import Span
from stream_clda.query.view import View, id_text
from stream_clda.text.spans import word_spans

_OTHER_TOPICS = 0.2  # how much the segment's other topics count beside the post's own


def colour(
    view: View, text: str, candidates: list[Local], leading: int, marked: Collection[str]
) -> list[Span]:
    """Cut a text into spans. `leading` is the post's own topic among its segment's `candidates`."""
    spans, done = [], 0
    for start, end, word in word_spans(text):
        topic = view.visible(_likeliest(word, candidates, leading))
        if start >= done and (topic or word in marked):
            spans += [Span(text[done:start]), Span(text[start:end], id_text(topic), word in marked)]
            done = end
    return [span for span in (*spans, Span(text[done:])) if span.text]


def _likeliest(word: str, candidates: list[Local], leading: int) -> int | None:
    best, owner = 0.0, None
    for local in candidates:
        topic = local.topic
        if probability := topic.terms.get(word):
            weight = 1.0 if local.number == leading else _OTHER_TOPICS * topic.share
            if probability * weight > best:
                best, owner = probability * weight, local.owner
    return owner
