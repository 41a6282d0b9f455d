"""One worker: a router, a segment worker and, when it is its turn, the merger."""

import asyncio
import logging
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager, suppress
from itertools import count

from filelock import FileLock, Timeout

from stream_clda.kafka import agent, metrics
from stream_clda.kafka.cluster import folder_of
from stream_clda.kafka.connection import Connection
from stream_clda.kafka.drain import drain
from stream_clda.kafka.fits import Fitters
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.options import Seat, WorkerOptions
from stream_clda.kafka.owners import own
from stream_clda.kafka.partition import open_store
from stream_clda.kafka.retrying import persist
from stream_clda.kafka.routers import route
from stream_clda.webhook import delivering
from topics_schema.messages import Cluster

log = logging.getLogger(__name__)

_GRACE = 10.0  # seconds to leave the groups in

_Task = Callable[[Logs], Awaitable[None]]


def run_worker(connection: Connection, cluster: Cluster, options: WorkerOptions) -> bool:
    """Work until SIGTERM, SIGINT or a drain's end, and return whether it was the last of these."""
    threading.excepthook = _log_failure
    pool = ThreadPoolExecutor(options.threads, "fit")
    with _take_seat(cluster, options) as seat:
        log.info("This is worker %s, with its files in %s", seat.name, seat.folder)
        open_store(seat.merger_folder, cluster).close()  # the webhook reads it from the start
        with delivering(seat.merger_folder, options.webhook):
            try:
                return asyncio.run(_work(connection, _tasks(cluster, seat, pool), options))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)


def _log_failure(failure: threading.ExceptHookArgs) -> None:
    """Faust's thread ends by cancellation when it is stopped while a broker is down."""
    if failure.exc_type is not asyncio.CancelledError:
        log.error("A thread failed", exc_info=failure.exc_value)


@contextmanager
def _take_seat(cluster: Cluster, options: WorkerOptions) -> Iterator[Seat]:
    for number in count():
        folder = folder_of(options.state, cluster) / f"worker-{number}"
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "worker.lock", blocking=False)
        with suppress(Timeout):
            lock.acquire()
            break
    try:
        yield Seat(folder, options)
    finally:
        lock.release()


def _tasks(cluster: Cluster, seat: Seat, pool: ThreadPoolExecutor) -> dict[str, _Task]:
    fitters = Fitters(pool, seat.options.threads)
    tasks: dict[str, _Task] = {
        "router": lambda logs: route(logs, cluster, seat, fitters.behind),
        "segment worker": lambda logs: own(logs, cluster, seat, fitters),
        "merger": lambda logs: agent.merge(logs, cluster, seat),
    }
    if seat.options.drain:
        tasks["drain"] = lambda logs: drain(logs, cluster, seat.options.retention)
    return tasks


async def _work(connection: Connection, work: dict[str, _Task], options: WorkerOptions) -> bool:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with AsyncExitStack() as stack:
        if options.metrics_address:
            await stack.enter_async_context(metrics.serving(*options.metrics_address))
        tasks = [
            asyncio.create_task(persist(connection, name, task, metrics.RESTARTS.labels(name).inc))
            for name, task in work.items()
        ]
        everything = [*tasks, asyncio.create_task(stop.wait())]
        done, running = await asyncio.wait(everything, return_when=asyncio.FIRST_COMPLETED)
        log.info("Stopping")
        for task in running:
            task.cancel()
        await asyncio.wait(running, timeout=_GRACE)
    for task in done:
        task.result()
    return not done.isdisjoint(tasks)
