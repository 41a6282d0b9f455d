"""The merger as a Faust agent. Faust's group decides which worker runs it."""

import asyncio
from types import SimpleNamespace
from typing import Any

import faust

from stream_clda.kafka.connection import Connection, wind_up
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.merging import Merging
from stream_clda.kafka.options import Seat
from stream_clda.kafka.partition import open_store
from stream_clda.times import SECOND
from topics_schema.kafka_topics import LOCAL_TOPICS
from topics_schema.messages import Cluster


async def merge(logs: Logs, cluster: Cluster, seat: Seat) -> None:
    """Faust would restart a failed agent past its message, so a failure ends the whole app."""
    app = _app(logs.connection, seat)
    topic = app.topic(logs.connection.name(LOCAL_TOPICS), acks=False)
    failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    with open_store(seat.merger_folder, cluster) as store:
        merging = Merging(logs, cluster, store, seat.options.webhook)

        async def merger(stream: Any) -> None:
            async for event in stream.events():
                if failure.done():
                    continue
                try:
                    await merging.receive(_record(event.message))
                except Exception as error:
                    failure.set_exception(error)

        app.agent(topic, name="merger")(merger)
        try:
            await app.start()
            await _watch(app, failure)
        finally:
            failure.cancel()
            await wind_up(app.stop())


async def _watch(app: Any, failure: asyncio.Future[None]) -> None:
    while not app.crashed:
        if (await asyncio.wait([failure], timeout=1))[0]:
            return failure.result()
    raise ConnectionError(f"Faust stopped: {app.crash_reason!r}")


def _record(message: Any) -> SimpleNamespace:
    return SimpleNamespace(
        topic=message.topic, offset=message.offset, value=message.value, headers=message.headers
    )


def _app(connection: Connection, seat: Seat) -> Any:
    session = seat.options.session_timeout / SECOND
    return faust.App(
        f"{connection.prefix}.merger",
        broker=[f"kafka://{server}" for server in connection.servers],
        broker_credentials=_credentials(connection.security),
        broker_client_id=seat.name,
        broker_session_timeout=session,
        broker_rebalance_timeout=session,
        broker_request_timeout=session + 5,
        broker_heartbeat_interval=0.5,
        datadir=seat.folder / "faust",
        key_serializer="raw",
        value_serializer="raw",
        stream_buffer_maxsize=64,
        stream_recovery_delay=0,
        stream_wait_empty=False,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        loop=asyncio.get_running_loop(),
    )


def _credentials(security: dict[str, Any]) -> Any:
    context = security.get("ssl_context")
    if "sasl_mechanism" not in security:
        return context and faust.SSLCredentials(context)
    return faust.SASLCredentials(
        username=security["sasl_plain_username"],
        password=security["sasl_plain_password"],
        mechanism=security["sasl_mechanism"],
        ssl_context=context,
    )
