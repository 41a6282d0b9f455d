"""What every page needs to know before it is drawn."""

from msgspec import Struct

from stream_clda.query.view import View
from topics_schema.settings import ModelSettings


class About(Struct, frozen=True):
    """`version` grows with every write to the state, and `sequence` when the topics change."""

    settings: ModelSettings
    simulated: bool
    at: str | None  # the end of the newest window in this view
    sequence: int
    version: int


def about(view: View) -> About:
    state, version = view.state, view.store.database.version
    simulated = bool(view.store.simulated.get())
    return About(view.settings, simulated, view.iso(state.time), state.sequence, version)
