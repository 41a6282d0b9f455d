"""What `CLDA.fit` does about a state that holds posts already. It never drops any unasked."""

from collections.abc import Iterator, Sequence
from itertools import compress

from stream_clda.engine.fit import tokens_of
from stream_clda.engine.routing import Router
from stream_clda.engine.settings import Requested, confirm, resolve
from stream_clda.engine.startup import Opener, read_options_for
from stream_clda.errors import UserError
from stream_clda.sources.finite import FiniteSource
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.store.archive import post_keys
from stream_clda.store.state import Store
from topics_schema.posts import Batch

_OTHER_WAYS = "To start afresh, call fit(data, overwrite=True), or name another state."


def has_words(store: Store) -> bool:
    """A first try with the wrong text field can leave only empty posts."""
    return any(segment.posts > segment.empty for segment in store.segments.scan())


def clear_if_usable(store: Store, requested: Requested, read: ReadOptions, opener: Opener) -> None:
    """All of the data is read first, as its last row can still make it fail."""
    settings = resolve(requested)
    router, usable, cause = Router(settings), False, ""
    for batch in _batches(opener(read_options_for(settings, read))):
        cause = cause or "".join(f" {r.place}: {r.reason}." for r in batch.rejected[:1])
        segments = [] if usable else router.split(batch.posts)[0].values()
        usable = usable or any(tokens_of(posts, settings).vocabulary for posts in segments)
    if not usable:
        raise UserError(f"The data has no usable post, so the model is left as it was.{cause}")
    store.clear()


def require_no_others(
    store: Store, requested: Requested, read: ReadOptions, opener: Opener
) -> None:
    """Refuse unless the settings are the same, and the data has each of the state's posts."""
    try:
        settings = confirm(requested, store.settings)
    except UserError as error:
        raise UserError(f"{error} {_OTHER_WAYS}") from None
    shared: set[bytes] = set()
    for batch in _batches(opener(read_options_for(settings, read))):
        keys = post_keys(batch.posts)
        shared.update(compress(keys, store.archive.contains(keys)))
    if others := sum(segment.posts for segment in store.segments.scan()) - len(shared):
        raise UserError(
            f"{store.folder} holds posts that are not in this data ({others:,}). Add to them with "
            f"partial_fit(data), or read them with CLDA.open(state). {_OTHER_WAYS}"
        )


def _batches(sources: Sequence[Source]) -> Iterator[Batch]:
    for source in sources:
        if not (isinstance(source, FiniteSource) and source.rereadable):
            raise UserError(
                f"{source.name} can be read only once, so it cannot be checked against the "
                "model that exists. Add it with partial_fit(data), or name another state."
            )
        yield from source.batches()
