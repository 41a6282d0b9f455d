"""Stores posts by segment, accounts for every item, and knows which segments need a fit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec import structs

from stream_clda.engine.routing import Router
from stream_clda.store.archive import CHUNK_SIZE, digest_of, post_keys
from stream_clda.store.records import Chunk, Counts, Segment
from stream_clda.store.state import Store
from topics_schema.models import LocalModel, SegmentId
from topics_schema.posts import Batch, Post, Rejection, Removal


class Segmenter:
    """What it stores depends on the set of items, and not on their order or batches.

    Call it inside a transaction to save an input position with the same write. After a failed
    transaction, make a new one.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._router = Router(store.settings)
        self.counts = store.counts.get() or Counts()
        self.unfitted = {segment.id: segment for segment in store.unfitted.scan()}

    def add(self, batch: Batch, source: str, revision: int | None = None) -> None:
        """`revision` must grow from batch to batch; by default each segment counts its own."""
        with self._counting():
            self.counts.received += len(batch.posts) + len(batch.rejected) + batch.ignored
            self.counts.ignored += batch.ignored
            self._reject(batch.rejected)
            for removal in batch.removals:
                self._remove(removal, revision)
            segments, timeless = self._router.split(batch.posts)
            self._refuse(timeless, source, "it has no time, or one before the year 1000")
            for segment_id, posts in segments.items():
                segment = self._store.segments.get(segment_id) or Segment(segment_id)
                if segment.sealed:
                    self._refuse(posts, source, "its window is sealed, as --retention has passed")
                else:
                    self._extend(segment, self._unseen(posts), revision)

    def due(self, watermark: int) -> list[Segment]:
        """The segments that need a fit and end by the watermark, in the merger's order."""
        return [self.unfitted[id_] for id_ in sorted(self.unfitted) if id_.end <= watermark]

    def mark_fitted(self, model: LocalModel) -> None:
        """Posts that came or went during the fit leave the segment in need of another."""
        with self._counting():
            old = self._store.segments.get(model.segment) or Segment(model.segment)
            stale = old.digest != model.digest
            pending = min(old.pending, max(1, old.posts - model.posts)) if stale else 0
            self._change(old, fitted_digest=model.digest, pending=pending, empty=model.empty)

    def seal(self, before: int) -> None:
        """Drop the text of the fitted segments that end by a time. Their topics stay."""
        for segment_id in list(self._store.unsealed.scan(high=before)):
            if segment_id.end <= before and segment_id not in self.unfitted:
                self.seal_segment(segment_id)

    def seal_segment(self, segment_id: SegmentId) -> None:
        with self._counting():
            segment = self._store.segments.get(segment_id) or Segment(segment_id)
            for number in range(segment.chunks):
                self._store.archive.take_out(Chunk(segment_id, number), lambda _: True)
            self._store.assignments.delete(segment_id)
            self._store.word_index.delete(segment_id)
            self._store.unsealed.delete(segment_id)
            self._change(segment, sealed=True)

    @contextmanager
    def _counting(self) -> Iterator[None]:
        with self._store.transaction():
            yield
            self._store.counts.put((), self.counts)

    def _reject(self, rejections: Iterable[Rejection]) -> None:
        for rejection in rejections:
            self._store.rejections.put(self.counts.rejected, rejection)
            self.counts.rejected += 1

    def _refuse(self, posts: list[Post], source: str, reason: str) -> None:
        self._reject(Rejection(source, f"post {post.id}", reason) for post in posts)

    def _remove(self, removal: Removal, revision: int | None) -> None:
        archive = self._store.archive
        archive.bury(removal)
        for chunk in archive.chunks_under(removal):
            if keys := archive.take_out(chunk, partial(_is_removed, removal)):
                segment = self._store.segments[chunk.segment]
                self.counts.deleted += len(keys)
                self._revise(segment, keys, revision, posts=segment.posts - len(keys))

    def _unseen(self, posts: list[Post]) -> dict[bytes, Post]:
        """The posts that are neither removed nor already stored, by key."""
        archive = self._store.archive
        wanted = [post for post, gone in zip(posts, archive.buried(posts), strict=True) if not gone]
        keys = post_keys(wanted)
        stored = archive.contains(keys)
        unseen = {key: post for key, post, old in zip(keys, wanted, stored, strict=True) if not old}
        self.counts.deleted += len(posts) - len(wanted)
        self.counts.duplicates += len(wanted) - len(unseen)
        return unseen

    def _extend(self, segment: Segment, unseen: dict[bytes, Post], revision: int | None) -> None:
        if not unseen:
            return
        keys, posts = list(unseen), list(unseen.values())
        firsts = range(0, len(posts), CHUNK_SIZE)
        for number, first in enumerate(firsts, segment.chunks):
            part = slice(first, first + CHUNK_SIZE)
            self._store.archive.add(Chunk(segment.id, number), posts[part], keys[part])
        if not segment.chunks:
            self._store.unsealed.put(segment.id, segment.id)
        self._revise(
            segment,
            keys,
            revision,
            chunks=segment.chunks + len(firsts),
            posts=segment.posts + len(posts),
            pending=segment.pending + len(posts),
        )

    def _revise(
        self, segment: Segment, keys: list[bytes], revision: int | None, **changes: int
    ) -> None:
        """Record that the posts with these keys came or went."""
        revision = segment.revision + 1 if revision is None else revision
        self._change(segment, digest=digest_of(keys, segment.digest), revision=revision, **changes)

    def _change(self, old: Segment, **changes: object) -> None:
        """Save a changed segment, and keep the totals and the queue in step with it."""
        new = structs.replace(old, **changes)
        pending = min(new.pending, new.posts) if new.needs_fit else 0
        new = structs.replace(new, pending=pending, empty=min(new.empty, new.posts - pending))
        for sign, segment in ((-1, old), (1, new)):
            self.counts.pending += sign * segment.pending
            self.counts.empty += sign * segment.empty
            self.counts.modelled += sign * (segment.posts - segment.pending - segment.empty)
        self._store.segments.put(new.id, new)
        if new.needs_fit:
            self.unfitted[new.id] = new
            self._store.unfitted.put(new.id, new)
        elif self.unfitted.pop(new.id, None):
            self._store.unfitted.delete(new.id)


def _is_removed(removal: Removal, post: Post) -> bool:
    named = post.author == removal.author if removal.id is None else post.id == removal.id
    return named and post.version < removal.below
