"""Users' edits. They lie over the model, so that they last and can be undone."""

from collections.abc import Callable, Iterable

from msgspec import structs

from stream_clda.errors import UserError
from topics_schema.commands import Edit, Hide, Merge, Rename, Undo

LONGEST_LABEL = 200


class Overlay:
    def __init__(self, edits: Iterable[Edit]) -> None:
        self.labels: dict[int, str] = {}
        self.hidden: set[int] = set()
        self.merged: dict[int, int] = {}  # into another topic, which may be merged in turn
        for edit in edits:
            match edit:
                case Rename(topic, label):
                    self.labels[topic] = label
                case Hide(topic, True):
                    self.hidden.add(topic)
                case Hide(topic, False):
                    self.hidden.discard(topic)
                case Merge(topic, into):
                    self.merged[topic] = into

    @property
    def edited(self) -> set[int]:
        return {*self.labels, *self.hidden, *self.merged, *self.merged.values()}

    def target(self, topic: int) -> int:
        while topic in self.merged:
            topic = self.merged[topic]
        return topic


def edited(edits: list[Edit], command: Edit | Undo, current: Callable[[int], int]) -> list[Edit]:
    """The edits after a command. `current` follows the merger's redirects, or refuses an id."""
    if isinstance(command, Undo):
        return _undone(edits, None if command.topic is None else current(command.topic))
    overlay = Overlay(edits)
    command = structs.replace(command, topic=overlay.target(current(command.topic)))
    if isinstance(command, Rename):
        command = Rename(command.topic, " ".join(command.label.split()))
        if not 0 < len(command.label) <= LONGEST_LABEL:
            raise UserError(f"A label needs from 1 to {LONGEST_LABEL} characters.")
    elif isinstance(command, Merge):
        command = Merge(command.topic, overlay.target(current(command.into)))
        if command.topic == command.into:
            raise UserError("Those are one topic already. Name two different ones.")
    return [*edits, command]


def _undone(edits: list[Edit], topic: int | None) -> list[Edit]:
    for place in reversed(range(len(edits))):
        edit = edits[place]
        if topic in (None, edit.topic, edit.into if isinstance(edit, Merge) else None):
            return edits[:place] + edits[place + 1 :]
    raise UserError("There is no edit to undo" + (f" for topic {topic}." if topic else "."))


def confirmation(command: Edit | Undo) -> str:
    match command:
        case Rename(topic, _):
            return f"Renamed topic {topic}."
        case Hide(topic, hidden):
            return f"Topic {topic} is {'hidden' if hidden else 'shown again'}."
        case Merge(topic, into):
            return f"Merged topic {topic} into {into}."
    return "Undid the last edit."
