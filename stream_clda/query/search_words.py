"""The words of a search that the index can answer for."""

from collections.abc import Iterator
from itertools import islice

from stream_clda.errors import UserError
from stream_clda.query.view import View
from stream_clda.store.archive import post_keys
from stream_clda.store.records import Chunk
from stream_clda.text.stop_words import DEBRIS, listings
from stream_clda.text.words import find_words, normalise
from topics_schema.models import POST_KEY_SIZE, SegmentId

MOST_WORDS = 12
_SAMPLED_SEGMENTS = 8
_SAMPLED_USES = 15


def words_of(view: View, query: str, segments: list[SegmentId]) -> list[str]:
    """Stop words are left out, unless the query is one word."""
    words = _split(query.replace("_", " "))
    if len(words) > MOST_WORDS:
        raise UserError(f"A search takes up to {MOST_WORDS} words. For a whole text, use infer.")
    if len(words) < 2:
        return list(words)
    words -= DEBRIS | _split(" ".join(view.settings.stop_words))
    return sorted(w for w in words if w not in listings() or _is_indexed(view, w, segments))


def _split(text: str) -> set[str]:
    return {word for _, _, word in find_words(normalise(text))}


def _is_indexed(view: View, word: str, segments: list[SegmentId]) -> bool:
    """Whether this model keeps some language's stop word in most of the posts that use it.

    English posts keep the German "war", and a few Spanish posts among them keep "the".
    """
    if not any(view.store.word_index.count(segment, word) for segment in segments):
        return False
    uses = (use for each in segments[:_SAMPLED_SEGMENTS] for use in _uses(view, word, each))
    sample = list(islice(uses, _SAMPLED_USES))
    return 2 * sum(sample) >= len(sample)


def _uses(view: View, word: str, segment: SegmentId) -> Iterator[bool]:
    """For each of a segment's first posts that uses a word, whether the index says so."""
    assignments = view.store.assignments.get(segment)
    places = set(view.store.word_index.places(segment, word))
    for post in view.store.archive.chunk(Chunk(segment, 0)):
        if assignments and word in post.text.lower() and word in _split(post.text):
            yield assignments.keys.find(post_keys([post])[0]) // POST_KEY_SIZE in places
