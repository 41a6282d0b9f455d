"""Keeps a feed connected: back-off, rate limits, and when to give up."""

import asyncio
import logging
import random
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import aiohttp
from yarl import URL

from stream_clda.errors import UserError
from stream_clda.sources.dates import TimeReader
from stream_clda.sources.live.outbox import Outbox
from stream_clda.sources.records import RecordError
from stream_clda.times import SECOND, now

log = logging.getLogger(__name__)

_FIRST_ATTEMPTS = 6
_LONGEST_LIMIT_SECONDS = 3600


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    first_pause: float = 0.5
    longest_pause: float = 60
    dead: float = 45  # without a byte, though both services send a heartbeat more often
    quiet: float = 30  # without a post


@dataclass
class Link:
    """What a feed's connections share."""

    session: aiohttp.ClientSession
    outbox: Outbox
    timing: Timing
    reached: bool = False  # the address is known to be a feed's
    accepted: bool = False  # a connection of this run was let in


class Feed(Protocol):
    name: str
    quiet_advice: str

    def resume(self, position: str | None) -> None: ...

    async def follow(self, link: Link) -> None:
        """Read one connection to its end."""


class BusyError(Exception):
    """An answer that is worth another try."""

    def __init__(self, status: int, headers: Mapping[str, str]) -> None:
        super().__init__("rate limited (HTTP 429)" if status == 429 else f"HTTP {status}")
        self.limited = status == 429
        self.seconds = asked_pause(headers)


NETWORK_ERRORS = (aiohttp.ClientError, OSError, BusyError, RecordError)


async def stay_connected(feed: Feed, position: str | None, outbox: Outbox, timing: Timing) -> None:
    """Gives up only at the start: on a refusal, or on an address that has never worked."""
    feed.resume(position)
    timeout = aiohttp.ClientTimeout(sock_connect=timing.dead / 3, sock_read=timing.dead)
    async with aiohttp.ClientSession(
        timeout=timeout, headers={"User-Agent": "stream-clda"}
    ) as http:
        link, failures = Link(http, outbox, timing, reached=position is not None), 0
        while True:
            count, started = outbox.count, now()
            reason, asked = await _follow(feed, link)
            worked = outbox.count > count or now() - started > timing.longest_pause * SECOND
            failures = 1 if worked else failures + 1
            if failures >= _FIRST_ATTEMPTS and not (link.reached or link.accepted):
                raise UserError(f"{feed.name} cannot be reached: {reason}. Check the address.")
            pause = max(asked, back_off(failures, timing))
            log.warning("%s: %s. Reconnecting in %.1f seconds.", feed.name, reason, pause)
            await asyncio.sleep(pause)


async def _follow(feed: Feed, link: Link) -> tuple[str, float]:
    """Why the connection ended, and the pause that the server asked for."""
    try:
        await feed.follow(link)
    except BusyError as busy:
        link.reached |= busy.limited
        return str(busy), busy.seconds
    except UserError as refusal:
        if not link.accepted:
            raise
        return str(refusal).removeprefix(feed.name).strip(" ."), link.timing.longest_pause
    except TimeoutError:
        return "the server is silent", 0
    except NETWORK_ERRORS as error:
        return str(error) or type(error).__name__, 0
    return "the connection closed", 0


def back_off(failures: int, timing: Timing) -> float:
    pause = min(timing.longest_pause, timing.first_pause * 2.0 ** min(failures - 1, 30))
    return pause * random.uniform(0.5, 1)


def asked_pause(headers: Mapping[str, str]) -> float:
    """Retry-After holds seconds or a date, and Mastodon's X-RateLimit-Reset a time."""
    spent = headers.get("X-RateLimit-Remaining", "0") == "0"
    value = headers.get("Retry-After") or (spent and headers.get("X-RateLimit-Reset")) or "0"
    seconds = 0.0
    with suppress(ValueError):
        is_length = value.isdecimal() and len(value) < 9
        seconds = int(value) if is_length else (TimeReader().read(value) - now()) / SECOND
    return min(max(seconds, 0), _LONGEST_LIMIT_SECONDS)


def is_busy(status: int) -> bool:
    return status in (408, 429) or status >= 500


def parse_address(text: str, schemes: tuple[str, str], example: str) -> URL:
    """The first scheme is the secure one, and the default."""
    with suppress(ValueError):
        url = URL(text if "://" in text else f"{schemes[0]}://{text}")
        if url.scheme in schemes and url.host and not (url.user or url.password or url.query):
            return url
    raise UserError(
        f"A feed's address is not valid. Write it like {example}, with no password or ?."
    )
