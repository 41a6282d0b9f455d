"""The posts that an evaluation reads: all of them, or a seeded sample of a large state."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nsmallest
from random import Random

from stream_clda.evaluation.records import Coverage
from stream_clda.store.archive import canonical
from stream_clda.store.records import Chunk, Segment
from stream_clda.store.state import Store
from topics_schema.models import LocalModel, SegmentId
from topics_schema.posts import Post

MOST_SEGMENTS = 256
MOST_SIZE = 5_000_000  # tokens, and one more for each post
_LEAST_SEGMENTS = 4  # in a sample, so that no huge one fills it


@dataclass(frozen=True)
class Part:
    """A segment's posts in canonical order, with their stored model if they are all of it."""

    segment: SegmentId
    posts: list[Post]
    model: LocalModel | None


@dataclass(frozen=True)
class Sample:
    parts: list[Part]  # in the merger's order
    coverage: Coverage
    sealed: int  # segments whose text is gone
    cut: bool  # a limit left out some posts that could have been scored


@dataclass(frozen=True)
class _Candidate:
    segment: Segment
    size: float


def draw_sample(store: Store, seed: int, most_size: int = MOST_SIZE) -> Sample:
    random = Random(seed)
    drawn = nsmallest(MOST_SEGMENTS + 1, _candidates(store), key=lambda _: random.random())
    parts = [_read(store, *quota, random) for quota in _quotas(drawn[:MOST_SEGMENTS], most_size)]
    segments = posts = sealed = 0
    for segment in _fitted(store):
        segments, posts, sealed = segments + 1, posts + segment.posts, sealed + segment.sealed
    coverage = Coverage(len(parts), sum(len(part.posts) for part in parts), segments, posts, seed)
    cut = coverage.posts < sum(candidate.segment.posts for candidate in drawn)
    return Sample(sorted(parts, key=lambda part: part.segment), coverage, sealed, cut)


def _fitted(store: Store) -> Iterator[Segment]:
    return (each for each in store.segments.scan() if each.posts and each.fitted_digest)


def _candidates(store: Store) -> Iterator[_Candidate]:
    for segment in _fitted(store):
        fit = None if segment.sealed else store.log.memberships.get(segment.id)
        if fit and fit.tokens:
            yield _Candidate(segment, segment.posts * (1 + fit.tokens / fit.posts))


def _quotas(candidates: list[_Candidate], left: float) -> Iterator[tuple[Segment, int]]:
    """How many posts to take of each segment, until the next one would not fit."""
    everything = sum(candidate.size for candidate in candidates) <= left
    largest = left if everything else left / min(len(candidates), _LEAST_SEGMENTS)
    for candidate in candidates:
        size = min(candidate.size, largest)
        left -= size
        if left < -1:
            return
        yield candidate.segment, max(1, round(candidate.segment.posts * size / candidate.size))


def _read(store: Store, segment: Segment, wanted: int, random: Random) -> Part:
    posts: list[Post] = []
    for number in random.sample(range(segment.chunks), segment.chunks):
        if len(posts) >= wanted:
            break
        posts += store.archive.chunk(Chunk(segment.id, number))
    whole = wanted == segment.posts and not segment.needs_fit
    model = store.log.models[segment.id] if whole else None
    return Part(segment.id, canonical(posts[:wanted]), model)
