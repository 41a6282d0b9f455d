"""Mastodon's public and hashtag streams, with gaps filled from the matching timeline."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import aiohttp
from yarl import URL

from stream_clda.errors import UserError
from stream_clda.sources.formats.events import EventParser
from stream_clda.sources.formats.lines import LineSplitter
from stream_clda.sources.live.connection import (
    NETWORK_ERRORS,
    BusyError,
    Link,
    asked_pause,
    back_off,
    is_busy,
    parse_address,
)
from stream_clda.sources.live.mastodon_access import TOKEN_VARIABLE, authorisation, read_json
from stream_clda.sources.live.outbox import Item
from stream_clda.sources.live.seen import SeenStatuses, id_order
from stream_clda.sources.records import RecordError
from stream_clda.sources.values import parse_json

log = logging.getLogger(__name__)

_EXAMPLE = "mastodon:HOST, mastodon:HOST/local or mastodon:HOST/tags/NAME"
_PAGE = 40  # the most that a timeline gives
_PAGE_ATTEMPTS = 3


class Mastodon:
    quiet_advice = "The server may have turned its live feeds off: try a hashtag or another server."

    def __init__(self, address: str) -> None:
        url = parse_address(address, ("https", "http"), _EXAMPLE)
        path = re.fullmatch(r"(?:/public)?(/local)?(?:/tags?/(\w+))?/?", url.path)
        if not path or not re.fullmatch(r"\w*", url.fragment):
            raise UserError(f"mastodon:{address} is not a feed. Write it like {_EXAMPLE}.")
        self._origin, self._local, self._tag = url.origin(), path[1] or "", path[2] or url.fragment
        self._headers = authorisation(self._origin)
        self.resume(None)
        self.name = f"mastodon:{self._origin}{self._local}{self._tag and '/tags/' + self._tag}"

    def resume(self, position: str | None) -> None:
        self._seen = SeenStatuses(position)
        self._has_gap = position is not None  # before the next connection

    async def follow(self, link: Link) -> None:
        """The stream is opened before the gap is filled, so that nothing falls between them."""
        async with link.session.get(await self._stream_url(link), headers=self._headers) as stream:
            self._check(stream)
            resumed, self._has_gap, link.accepted = self._has_gap, True, True
            # A dropped connection discards what is unread, so reading starts at once.
            blocks: asyncio.Queue[bytes | Exception] = asyncio.Queue(512)
            reading = asyncio.create_task(_pump(stream, blocks))
            try:
                if resumed:
                    await self._fill_gap(link)
                async for event, size in _events(blocks):
                    await self._deliver(event, size, link)
            finally:
                reading.cancel()

    async def _stream_url(self, link: Link) -> URL:
        origin = self._origin
        async with link.session.get(origin / "api/v2/instance") as answer:
            if answer.status == 429:
                raise BusyError(answer.status, answer.headers)
            with suppress(KeyError, TypeError, ValueError):
                named = URL((await read_json(answer))["configuration"]["urls"]["streaming"])
                secure = origin.scheme == "https" or named.scheme in ("wss", "https")
                if secure or named.host == origin.host:  # the token goes nowhere else in the clear
                    origin = named.with_scheme("https" if secure else "http").origin()
        url = origin / f"api/v1/streaming/{'hashtag' if self._tag else 'public'}{self._local}"
        return url.with_query(tag=self._tag) if self._tag else url

    def _check(self, stream: aiohttp.ClientResponse) -> None:
        if is_busy(stream.status):
            raise BusyError(stream.status, stream.headers)
        if stream.status in (401, 403):
            raise UserError(
                f"{self.name} {'refused the' if self._headers else 'needs a'} token "
                f"(HTTP {stream.status}). Set {TOKEN_VARIABLE} to a user token of that server, "
                "with the scope read:statuses."
            )
        if stream.status != 200 or stream.content_type == "text/html":
            raise UserError(
                f"{self.name} has no such stream (HTTP {stream.status}). Check the address."
            )

    async def _fill_gap(self, link: Link) -> None:
        before, after, longest = link.outbox.count, self._seen.resume_after, 0
        try:
            if after is None:
                raise RecordError("no post came before it")
            while page := await self._page(link, after):
                for status in page:
                    await self._deliver({"event": "update", "payload": status}, 5000, link)
                if len(page) < longest:
                    break
                after, longest = page[-1]["id"], len(page)
        except NETWORK_ERRORS as error:
            log.warning("%s: the gap cannot be filled: %s.", self.name, str(error) or "no answer")
        else:
            message = "%s: the timeline gave %d missed posts. Missed edits and deletes are lost."
            log.warning(message, self.name, link.outbox.count - before)

    async def _page(self, link: Link, after: str) -> list[Any]:
        """The statuses just after an id, oldest first. A rate limit is waited out."""
        url = self._origin / "api/v1/timelines" / (f"tag/{self._tag}" if self._tag else "public")
        query = {"min_id": after, "limit": str(_PAGE)} | ({"local": "true"} if self._local else {})
        failures = 0
        while True:
            try:
                return _newer(await self._get(link, url.with_query(query)), after)
            except (aiohttp.ClientError, OSError, BusyError) as error:
                failures += 1
                busy = error if isinstance(error, BusyError) else None
                if failures >= _PAGE_ATTEMPTS and not (busy and busy.limited):
                    raise
                pause = max(busy.seconds if busy else 0, back_off(failures, link.timing))
                log.warning("%s: %s. Trying again in %.1f seconds.", self.name, error, pause)
                await asyncio.sleep(pause)

    async def _get(self, link: Link, url: URL) -> Any:
        async with link.session.get(url, headers=self._headers) as answer:
            if is_busy(answer.status):
                raise BusyError(answer.status, answer.headers)
            if answer.status != 200:
                raise RecordError(f"the timeline answered HTTP {answer.status}")
            page = await read_json(answer)
        if answer.headers.get("X-RateLimit-Remaining") == "0":
            await asyncio.sleep(asked_pause(answer.headers))
        return page

    async def _deliver(self, event: Any, size: int, link: Link) -> None:
        place = "an event"
        if status := _new_status(event):
            if not self._seen.add(status["id"], str(status.get("edited_at") or "")):
                return
            event, place = {"event": "update", "payload": status}, f"status {status['id']}"
        await link.outbox.put(Item(event, size, place, self._seen.position))


async def _pump(stream: aiohttp.ClientResponse, blocks: asyncio.Queue[bytes | Exception]) -> None:
    try:
        async for block in stream.content.iter_chunked(2**16):
            await blocks.put(block)
    except TimeoutError as error:
        await blocks.put(error)
    except Exception:  # aiohttp reports a dropped connection in several ways
        await blocks.put(aiohttp.ClientError("the connection dropped"))
    await blocks.put(b"")


async def _events(blocks: asyncio.Queue[bytes | Exception]) -> AsyncIterator[tuple[Any, int]]:
    lines, parser = LineSplitter(), EventParser()
    while block := await blocks.get():
        if isinstance(block, Exception):
            raise block
        for _, event, size in parser.feed(lines.feed(block)):
            yield event, size


def _new_status(event: Any) -> Any:
    if isinstance(event, dict) and event["event"] == "update":
        with suppress(RecordError):
            payload = event["payload"]
            status = parse_json(payload.encode()) if isinstance(payload, str) else payload
            return status if _has_id(status) else None
    return None


def _newer(page: Any, after: str) -> list[Any]:
    if not isinstance(page, list):
        raise RecordError("the timeline is not a list of statuses")
    newer = [s for s in page if _has_id(s) and id_order(s["id"]) > id_order(after)]
    return sorted(newer, key=lambda status: id_order(status["id"]))


def _has_id(status: Any) -> bool:
    name = status.get("id") if isinstance(status, dict) else None
    return isinstance(name, str) and name.isalnum() and len(name) <= 64
