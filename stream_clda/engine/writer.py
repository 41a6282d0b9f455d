"""The embedded runtime's one writer: each of its steps is one atomic write."""

from collections.abc import Callable

from stream_clda.engine.fit import Fitted, fit_segment
from stream_clda.engine.forget import forgotten, purge, removals_for
from stream_clda.engine.merger import Merger
from stream_clda.engine.segmenter import Segmenter
from stream_clda.sources.source import Source
from stream_clda.store.records import Segment
from stream_clda.store.state import Store
from stream_clda.topics.edits import confirmation
from topics_schema.commands import Command, Forget, Recluster
from topics_schema.decisions import Decision
from topics_schema.models import LocalModel, SegmentId
from topics_schema.posts import Batch, Post
from topics_schema.settings import ModelSettings

Fit = Callable[[SegmentId, int, list[Post], ModelSettings, int], Fitted]


class Writer:
    def __init__(self, store: Store, fit: Fit = fit_segment) -> None:
        self.store = store
        self.settings = store.settings
        self.segmenter = Segmenter(store)
        self._fit = fit
        self._merger = Merger(store)
        self._forgotten: dict[SegmentId, int] = {}  # earlier revisions held a forgotten post

    def add(self, batch: Batch, source: Source) -> None:
        """Posts are saved with their position: after a crash, reading resumes just past them."""
        with self.store.transaction():
            self.segmenter.add(batch, source.name)
            if batch.position is not None:
                self.store.positions.put(source.key, batch.position)

    def fit(self, segment: Segment, threads: int = 1) -> Fitted:
        """It writes nothing, so any thread may call it."""
        posts = self.store.archive.posts(segment.id)
        return self._fit(segment.id, segment.revision, posts, self.settings, threads)

    def merge(self, fits: list[Fitted]) -> None:
        """A window is merged and marked fitted together: a crash before that fits it again."""
        fits = [fitted for fitted in fits if self._is_wanted(fitted.model)]
        if not fits:
            return
        with self.store.transaction():
            self.store.log.append(self._merger.merge([fitted.model for fitted in fits]))
            for fitted in fits:
                fitted.save(self.store)
                self.segmenter.mark_fitted(fitted.model)

    def _is_wanted(self, model: LocalModel) -> bool:
        """A delete or a `forget` can overtake a fit that is under way."""
        oldest = self._forgotten.get(model.segment, 0)
        return model.segment in self.segmenter.unfitted and model.revision >= oldest

    def finish(self) -> None:
        """End a finite input."""
        start = None
        if self.settings.kmeans_start == "lda" and self._merger.unfinished:
            from stream_clda.engine.corpus_start import corpus_topics

            start = corpus_topics(self.store)
        if decision := self._merger.finish(start):
            self._append(decision)

    def execute(self, command: Command) -> str:
        if isinstance(command, Forget):
            return self._forget(command.ids)
        decision = self._merger.execute(command)
        self._append(decision)
        self.store.database.sync()
        return outcome(command, decision)

    def _append(self, decision: Decision) -> None:
        with self.store.transaction():
            self.store.log.append(decision)

    def _forget(self, ids: list[str]) -> str:
        removals, segment_ids = removals_for(self.store.archive, ids)
        self.segmenter.add(Batch(removals=removals), "forget")
        for segment_id in segment_ids:
            segment = self.store.segments[segment_id]
            self._forgotten[segment_id] = segment.revision
            if segment.needs_fit and segment.fitted_digest is not None:
                self.merge([self.fit(segment)])
        purge(self.store, segment_ids)
        return forgotten(removals)


def outcome(command: Command, decision: Decision) -> str:
    """What to tell the user whose command led to a decision."""
    assert not isinstance(command, Forget)
    if isinstance(command, Recluster):
        kinds = [event.kind for event in decision.events]
        return f"Reclustered: {kinds.count('merged')} topics merged, {kinds.count('split')} split."
    return confirmation(command)
