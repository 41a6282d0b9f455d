"""Where a model is read, and how commands reach its one writer."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from stream_clda.errors import UserError
from stream_clda.store.database import StateInUseError
from stream_clda.store.inbox import Inbox
from stream_clda.store.state import Store, require_state
from topics_schema.commands import Command

_PATIENCE = 300.0  # seconds
_POLL = 0.05


class Backend(Protocol):
    @property
    def folder(self) -> Path:
        """A state folder, to open for reading."""

    def send(self, command: Command) -> str:
        """Have the writer execute a command, and return its answer. A refusal is raised."""

    def close(self) -> None: ...


class FolderBackend:
    """A state of the embedded runtime, with or without a running writer."""

    def __init__(self, folder: Path) -> None:
        require_state(folder)
        self.folder = folder

    def send(self, command: Command) -> str:
        inbox = Inbox(self.folder)
        ticket = inbox.post(command)
        deadline = time.monotonic() + _PATIENCE
        try:
            while time.monotonic() < deadline:
                self._answer_if_idle(inbox)
                if (reply := inbox.reply(ticket)) is not None:
                    return reply
                time.sleep(_POLL)
        finally:
            inbox.withdraw(ticket)
        raise UserError(f"The process that writes to {self.folder} did not answer. Try again.")

    def _answer_if_idle(self, inbox: Inbox) -> None:
        with suppress(StateInUseError), Store(self.folder, writable=True) as store:
            from stream_clda.engine.writer import Writer

            inbox.answer(Writer(store).execute)

    def close(self) -> None:
        """It holds nothing open."""
