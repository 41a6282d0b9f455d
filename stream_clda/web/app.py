"""The one FastAPI app, for every runtime."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from stream_clda.engine.backend import Backend
from stream_clda.errors import UserError
from stream_clda.query.status import status
from stream_clda.query.view import NotFoundError
from stream_clda.web.assets import plotly_script, script, served_page
from stream_clda.web.guard import Guard
from stream_clda.web.metrics import StatusCollector
from stream_clda.web.routes import edits, overview, replays, topics
from stream_clda.web.site import Site

LARGEST_BODY = 1 << 20
_ROUTES = [overview.routes, topics.routes, edits.routes, replays.routes]


def create_app(backend: Backend, *, token: str | None = None) -> FastAPI:
    """Without a token it answers only to loopback names."""
    site = Site(backend)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        site.close()

    app = FastAPI(
        title="stream-clda",
        version=version("stream-clda"),
        docs_url=None,  # these two pages load scripts from the network
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    app.state.site = site
    _add_page(app)
    _add_probes(app, site)
    _add_refusals(app)
    _add_api(app)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_BODY)
    app.add_middleware(Guard, token=token)
    return app


def _add_page(app: FastAPI) -> None:
    page, live, plotly = served_page(), script("live.js"), plotly_script()
    for_a_day = {"Cache-Control": "private, max-age=86400"}
    app.add_route("/", lambda _: HTMLResponse(page))
    app.add_route("/plotly.min.js", lambda _: FileResponse(plotly, headers=for_a_day))
    app.add_route("/live.js", lambda _: Response(live, media_type="text/javascript"))


def _add_probes(app: FastAPI, site: Site) -> None:
    def healthz(_: Request) -> Response:
        """Anyone may ask, so it gives no reason."""
        try:
            site.view()
        except UserError:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    def metrics(_: Request) -> Response:
        text = generate_latest(StatusCollector(status(site.view())))
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    app.add_route("/healthz", healthz)
    app.add_route("/metrics", metrics)


def _add_refusals(app: FastAPI) -> None:
    @app.exception_handler(UserError)
    async def refuse(_: Request, error: UserError) -> Response:
        return JSONResponse(
            {"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 400
        )

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        reasons = (f"{'.'.join(map(str, e['loc'][:2]))}: {e['msg']}." for e in error.errors()[:5])
        return JSONResponse({"detail": " ".join(reasons)}, 422)


def _add_api(app: FastAPI) -> None:
    for routes in _ROUTES:
        app.include_router(routes.router)
    schemas = app.openapi().setdefault("components", {}).setdefault("schemas", {})
    for routes in _ROUTES:
        schemas |= routes.schemas
