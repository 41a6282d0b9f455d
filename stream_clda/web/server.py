"""Serves the web view, in this process or beside a writer."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socket import socket
from threading import Thread
from typing import TYPE_CHECKING

from msgspec import Struct

from stream_clda.children import Child
from stream_clda.engine.backend import Backend
from stream_clda.errors import UserError
from stream_clda.store.inbox import Reply
from stream_clda.web.address import listen, token_for, url_of
from topics_schema.commands import Command

if TYPE_CHECKING:
    from fastapi import FastAPI

logger = logging.getLogger(__name__)


class Opening(Struct):
    """The first message to the serving process."""

    folder: str
    host: str
    port: int


def serve(backend: Backend, host: str, port: int) -> None:
    """Serve until SIGINT or SIGTERM."""
    from stream_clda.web.app import create_app

    token = token_for(host)
    with listen(host, port) as listener:
        logger.info("The web view is at %s", url_of(listener))
        run_app(create_app(backend, token=token), listener)


def run_app(app: FastAPI, listener: socket) -> None:
    import uvicorn

    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    gc.freeze()  # A long answer makes many objects, and each collection would visit FastAPI's too.
    gc.set_threshold(100_000)
    uvicorn.Server(config).run([listener])


@contextmanager
def serve_in_background(backend: Backend, host: str, port: int) -> Iterator[str]:
    """Give the URL of a server that has its own process, so it never waits for the writer's GIL.

    The page's commands reach `backend.send` on a thread of this process.
    """
    with Child("stream_clda.web.serving") as child:
        child.send(Opening(str(backend.folder.absolute()), host, port))
        reply = child.receive(Reply) or Reply("The web view did not start.", refused=True)
        url = reply.accepted()
        Thread(target=_relay, args=(child, backend), daemon=True).start()
        yield url


def _relay(child: Child, backend: Backend) -> None:
    with suppress(BrokenPipeError, ValueError):  # the child was stopped during a command
        while (command := child.receive(Command)) is not None:
            child.send(_execute(command, backend))


def _execute(command: Command, backend: Backend) -> Reply:
    try:
        return Reply(backend.send(command))
    except UserError as refusal:
        return Reply(str(refusal), refused=True)
    except Exception:  # the page is waiting for an answer
        logger.exception("A command from the web view failed")
        return Reply("The command failed. The terminal that runs stream-clda says why.", True)
