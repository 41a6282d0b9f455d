"""Runs the engine's own fit and merger on a sample, away from the state."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stream_clda.engine.fit import fit_segment
from stream_clda.engine.merger import Merger
from stream_clda.evaluation.sample import Part
from stream_clda.query.records import TopicRow
from stream_clda.query.topics import list_topics
from stream_clda.query.view import View
from stream_clda.store.state import Store
from stream_clda.topics.method import method_of
from stream_clda.topics.space import Space
from topics_schema.models import LocalModel, Terms
from topics_schema.settings import ModelSettings


@dataclass(frozen=True)
class Merged:
    topics: list[TopicRow]
    centroids: dict[int, Terms]
    owners: list[int | None]  # of each local topic, model after model


def fit_parts(
    parts: Sequence[Part], settings: ModelSettings, saved: ModelSettings, pool: Executor
) -> list[LocalModel]:
    """A model follows from its posts and settings alone, so a stored one is not fitted again."""

    def fit(part: Part) -> LocalModel:
        if part.model and settings == saved:
            return part.model
        return fit_segment(part.segment, 1, part.posts, settings).model

    return list(pool.map(fit, parts))


def merge(models: Sequence[LocalModel], settings: ModelSettings) -> Merged:
    """The merger works in a scratch state, which never holds a post's text."""
    with (
        TemporaryDirectory(prefix="stream-clda-") as folder,
        Store(Path(folder), writable=True) as store,
    ):
        _merge_into(store, models, settings)
        view = View(store)
        topics = list_topics(view)
        return Merged(
            topics,
            {int(topic.id): store.log.centroids[int(topic.id)].terms for topic in topics},
            [owner for model in models for owner in view.owners(model.segment)],
        )


def _merge_into(store: Store, models: Sequence[LocalModel], settings: ModelSettings) -> None:
    with store.transaction():
        store.saved_settings.put((), settings)
    merger = Merger(store)
    for _, window in groupby(models, key=lambda model: model.segment.start):
        with store.transaction():
            store.log.append(merger.merge(list(window)))
    if decision := merger.finish():
        with store.transaction():
            store.log.append(decision)


def closeness(models: Sequence[LocalModel], merged: Merged, settings: ModelSettings) -> float:
    """The mean cosine between a post's local topic and its global one, or 0 if it has none."""
    members = [local for model in models for local in model.topics]
    centres = [merged.centroids.get(owner or 0, {}) for owner in merged.owners]
    terms = [local.terms for local in members]
    rows = Space(method_of(settings).compared_terms).rows([*terms, *centres])
    cosines = rows[: len(members)].multiply(rows[len(members) :]).sum(axis=1).A1
    return float(np.average(cosines, weights=[local.posts for local in members]))
