"""A consumer group in which no rebalance falls inside a round of work."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from typing import Any, Protocol

from aiokafka import ConsumerRebalanceListener, TopicPartition
from aiokafka.structs import OffsetAndMetadata

from stream_clda.kafka.logs import Logs
from stream_clda.kafka.options import Seat

Fetched = dict[TopicPartition, list[Any]]

_ROUND_RECORDS = 20_000
_WAIT_MS = 200
_LONGEST_ROUND_MS = 300_000  # that a rebalance waits for, while the member still sends heartbeats


class Role(Protocol):
    async def take_over(self, partitions: set[TopicPartition]) -> None:
        """Get ready for these partitions, and seek in each. Some may have been ours before."""

    async def work(self, fetched: Fetched) -> None:
        """One round. It also comes when nothing was fetched."""


class Group(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, logs: Logs, name: str, consumer: Any) -> None:
        self.consumer = consumer
        self._logs = logs
        self._name = name
        self._round = asyncio.Lock()
        self._woken = asyncio.Event()
        self._settled = False
        self._changed = False

    async def on_partitions_revoked(self, revoked: object) -> None:
        async with self._round:
            self._settled = False

    async def on_partitions_assigned(self, assigned: object) -> None:
        self._settled = self._changed = True

    async def serve(self, role: Role) -> None:
        while True:
            fetched = await self._fetch()
            async with self._round:
                if self._settled and self._changed:
                    self._changed = False
                    await role.take_over(set(self.consumer.assignment()))
                elif self._settled:
                    await role.work(fetched)

    def wake(self) -> None:
        """Start the next round without waiting for records."""
        self._woken.set()

    async def _fetch(self) -> Fetched:
        """`getmany` takes its records after its last wait, so cancelling it loses none."""
        request = self.consumer.getmany(timeout_ms=_WAIT_MS, max_records=_ROUND_RECORDS)
        fetch, woken = asyncio.create_task(request), asyncio.create_task(self._woken.wait())
        try:
            await asyncio.wait([fetch, woken], return_when=asyncio.FIRST_COMPLETED)
            self._woken.clear()
            return fetch.result() if fetch.done() else {}
        finally:
            fetch.cancel()
            woken.cancel()

    async def commit(self, offsets: Mapping[TopicPartition, tuple[int, str]]) -> None:
        """Save offsets, each with a note. Kafka refuses a member that has been replaced."""
        if offsets:
            await self.consumer.commit(
                {part: OffsetAndMetadata(*offsets[part]) for part in offsets}
            )

    async def committed(self) -> dict[TopicPartition, tuple[int, str]]:
        """Unlike the admin client, the consumer waits until the group's offsets are loaded."""
        parts = [
            p for p in self.consumer.assignment() if await self.consumer.committed(p) is not None
        ]
        if not parts:
            return {}
        saved = await self._logs.admin.list_consumer_group_offsets(self._name, partitions=parts)
        return {part: (saved[part].offset, saved[part].metadata) for part in parts}


@asynccontextmanager
async def open_group(
    logs: Logs, role: str, topics: Collection[str], seat: Seat
) -> AsyncIterator[Group]:
    name = f"{logs.connection.prefix}.{role}"
    session_ms = seat.options.session_timeout // 1000
    async with logs.connection.consumer(
        group_id=name,
        client_id=seat.name,
        session_timeout_ms=session_ms,
        rebalance_timeout_ms=_LONGEST_ROUND_MS,
        request_timeout_ms=session_ms + 5000,  # a join that takes longer is asked for again
        heartbeat_interval_ms=500,
        metadata_max_age_ms=30_000,
    ) as consumer:
        group = Group(logs, name, consumer)
        consumer.subscribe(list(topics), listener=group)
        yield group
