"""What every page needs to know before it is drawn."""

from msgspec import Struct

from stream_clda.query.view import View
from stream_clda.store.records import Progress
from stream_clda.times import SECOND, now
from topics_schema.settings import ModelSettings

_SILENCE = 30 * SECOND


class About(Struct, frozen=True):
    """`version` grows with every write to the state, and `sequence` when the topics change."""

    settings: ModelSettings
    simulated: bool
    live: bool  # a writer has reported lately
    at: str | None  # the end of the newest window in this view
    sequence: int
    version: int


def about(view: View) -> About:
    store = view.store
    return About(
        settings=view.settings,
        simulated=bool(store.simulated.get()),
        live=now() - (store.progress.get() or Progress()).updated < _SILENCE,
        at=view.iso(view.state.time),
        sequence=view.state.sequence,
        version=store.database.version,
    )
