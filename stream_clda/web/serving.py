"""The process that `serve_in_background` starts."""

from pathlib import Path
from threading import Lock

from stream_clda.children import Parent
from stream_clda.errors import UserError
from stream_clda.store.inbox import Reply
from stream_clda.web.address import listen, token_for, url_of
from stream_clda.web.server import Opening, run_app
from topics_schema.commands import Command


class ParentBackend:
    def __init__(self, parent: Parent, folder: Path) -> None:
        self.folder = folder
        self._parent = parent
        self._turn = Lock()

    def send(self, command: Command) -> str:
        with self._turn:
            self._parent.send(command)
            reply: Reply = self._parent.receive(Reply)
        return reply.accepted()

    def close(self) -> None:
        """The parent closes the real one."""


def main() -> None:
    parent = Parent()
    opening: Opening = parent.receive(Opening)
    try:
        token = token_for(opening.host)
        listener = listen(opening.host, opening.port)
    except UserError as refusal:
        return parent.send(Reply(str(refusal), refused=True))
    parent.send(Reply(url_of(listener)))

    from stream_clda.web.app import create_app  # slow, and the writer need not wait for it

    backend = ParentBackend(parent, Path(opening.folder))
    return run_app(create_app(backend, token=token), listener)


if __name__ == "__main__":
    main()
