"""What users ask of the one writer."""

from msgspec import Struct


class Rename(Struct, frozen=True, tag="rename"):
    topic: int
    label: str


class Hide(Struct, frozen=True, tag="hide"):
    topic: int
    hidden: bool = True


class Merge(Struct, frozen=True, tag="merge"):
    topic: int
    into: int


class Undo(Struct, frozen=True, tag="undo"):
    """Takes back the last edit, or the last one of `topic`."""

    topic: int | None = None


class Recluster(Struct, frozen=True, tag="recluster"):
    everything: bool = False


class Forget(Struct, frozen=True, tag="forget"):
    ids: list[str]


Edit = Rename | Hide | Merge
TopicCommand = Edit | Undo | Recluster
Command = TopicCommand | Forget
