"""The commands that run on Kafka."""

import logging
import os
import signal
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from stream_clda.cli.options import (
    DEFAULT_PREFIX,
    DEFAULT_STATE,
    Address,
    Broker,
    FieldOptions,
    Inputs,
    Location,
    ModelOptions,
    Prefix,
    RuntimeOptions,
    StateFolder,
)
from stream_clda.cli.terminal import say
from stream_clda.errors import UserError

if TYPE_CHECKING:
    from stream_clda.kafka.options import WorkerOptions

log = logging.getLogger(__name__)

_DEMO_PACE = 10.0  # seconds for each later window

Partitions = Annotated[
    int | None,
    Option(
        metavar="N", min=1, max=256, help="Of new Kafka topics. Default: 6.", show_default=False
    ),
]


@dataclass(frozen=True)
class Operations:
    """How a worker is run and watched."""

    drain: Annotated[
        bool, Option("--drain", help="Fit open windows too, and exit once all is merged.")
    ] = False
    session_timeout: Annotated[
        str, Option(metavar="TIME", help="The silence after which others take over its work.")
    ] = "10s"
    metrics_port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="Serve this worker's /healthz and /metrics."),
    ] = None
    log_format: Annotated[Literal["text", "json"], Option(help="json: an object a line.")] = "text"

    def for_worker(self, runtime: RuntimeOptions, state: Path, host: str) -> WorkerOptions:
        from stream_clda.kafka.options import WorkerOptions
        from stream_clda.times import MINUTE, SECOND, parse_duration

        runtime.check()
        run, session = runtime.run_options(), parse_duration(self.session_timeout)
        if not SECOND <= session <= 5 * MINUTE:
            raise UserError("--session-timeout takes 6s to 5m, or less if the brokers allow it.")
        address = (host, self.metrics_port) if self.metrics_port else None
        return WorkerOptions(
            state,
            run.threads,
            run.lateness,
            run.retention,
            runtime.webhook,
            session,
            self.drain,
            address,
        )


def worker(
    broker: Broker,
    model: ModelOptions,
    fields: FieldOptions,
    runtime: RuntimeOptions,
    operations: Operations,
    address: Address,
    prefix: Prefix = DEFAULT_PREFIX,
    state: StateFolder = DEFAULT_STATE,
    input_topic: Annotated[
        str | None, Option(metavar="NAME", help="A Kafka topic of yours to read posts from too.")
    ] = None,
    partitions: Partitions = None,
    serve: Annotated[bool, Option(help="--no-serve leaves out the web view.")] = True,
) -> None:
    """Model the posts on Kafka, together with any other workers."""
    from stream_clda.kafka.cluster import Wishes, join
    from stream_clda.kafka.connection import Connection
    from stream_clda.kafka.json_logs import log_as_json
    from stream_clda.kafka.retrying import once

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if operations.log_format == "json":
        log_as_json()
    connection, options = (
        Connection(broker, prefix),
        operations.for_worker(runtime, state, address.host),
    )
    wishes = Wishes(model.requested(), partitions, input_topic, fields.read_options())
    drained = False
    with suppress(KeyboardInterrupt), ExitStack() as beside:
        cluster = once(connection, lambda logs: join(logs, wishes))
        log.info(
            "Joined the cluster %s at %s, with windows of %s",
            prefix,
            connection,
            cluster.settings.window,
        )
        if serve:
            _serve(beside, Location(state, broker, prefix), address)
        from stream_clda.kafka.worker import run_worker

        drained = run_worker(connection, cluster, options)
    if operations.drain and not drained:
        raise KeyboardInterrupt
    sys.stdout.flush()
    os._exit(0)  # without waiting for a fit that another worker will make


def _serve(beside: ExitStack, location: Location, address: Address) -> None:
    from stream_clda.web.server import serve_in_background

    backend = beside.enter_context(location.backend(follow=True))
    url = beside.enter_context(serve_in_background(backend, address.host, address.port))
    log.info("The web view is at %s", url)


def produce(
    inputs: Inputs,
    broker: Broker,
    model: ModelOptions,
    fields: FieldOptions,
    prefix: Prefix = DEFAULT_PREFIX,
    state: StateFolder = DEFAULT_STATE,
    partitions: Partitions = None,
) -> None:
    """Send files, a live stream or `demo` (simulated posts) to Kafka."""
    from stream_clda.kafka.connection import Connection
    from stream_clda.kafka.produce import Feed, Producing
    from stream_clda.sources.inputs import open_inputs
    from stream_clda.sources.simulated import SimulatedSource

    simulated = inputs == ["demo"] and not Path("demo").is_file()
    demo = SimulatedSource(windows=None, seconds_per_window=_DEMO_PACE)
    opener = (lambda _: [demo]) if simulated else partial(open_inputs, inputs)
    feed = Feed(opener, fields.read_options(), model.requested(), state, partitions, simulated)
    producing = Producing(Connection(broker, prefix), feed)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        producing.run()
    except KeyboardInterrupt:
        if not producing.live:
            raise
    finally:
        if summary := producing.tally.summary():
            say(summary)
