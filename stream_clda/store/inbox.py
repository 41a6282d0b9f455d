"""Carries commands to whichever process is writing, as files in the state folder."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path

from msgspec import DecodeError, Struct, json

from stream_clda.errors import UserError
from stream_clda.store.files import write_whole
from topics_schema.commands import Command


class Reply(Struct):
    message: str
    refused: bool = False

    def accepted(self) -> str:
        if self.refused:
            raise UserError(self.message)
        return self.message


class Inbox:
    def __init__(self, state_folder: Path) -> None:
        self._folder = state_folder / "commands"

    def post(self, command: Command) -> str:
        """Leave a command, and return the ticket for its reply."""
        ticket = f"{time.time_ns()}-{uuid.uuid4().hex}"
        self._folder.mkdir(exist_ok=True)
        self._publish(f"{ticket}.command", command)
        return ticket

    def withdraw(self, ticket: str) -> None:
        (self._folder / f"{ticket}.command").unlink(missing_ok=True)

    def reply(self, ticket: str) -> str | None:
        """The writer's answer, if it has come. A refusal is raised."""
        path = self._folder / f"{ticket}.reply"
        if not path.exists():
            return None
        reply = json.decode(path.read_bytes(), type=Reply)
        path.unlink()
        return reply.accepted()

    def answer(self, execute: Callable[[Command], str]) -> None:
        """Execute each waiting command at most once, oldest first."""
        for path in sorted(self._folder.glob("*.command")):
            try:
                request = path.read_bytes()
                path.unlink()
            except FileNotFoundError:  # withdrawn meanwhile
                continue
            try:
                reply = Reply(execute(_decoded(request)))
            except UserError as refusal:
                reply = Reply(str(refusal), refused=True)
            self._publish(f"{path.stem}.reply", reply)

    def _publish(self, name: str, record: Struct) -> None:
        write_whole(self._folder / name, json.encode(record))


def _decoded(request: bytes) -> Command:
    try:
        command: Command = json.decode(request, type=Command)
    except DecodeError as error:
        raise UserError(f"The writer cannot read that command: {error}.") from None
    return command
