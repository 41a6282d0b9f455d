"""The commands that change a model, through its one writer."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from stream_clda.cli.options import Location
from stream_clda.cli.terminal import harmless

if TYPE_CHECKING:
    from topics_schema.commands import Command

TopicId = Annotated[int, Argument(metavar="ID", min=1, max=2**53)]


def rename(
    topic: TopicId, label: Annotated[str, Argument(metavar="LABEL")], location: Location
) -> None:
    """Give a global topic a label of your own."""
    from topics_schema.commands import Rename

    _send(location, Rename(topic, label))


def hide(topic: TopicId, location: Location) -> None:
    """Leave a global topic out of lists, charts and events."""
    from topics_schema.commands import Hide

    _send(location, Hide(topic))


def unhide(topic: TopicId, location: Location) -> None:
    """Show a hidden topic again."""
    from topics_schema.commands import Hide

    _send(location, Hide(topic, hidden=False))


def merge(
    topic: TopicId,
    into: Annotated[int, Argument(metavar="INTO", min=1, max=2**53)],
    location: Location,
) -> None:
    """Count one global topic as part of another."""
    from topics_schema.commands import Merge

    _send(location, Merge(topic, into))


def undo(
    location: Location,
    topic: Annotated[int | None, Argument(metavar="ID", min=1, max=2**53)] = None,
) -> None:
    """Take back the last rename, hide or merge, or one topic's last."""
    from topics_schema.commands import Undo

    _send(location, Undo(topic))


def forget(ids: Annotated[list[str], Argument(metavar="POST_ID")], location: Location) -> None:
    """Delete posts for good, and fit their segments again."""
    from topics_schema.commands import Forget

    _send(location, Forget(ids))


def recluster(
    location: Location,
    everything: Annotated[
        bool, Option("--all", help="Cover all of history, not only the last windows.")
    ] = False,
) -> None:
    """Run full k-means over the local topics now."""
    from topics_schema.commands import Recluster

    _send(location, Recluster(everything))


def _send(location: Location, command: Command) -> None:
    with location.backend() as backend:
        print(harmless(backend.send(command)))
