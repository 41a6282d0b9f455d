"""Starts a task again, with new clients, for as long as trouble lasts."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from aiokafka.errors import CommitFailedError

from stream_clda.kafka.connection import TROUBLE, Connection
from stream_clda.kafka.logs import Logs, open_logs

log = logging.getLogger(__name__)


_FIRST_PAUSE = 0.5  # seconds
_LONGEST_PAUSE = 8.0
_RECOVERED_AFTER = 30.0


async def persist(
    connection: Connection,
    name: str,
    task: Callable[[Logs], Awaitable[None]],
    on_retry: Callable[[], None] = lambda: None,
) -> None:
    pause = _FIRST_PAUSE
    while True:
        started = time.monotonic()
        try:
            async with open_logs(connection) as logs:
                return await task(logs)
        except CommitFailedError:
            log.warning("The %s lost its partitions to another worker, and joins again.", name)
        except TROUBLE as error:
            log.warning("%s The %s tries again.", connection.explain(error), name)
        on_retry()
        if time.monotonic() - started > _RECOVERED_AFTER:
            pause = _FIRST_PAUSE
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def once[Result](connection: Connection, task: Callable[[Logs], Awaitable[Result]]) -> Result:
    """Run a task to its end. Trouble with Kafka is the user's to fix."""

    async def run() -> Result:
        async with open_logs(connection) as logs:
            return await task(logs)

    with connection.explaining():
        return asyncio.run(run())
