"""The merger as a Faust agent. Faust's group decides which worker runs it."""

import asyncio
from types import SimpleNamespace
from typing import Any

import faust

from stream_clda.kafka.connection import Connection, SetbackError, wind_up
from stream_clda.kafka.logs import Logs, together
from stream_clda.kafka.merging import Merging
from stream_clda.kafka.options import Seat
from stream_clda.kafka.partition import open_store
from stream_clda.times import SECOND
from topics_schema.kafka_topics import LOCAL_TOPICS
from topics_schema.messages import Cluster

_ROLL_CALL_EVERY = 5.0  # seconds
_MOST_ABSENCES = 3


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
        watches = _run(app), _watch_membership(logs, app.conf.id, seat.name)
        endings = [failure, *map(asyncio.create_task, watches)]
        try:
            done, _ = await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            await together(done)
        finally:
            for ending in endings:
                ending.cancel()
            await wind_up(app.stop())


async def _run(app: Any) -> None:
    await app.start()
    while not app.crashed:
        await asyncio.sleep(1)
    raise SetbackError(f"Faust stopped: {app.crash_reason!r}.")


async def _watch_membership(logs: Logs, group: str, client: str) -> None:
    """Faust never collects a group's error from aiokafka, which then stays out of it for good."""
    absences = 0
    while absences < _MOST_ABSENCES:
        await asyncio.sleep(_ROLL_CALL_EVERY)
        (answer,) = await logs.admin.describe_consumer_groups([group])
        members = answer.to_object()["groups"][0]["members"]
        absences = 0 if any(m["client_id"] == client for m in members) else absences + 1
    raise SetbackError(f"Faust is not in the group {group}.")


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
        env={},  # or variables such as BROKER_URL and APP_VERSION would override these settings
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
