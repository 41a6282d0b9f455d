"""Where the server listens, and whether that needs a token."""

import os
import socket
from ipaddress import ip_address

from stream_clda.errors import UserError

TOKEN_VARIABLE = "STREAM_CLDA_TOKEN"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token_for(host: str) -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and not is_loopback(host):
        raise UserError(
            f"Other machines could read the posts on {host or 'every address'}. Set "
            f"{TOKEN_VARIABLE} to a long random secret, or leave out --host."
        )
    return token or None


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, OverflowError, TypeError) as error:
        raise UserError(
            f"Cannot listen on {host} port {port}: {error}. Choose another with --host or "
            "--port; --port 0 picks a free one."
        ) from None
    # Connections inherit this. Without it, each kept-alive answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
