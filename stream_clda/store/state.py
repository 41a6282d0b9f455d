"""One state folder, and all of its tables."""

import shutil
from pathlib import Path
from typing import Self

from stream_clda.errors import UserError
from stream_clda.store.archive import Archive
from stream_clda.store.database import Database
from stream_clda.store.log import DecisionLog
from stream_clda.store.records import Counts, Progress, Provisional, Segment
from stream_clda.store.table import Table
from stream_clda.store.word_index import WordIndex
from topics_schema.models import Assignments, SegmentId
from topics_schema.posts import Rejection
from topics_schema.settings import ModelSettings

FORMAT_VERSION = 1


class Store:
    """Open it for writing in one place at a time, and for reading anywhere.

    A reader sees the state as it was when opened, until `database.catch_up()`.
    """

    def __init__(self, folder: Path, *, writable: bool = False) -> None:
        if not writable:
            require_state(folder)
        if any(path.is_file() for path in (folder, *folder.parents)):
            raise UserError(f"A file is in the way of {folder}. Give --state a folder.")
        self.folder = folder
        self.database = database = Database(folder, writable=writable)
        self.transaction = database.transaction
        self.archive = Archive(database)
        self.log = DecisionLog(database)
        self.word_index = WordIndex(database)
        self.segments: Table[Segment] = Table(database, b"S", Segment)
        self.unfitted: Table[Segment] = Table(database, b"Q", Segment)
        self.unsealed: Table[SegmentId] = Table(database, b"q", SegmentId)
        self.assignments: Table[Assignments] = Table(database, b"G", Assignments)
        self.rejections: Table[Rejection] = Table(database, b"R", Rejection)  # by number
        self.positions: Table[str] = Table(database, b"I", str)  # by source key
        self.counts: Table[Counts] = Table(database, b"N", Counts)
        self.progress: Table[Progress] = Table(database, b"H", Progress)
        self.provisional: Table[Provisional] = Table(database, b"O", Provisional)
        self.saved_settings: Table[ModelSettings] = Table(database, b"Z", ModelSettings)
        self.simulated: Table[bool] = Table(database, b"Y", bool)  # the demo made this state
        self.unusable: Table[bool] = Table(database, b"u", bool)  # its one run had no usable post
        self.readings: Table[str] = Table(database, b"J", str)  # field options, by file
        self.excerpts: Table[list[tuple[int, int]]] = Table(database, b"r", list[tuple[int, int]])
        self.generation: Table[int] = Table(database, b"g", int)  # differs after each `clear`
        try:
            self._check_format()
        except UserError:
            self.close()
            raise

    def _check_format(self) -> None:
        version: Table[int] = Table(self.database, b"F", int)
        found = version.get()
        if found is None and self.database.writable:
            with self.transaction():
                version.put((), FORMAT_VERSION)
        elif found not in (None, FORMAT_VERSION):
            raise UserError(
                f"The state in {self.folder} has format {found}, and this release reads format "
                f"{FORMAT_VERSION}. Upgrade stream-clda."
            )

    @property
    def settings(self) -> ModelSettings:
        return self.saved_settings.get() or ModelSettings()

    @property
    def disposable(self) -> bool:
        """Whether the next run starts afresh."""
        return bool(self.simulated.get() or self.unusable.get())

    def clear(self) -> None:
        for cursor in self.folder.glob("webhook-*"):  # event ids start again
            cursor.unlink()
        for replay in self.folder.glob("replays/[0-9]*/"):  # they describe the old posts
            shutil.rmtree(replay)
        self.database.clear()
        self._check_format()
        with self.transaction():
            self.generation.put((), self.database.version)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def require_state(folder: Path) -> None:
    if not Database.exists(folder):
        raise UserError(
            f"There is no state in {folder}. Make one with `stream-clda run INPUT`, "
            "or name its folder with --state."
        )
