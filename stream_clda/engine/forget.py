"""Deletes posts by hand."""

from collections.abc import Iterable

from stream_clda.errors import UserError
from stream_clda.store.archive import Archive
from stream_clda.store.state import Store
from topics_schema.models import SegmentId
from topics_schema.posts import Removal


def removals_for(archive: Archive, ids: list[str]) -> tuple[list[Removal], list[SegmentId]]:
    """One removal for each id, and the segments that they touch. Each must name one post."""
    removals = [Removal(id=post_id) for post_id in dict.fromkeys(ids)]
    for post_id in ids:
        found = len(archive.named(post_id))
        if not found:
            raise UserError(f"No stored post has the id {post_id!r}, so nothing was forgotten.")
        if found > 1:
            raise UserError(
                f"The id {post_id!r} names {found} posts, so nothing was forgotten. A spreadsheet "
                "may have rounded the ids: model the original file, or a copy without that post."
            )
    chunks = [chunk for removal in removals for chunk in archive.chunks_under(removal)]
    return removals, sorted({chunk.segment for chunk in chunks})


def forgotten(removals: list[Removal]) -> str:
    """What to tell the user."""
    return f"Forgot {len(removals)} post{'s' * (len(removals) != 1)}."


def purge(store: Store, segments: Iterable[SegmentId]) -> None:
    """Rewrite the files that still hold these segments' removed text."""
    for segment in segments:
        store.archive.purge(segment)
        store.word_index.purge(segment)
