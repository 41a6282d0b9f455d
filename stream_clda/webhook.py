"""Delivers events to a URL, in order and at least once, beside the stream and never in its way."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from itertools import islice
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from msgspec import json
from xxhash import xxh3_64_hexdigest

from stream_clda.errors import UserError
from stream_clda.query.events import event_row
from stream_clda.query.records import EventRow
from stream_clda.query.view import View
from stream_clda.store.files import write_whole
from stream_clda.store.state import Store

logger = logging.getLogger(__name__)

_TIMEOUT = 10.0  # seconds, for one request
_POLL = 0.25
_LONGEST_PAUSE = 60.0
_PARTING_PATIENCE = 3.0  # without a delivery, when the run has ended
_PAGE = 100


@contextmanager
def delivering(folder: Path, url: str | None) -> Iterator[None]:
    """Send a state's undelivered events for as long as this is open, and the rest as it closes."""
    if url is None:
        yield
        return
    courier = _Courier(folder, url)
    courier.start()
    try:
        yield
        courier.drain()
    finally:
        courier.stopped.set()


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.username or not url.isascii() or " " in url:
        raise UserError("--webhook needs a URL like https://HOST/PATH, with no user name in it.")


def cursor_file(folder: Path, url: str) -> Path:
    return folder / f"webhook-{xxh3_64_hexdigest(url.encode())}"


def last_delivered(cursor: Path) -> tuple[int, int]:
    sequence, number = (cursor.read_text() if cursor.exists() else "0-0").split("-")
    return int(sequence), int(number)


def save_delivered(cursor: Path, event_id: str) -> None:
    write_whole(cursor, event_id.encode())


class _NoRedirects(HTTPRedirectHandler):
    """A redirected POST would lose its body, and still look delivered."""

    def redirect_request(self, *_: object) -> None:
        return None


class _Courier(Thread):
    def __init__(self, folder: Path, url: str) -> None:
        super().__init__(daemon=True)
        check_url(url)
        self.stopped = Event()
        self._draining = Event()
        self._folder = folder
        self._url = url  # it may hold a secret, so it is neither logged nor stored
        self._cursor = cursor_file(folder, url)
        self._delivered = 0

    def drain(self) -> None:
        self._draining.set()
        delivered = -1
        while self.is_alive() and delivered < self._delivered:
            delivered = self._delivered
            self.join(_PARTING_PATIENCE)
        if self.is_alive():
            logger.warning("Some events have not reached the webhook. The next run sends them.")

    def run(self) -> None:
        with Store(self._folder) as store:
            while not self.stopped.is_set():
                last_look = self._draining.is_set()
                store.database.catch_up()
                if not self._send_page(store):
                    if last_look:
                        return
                    time.sleep(_POLL)

    def _send_page(self, store: Store) -> bool:
        """The cursor moves after the answer: a crash in between sends that event again."""
        sequence, number = last_delivered(self._cursor)
        events = list(islice(store.log.events.scan((sequence, number + 1)), _PAGE))
        view = View(store)
        for event in events:
            hidden = view.resolve(event.topic) in view.overlay.hidden
            if not hidden and not self._send(event_row(view, event)):
                break
            save_delivered(self._cursor, event.id)
            self._delivered += 1
        return bool(events)

    def _send(self, event: EventRow) -> bool:
        headers = {"Content-Type": "application/json", "Idempotency-Key": event.id}
        request = Request(self._url, json.encode(event), headers)
        pause = _POLL
        while not self.stopped.is_set():
            try:
                with build_opener(_NoRedirects).open(request, timeout=_TIMEOUT):
                    return True
            except (OSError, HTTPException) as error:
                if pause in (_POLL, _LONGEST_PAUSE):
                    logger.warning("The webhook failed, and will be tried again: %s", error)
            self.stopped.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        return False
