"""Says what a run could not use."""

import logging

from stream_clda.errors import UserError
from stream_clda.store.records import Counts
from stream_clda.store.state import Store

logger = logging.getLogger(__name__)

_QUOTED = 5  # rejections


def review(store: Store, before: Counts, *, excused: bool) -> None:
    """Warn of rejected items. An input with no usable post fails, unless it is `excused`."""
    after = store.counts.get() or Counts()
    rejected = after.rejected - before.rejected
    first = store.rejections.scan(before.rejected, before.rejected + _QUOTED)
    reasons = [f"{item.source}, {item.place}: {item.reason}" for item in first]
    used = (after.modelled, after.duplicates, after.deleted)
    if not excused and used == (before.modelled, before.duplicates, before.deleted):
        if not before.received:
            with store.transaction():  # so that the corrected command does not add to this
                store.unusable.put((), True)
        raise UserError(f"The input has no usable post. {_cause(before, after, reasons)}")
    for reason in reasons:
        logger.warning("Rejected %s", reason)
    if rejected > len(reasons):
        logger.warning(
            "%s were rejected in all. `stream-clda rejected` lists them.", f"{rejected:,}"
        )


def _cause(before: Counts, after: Counts, reasons: list[str]) -> str:
    if after.empty > before.empty:
        return (
            "Its posts hold only links, mentions, numbers or stop words. "
            "If the text is in another field, name it with --text-field."
        )
    if reasons:
        return f"{after.rejected - before.rejected:,} rejected, first {reasons[0]}"
    if after.ignored > before.ignored:
        return "Each item was no post, or was left out by --language or --keyword."
    return "It is empty."
