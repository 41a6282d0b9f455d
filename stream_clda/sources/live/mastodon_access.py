"""A Mastodon server's token, and its JSON answers."""

import os
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import aiohttp
from yarl import URL

from stream_clda.errors import UserError
from stream_clda.sources.records import MAX_RECORD_BYTES
from stream_clda.sources.values import parse_json

TOKEN_VARIABLE = "MASTODON_TOKEN"


def authorisation(origin: URL) -> dict[str, str]:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise UserError(f"{TOKEN_VARIABLE} holds characters that no token has. Copy it again.")
    if token and origin.scheme == "http" and not _is_loopback(origin.host or ""):
        raise UserError(f"The token would travel unencrypted to {origin.host}. Use https://.")
    return {"Authorization": f"Bearer {token}"} if token else {}


async def read_json(answer: aiohttp.ClientResponse) -> Any:
    body = bytearray()
    while len(body) <= MAX_RECORD_BYTES and (block := await answer.content.readany()):
        body += block
    return parse_json(bytes(body))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
