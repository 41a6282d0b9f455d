"""Who may ask: the Host, Origin and token checks, and the headers that bind the browser."""

from base64 import b64decode
from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stream_clda.web.address import TOKEN_VARIABLE, is_loopback

# Plotly writes style attributes, and saves an image by way of data: and blob: addresses.
BASE_POLICY = (
    "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data: blob:; "
    "base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Content-Security-Policy": (
        f"{BASE_POLICY}; script-src 'self'; connect-src 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}
_LONGEST_QUERY = 8192


class Guard:
    """With a token, any host name is served: a page on a rebound name does not know it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._token and not is_loopback(_name_in(host)):
            return _refuse(400, f"Open this as localhost, or set {TOKEN_VARIABLE} on the server.")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return _refuse(403, "Pages of other sites may not use this server.")
        if self._token and scope["path"] != "/healthz" and not _holds(headers, self._token):
            challenge = {"WWW-Authenticate": 'Basic realm="stream-clda", charset="UTF-8"'}
            return _refuse(401, "Give the token as the password or as a bearer token.", challenge)
        if len(scope["query_string"]) > _LONGEST_QUERY:
            return _refuse(414, f"The query is longer than {_LONGEST_QUERY} bytes.")
        return None


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _holds(headers: Headers, token: str) -> bool:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    offered = credentials.encode("latin-1")
    if scheme.lower() == "basic":
        try:
            offered = b64decode(offered).partition(b":")[2]
        except ValueError:
            return False
    return compare_digest(offered, token.encode())


def _refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": reason}, status, headers)
