"""Routes that return msgspec records, and their description in OpenAPI."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

from fastapi import APIRouter, Response
from msgspec import Struct, json

_REFERENCE = "#/components/schemas/{name}"
_REFUSALS = {
    400: "The request cannot be met as it stands",
    401: "The token is missing or wrong",
    403: "The request comes from another site",
    404: "There is no such topic, window or replay",
    413: "The body is too large",
    414: "The query is too long",
    422: "A parameter is malformed or out of range",
}


class Refusal(Struct):
    detail: str


class Done(Struct):
    message: str


class Routes:
    """FastAPI reads the parameters. msgspec writes the answer and its schema."""

    def __init__(self, tag: str) -> None:
        self.router = APIRouter(prefix="/api", tags=[tag])
        self.schemas: dict[str, Any] = {}

    def route[Endpoint: Callable[..., Any]](
        self, method: str, path: str
    ) -> Callable[[Endpoint], Endpoint]:
        def add(endpoint: Endpoint) -> Endpoint:
            @wraps(endpoint)
            def encoding(**arguments: Any) -> Response:
                return Response(json.encode(endpoint(**arguments)), media_type="application/json")

            self.router.add_api_route(
                path,
                encoding,
                methods=[method],
                operation_id=endpoint.__name__,
                response_model=None,
                responses=self._responses(signature(endpoint).return_annotation),
            )
            return endpoint

        return add

    def _responses(self, kind: Any) -> dict[int | str, dict[str, Any]]:
        (answer, refusal), named = json.schema_components([kind, Refusal], ref_template=_REFERENCE)
        self.schemas |= named
        return {
            status: {
                "description": meaning,
                "content": {"application/json": {"schema": answer if status == 200 else refusal}},
            }
            for status, meaning in {200: "The answer", **_REFUSALS}.items()
        }
