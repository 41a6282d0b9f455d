"""The open window's shares, before it is fitted."""

import time
from collections import Counter
from collections.abc import Iterable
from math import ceil

from stream_clda.store.records import Chunk, Provisional, Segment
from stream_clda.store.state import Store
from stream_clda.topics.mixer import Mixer
from topics_schema.posts import NO_TIME, Post

_SAMPLE = 3000  # posts
_REST = 10  # times as long as the last estimate took
_SHORTEST_REST, _LONGEST_REST = 1.0, 10.0  # seconds


class Estimates:
    """Keeps the stored estimate fresh, in a small part of the caller's time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._next = 0.0

    def refresh(self, unfitted: Iterable[Segment]) -> None:
        if (started := time.monotonic()) < self._next:
            return
        _save(self._store, estimate(self._store, unfitted))
        rest = _REST * (time.monotonic() - started)
        self._next = started + max(_SHORTEST_REST, min(rest, _LONGEST_REST))


def estimate(store: Store, unfitted: Iterable[Segment]) -> Provisional | None:
    """Fold a sample of the fullest open window into the current topics."""
    state = store.log.state
    ahead = [s for s in unfitted if s.fitted_digest is None and s.id.start >= state.time > NO_TIME]
    sizes: Counter[int] = Counter()
    for segment in ahead:
        sizes[segment.id.start] += segment.posts
    if not ahead or not state.live:
        return None
    [(start, size)] = sizes.most_common(1)
    segments = [segment for segment in ahead if segment.id.start == start]
    posts = _sample(store, segments, ceil(size / _SAMPLE))
    if not posts:
        return None
    centroids = [store.log.centroids[topic] for topic in state.live]
    mixer = Mixer(centroids, state.live, store.settings.stop_words)
    shares = zip(mixer.topic_ids, mixer.weights(posts).mean(axis=0).tolist(), strict=True)
    return Provisional(start, segments[0].id.end, size, {t: round(s, 6) for t, s in shares if s})


def _save(store: Store, provisional: Provisional | None) -> None:
    if provisional != store.provisional.get():
        with store.transaction():
            if provisional:
                store.provisional.put((), provisional)
            else:
                store.provisional.delete(())


def _sample(store: Store, segments: list[Segment], step: int) -> list[Post]:
    chunks = [Chunk(segment.id, number) for segment in segments for number in range(segment.chunks)]
    return [post for chunk in chunks[::step] for post in store.archive.chunk(chunk)]
