"""Settles a state's settings, and opens its inputs accordingly."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from stream_clda.engine.settings import Requested, confirm, resolve
from stream_clda.engine.survey import stream_window, survey_ahead
from stream_clda.engine.windows import NO_WINDOW
from stream_clda.errors import UserError
from stream_clda.sources.finite import FiniteSource
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.store.state import Store
from topics_schema.settings import ModelSettings

logger = logging.getLogger(__name__)

Opener = Callable[[ReadOptions], Sequence[Source]]


def prepare(
    store: Store, requested: Requested, read: ReadOptions, opener: Opener
) -> Sequence[Source]:
    """The sources to give to `run_embedded`."""
    settings, fixed = settings_for(store, requested)
    sources = opener(read_options_for(settings, read))
    if settings.kmeans_start == "lda" and any(source.live for source in sources):
        raise UserError("--kmeans-start lda needs the whole corpus. Give files, not a live stream.")
    files = [source for source in sources if isinstance(source, FiniteSource) and source.rereadable]
    automatic = not fixed and "window" not in requested
    if automatic and not stream_window(sources):
        window, sources = survey_ahead(sources, store.folder)
    else:
        window = stream_window(sources) or settings.window
        for file in files:
            if not (fixed and store.positions.get(file.key)):
                file.rehearse()
    if automatic:
        settings = structs.replace(settings, window=window)
        logger.info("Using windows of %s. Choose another size with --window.", window)
    if not fixed:
        _begin(store, settings, sources)
    _note_reading(store, files, read)
    return sources


def _begin(store: Store, settings: ModelSettings, sources: Sequence[Source]) -> None:
    if store.simulated.get():
        logger.info("Replacing the demo's simulated posts in %s.", store.folder)
    if store.disposable:
        store.clear()
    with store.transaction():
        store.saved_settings.put((), settings)
        for source in sources:
            store.positions.delete(source.key)


def _note_reading(store: Store, files: Sequence[FiniteSource], read: ReadOptions) -> None:
    """Read another way, a file gives other posts, and the earlier ones stay."""
    reading = repr(
        (read.text_field, read.time_field, read.id_field, read.date_order, read.encoding)
    )
    origins = {file.origin: file.name for file in files if file.origin}
    if names := [n for o, n in origins.items() if store.readings.get(o) not in (None, reading)]:
        logger.warning(
            "%s was added to this state before, with other field, date or encoding options. A post "
            "that now reads differently is stored twice. To avoid that, give --state a new folder.",
            names[0],
        )
    with store.transaction():
        for origin in origins:
            store.readings.put(origin, reading)


def settings_for(store: Store | None, requested: Requested) -> tuple[ModelSettings, bool]:
    """The settings, and whether they are fixed already, which a state's first post does."""
    if store is None or store.disposable or store.segments.last() is None:
        return resolve(requested), False
    return confirm(requested, store.settings), True


def read_options_for(settings: ModelSettings, read: ReadOptions) -> ReadOptions:
    return replace(
        read,
        timezone=settings.timezone,
        group_field=settings.segment_by,
        time_required=settings.window != NO_WINDOW,
    )
