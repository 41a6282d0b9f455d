"""A cluster as a backend: reads come from a local mirror, and commands go through Kafka."""

import asyncio
from contextlib import closing, suppress
from pathlib import Path
from threading import Event, Thread

from stream_clda.engine.forget import forgotten, removals_for
from stream_clda.errors import UserError
from stream_clda.kafka.cluster import find, folder_of
from stream_clda.kafka.connection import Connection, SetbackError
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.mirror import Mirror, log_ends, mirrored
from stream_clda.kafka.partition import reaches
from stream_clda.kafka.progress import wait_for
from stream_clda.kafka.retrying import once, persist
from stream_clda.kafka.steps import Steps
from stream_clda.store.database import Database, StateInUseError
from stream_clda.store.state import Store
from topics_schema.commands import Command, Forget, TopicCommand
from topics_schema.kafka_topics import LOCAL_TOPICS, SEGMENTS
from topics_schema.messages import Cluster, Forgotten, Marks, Request

_POLL = 0.3  # seconds
_PATIENCE = 60


class ClusterBackend:
    """Processes share one mirror. Whichever has its lock writes, and the others wait for that."""

    def __init__(self, broker: str, prefix: str, state: Path, follow: bool) -> None:
        self._connection = Connection(broker, prefix)
        self._cluster = once(self._connection, self._find)
        self.folder = folder_of(state, self._cluster) / "mirror"
        self._closed = Event()
        self._follower = Thread(target=self._follow_until_closed, name="mirror", daemon=True)
        once(self._connection, self._catch_up)
        if follow:
            self._follower.start()

    def send(self, command: Command) -> str:
        if isinstance(command, Forget):
            return once(self._connection, lambda logs: self._forget(logs, command.ids))
        return once(self._connection, lambda logs: self._request(logs, command))

    def close(self) -> None:
        self._closed.set()
        if self._follower.is_alive():
            self._follower.join(timeout=5)

    async def _find(self, logs: Logs) -> Cluster:
        if cluster := await find(logs):
            return cluster
        raise UserError(
            f"Kafka at {self._connection} has no cluster named {self._connection.prefix}. "
            "Start `stream-clda worker` first, or check --prefix."
        )

    async def _catch_up(self, logs: Logs) -> None:
        ends = await log_ends(logs, self._cluster)
        while not self._has(ends):
            with suppress(StateInUseError), closing(Mirror(self.folder, self._cluster)) as mirror:
                await mirror.read_to(logs, await log_ends(logs, self._cluster))
                return
            await asyncio.sleep(_POLL)

    def _has(self, ends: Marks) -> bool:
        if not Database.exists(self.folder):
            return False
        with Store(self.folder) as store:
            return reaches(mirrored(store).get() or {}, ends)

    def _follow_until_closed(self) -> None:
        asyncio.run(persist(self._connection, "mirror", self._follow))

    async def _follow(self, logs: Logs) -> None:
        while not self._closed.is_set():
            try:
                with closing(Mirror(self.folder, self._cluster)) as mirror:
                    await self._keep_up(logs, mirror)
            except StateInUseError:
                await asyncio.sleep(_POLL)
            except UserError as error:  # such as a full disk
                raise SetbackError(str(error)) from error

    async def _keep_up(self, logs: Logs, mirror: Mirror) -> None:
        from stream_clda.engine.provisional import Estimates

        estimates = Estimates(mirror.store)
        while not self._closed.is_set():
            await mirror.read_to(logs, await log_ends(logs, self._cluster))
            estimates.refresh(mirror.segmenter.unfitted.values())
            await asyncio.sleep(_POLL)

    async def _forget(self, logs: Logs, ids: list[str]) -> str:
        await self._catch_up(logs)
        with Store(self.folder) as store:
            removals, segments = removals_for(store.archive, ids)
        for number in range(self._cluster.partitions):
            await logs.append(SEGMENTS, Forgotten(removals, segments), number)
        await self._catch_up(logs)
        return forgotten(removals)

    async def _request(self, logs: Logs, command: TopicCommand) -> str:
        offset = await logs.append_once(LOCAL_TOPICS, Request(command))
        try:
            await asyncio.wait_for(wait_for(logs, lambda now: now.answered >= offset), _PATIENCE)
        except TimeoutError:
            raise UserError(
                f"No worker answered in {_PATIENCE} seconds. The command waits in Kafka and runs "
                "when one does: check that `stream-clda worker` is running."
            ) from None
        await self._catch_up(logs)
        with Store(self.folder) as store:
            step = Steps(store).replies[offset]
        if step.refused:
            raise UserError(step.reply)
        return step.reply or ""
