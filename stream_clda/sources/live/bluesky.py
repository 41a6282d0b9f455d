"""Bluesky's Jetstream, version 2."""

import logging
from contextlib import suppress
from typing import Any

import aiohttp
from yarl import URL

from stream_clda.errors import UserError
from stream_clda.sources.dates import TimeReader
from stream_clda.sources.live.connection import BusyError, Link, is_busy, parse_address
from stream_clda.sources.live.outbox import Item
from stream_clda.sources.platforms.bluesky import POSTS
from stream_clda.sources.records import MAX_RECORD_BYTES, Record, RecordError
from stream_clda.sources.values import parse_json
from stream_clda.times import DAY, now, to_iso

log = logging.getLogger(__name__)

_DEFAULT_HOST = "jetstream.us-east.bsky.network"
_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
_read_time = TimeReader().read


class Jetstream:
    """Its position is the last event's sequence number and time."""

    quiet_advice = "Check --language and --keyword, and that the host is a Jetstream."

    def __init__(self, address: str) -> None:
        url = parse_address(address or _DEFAULT_HOST, ("wss", "ws"), "bluesky:wss://HOST")
        if url.path == "/subscribe":
            raise UserError("/subscribe is Jetstream's old protocol. Give the host without a path.")
        self._url = url.with_path(_PATH) if url.path == "/" else url
        self.name = f"bluesky:{url.origin()}"
        self.resume(None)

    def resume(self, position: str | None) -> None:
        self._seq, self._time = map(int, (position or "0 0").split())
        self._by_time = not self._seq
        self._warned = False

    async def follow(self, link: Link) -> None:
        try:
            await self._listen(link)
        except aiohttp.WSServerHandshakeError as refusal:
            if is_busy(refusal.status):
                raise BusyError(refusal.status, refusal.headers or {}) from None
            if refusal.status != 400 or self._by_time:
                raise UserError(
                    f"{self.name} refused the connection (HTTP {refusal.status}). "
                    "Check that it is a Jetstream host with version 2 of the protocol."
                ) from None
            # CursorTooOld. A time is never too old: the server starts from what it still has.
            self._by_time = True
            self._warn_of_gap()
            await self.follow(link)

    async def _listen(self, link: Link) -> None:
        async with link.session.ws_connect(
            self._address(), heartbeat=link.timing.dead / 1.5, max_msg_size=2 * MAX_RECORD_BYTES
        ) as socket:
            link.accepted = True
            self._time = self._time or now()
            async for message in socket:
                if message.type is aiohttp.WSMsgType.ERROR:
                    raise aiohttp.ClientError(str(message.data))
                data = message.data
                await self._receive(data.encode() if isinstance(data, str) else data, link)

    def _address(self) -> URL:
        """No `kinds` filter, as that would hide the deletion of accounts."""
        query: Record = {"collections": POSTS, "maxMessageSizeBytes": MAX_RECORD_BYTES}
        if cursor := self._time if self._by_time else self._seq:
            query["cursor"] = cursor
        return self._url.with_query(query)

    async def _receive(self, raw: bytes, link: Link) -> None:
        try:
            frame = parse_json(raw)
        except RecordError:
            frame = raw  # the decoder rejects it
        event = _event_of(frame)
        if event.get("$type") == "error":
            raise aiohttp.ClientError(f"the server reported {str(event.get('error'))[:80]!r}")
        if str(event.get("$type")).endswith("#info"):
            if event.get("name") == "OutdatedCursor":
                self._warn_of_gap()
        elif self._advance(event):
            place = f"{'event' if 'seq' in event else 'after event'} {self._seq}"
            await link.outbox.put(Item(frame, len(raw), place, f"{self._seq} {self._time}"))

    def _advance(self, event: Record) -> bool:
        """Whether an event is new. A later time with a lower number means a renumbered host."""
        seq, time = event.get("seq"), self._time
        if type(seq) is not int:
            return True
        with suppress(RecordError):
            if abs(stated := _read_time(event.get("time"))) < now() + DAY:
                time = max(stated, 0)
        if seq <= self._seq and time <= self._time:
            return False
        self._time = max(time, self._time) if self._seq else time
        self._seq, self._by_time, self._warned = seq, False, False
        return True

    def _warn_of_gap(self) -> None:
        if not self._warned:
            message = "%s no longer holds the events just after %s. That gap cannot be filled."
            log.warning(message, self.name, to_iso(self._time))
        self._warned = True


def _event_of(frame: Any) -> Record:
    event = frame.get("payload", frame) if isinstance(frame, dict) else None
    return event if isinstance(event, dict) else {}
