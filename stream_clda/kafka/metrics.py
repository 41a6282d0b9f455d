"""One worker's Prometheus metrics and health check."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from stream_clda.errors import UserError

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _gauge(name: str, description: str, *labels: str) -> Gauge:
    return Gauge(name, description, labels, "stream_clda", "worker", registry=REGISTRY)


def _counter(name: str, description: str, *labels: str) -> Counter:
    return Counter(name, description, labels, "stream_clda", "worker", registry=REGISTRY)


LAG = _gauge("lag_messages", "Messages not yet read from this worker's partitions.", "log")
WATERMARK = _gauge("watermark_seconds", "Its partitions' lowest watermark, or NaN.")
PENDING = _gauge("pending_segments", "Its segments that need a fit, open ones included.")
PAUSED = _gauge("paused", "1 while its router waits for fitting to catch up.")
ROUTED = _counter("routed_messages", "Input messages that it decoded.")
REJECTIONS = _counter("rejections", "Rejected items that it published.")
STEPS = _counter("merger_steps", "Steps that it took as the merger.")
RESTARTS = _counter("restarts", "Times that a task started again after trouble with Kafka.", "task")
FIT_SECONDS = Histogram(
    "stream_clda_worker_fit_seconds",
    "The time that one segment's fit took.",
    buckets=(0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000),
    registry=REGISTRY,
)


@asynccontextmanager
async def serving(host: str, port: int) -> AsyncIterator[None]:
    """Answer on the worker's own loop, so that a stuck worker fails its health check."""
    from aiohttp import web

    async def health(_: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def metrics(_: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_LATEST}
        return web.Response(body=generate_latest(REGISTRY), headers=headers)

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise UserError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Change --metrics-port."
            ) from None
        yield
    finally:
        await runner.cleanup()
