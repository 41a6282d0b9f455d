"""Segment workers: they store the posts of their `segments` partitions, and fit closed windows."""

import logging
import math
import shutil
import time
from contextlib import closing

from aiokafka import TopicPartition

from stream_clda.errors import UserError
from stream_clda.kafka import metrics
from stream_clda.kafka.cluster import input_ends
from stream_clda.kafka.fits import Fits, Fitters
from stream_clda.kafka.group import Fetched, Group, open_group
from stream_clda.kafka.holding import Holding
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.options import Seat
from stream_clda.kafka.progress import expiry, standing
from stream_clda.times import SECOND
from topics_schema.kafka_topics import SEGMENTS
from topics_schema.messages import Cluster, Marks
from topics_schema.posts import NO_TIME

log = logging.getLogger(__name__)

_CHORES_EVERY = 1.0  # seconds


async def own(logs: Logs, cluster: Cluster, seat: Seat, fitters: Fitters) -> None:
    async with open_group(logs, "segments", [logs.connection.name(SEGMENTS)], seat) as group:
        with closing(_Owning(logs, group, cluster, seat, fitters)) as role:
            await group.serve(role)


class _Owning:
    def __init__(
        self, logs: Logs, group: Group, cluster: Cluster, seat: Seat, fitters: Fitters
    ) -> None:
        self._logs = logs
        self._group = group
        self._cluster = cluster
        self._seat = seat
        self._holdings: dict[TopicPartition, Holding] = {}
        self._fits = Fits(logs, cluster, fitters, group.wake)
        self._committed: dict[TopicPartition, tuple[int, str]] = {}
        self._next_chores = 0.0

    async def take_over(self, partitions: set[TopicPartition]) -> None:
        """A cache that no longer hears of deletes must go."""
        for part in self._holdings.keys() - partitions:
            self._release(part)
        folders = {part: self._seat.folder / f"segments-{part.partition}" for part in partitions}
        for folder in set(self._seat.folder.glob("segments-*")) - set(folders.values()):
            shutil.rmtree(folder)
        self._committed = await self._group.committed()
        for part, end in (await self._logs.ends(partitions)).items():
            if part not in self._holdings:
                self._holdings[part] = Holding(
                    self._logs, self._cluster, folders[part], part.partition
                )
            holding = self._holdings[part]
            holding.needed = end
            holding.rejections = int(self._committed.get(part, (0, ""))[1] or 0)
            self._group.consumer.seek(part, holding.partition.ledger.position)
        log.info("Holding the segments of partitions %s", sorted(p.partition for p in partitions))

    async def work(self, fetched: Fetched) -> None:
        for part, holding in self._holdings.items():
            holding.take(fetched.get(part, []))
        await self._fits.advance(self._ready())
        for holding in self._ready():
            await holding.report()
            if await holding.publish_rejections():
                await holding.answer_drain()
        if time.monotonic() >= self._next_chores:
            await self._do_chores()

    def close(self) -> None:
        for part in list(self._holdings):
            self._release(part)

    def _release(self, part: TopicPartition) -> None:
        holding = self._holdings.pop(part)
        self._fits.abandon(holding)
        holding.store.close()

    def _ready(self) -> list[Holding]:
        return [holding for holding in self._holdings.values() if holding.ready]

    async def _do_chores(self) -> None:
        self._next_chores = time.monotonic() + _CHORES_EVERY
        if self._seat.options.retention is not None:
            await self._expire(self._seat.options.retention)
        await self._commit()
        self._measure()
        ends = await input_ends(self._logs, self._cluster)
        for holding in self._holdings.values():
            _check_input(holding.partition.ledger.marks, ends)

    async def _expire(self, retention: int) -> None:
        if latest := await standing(self._logs):
            for holding in self._ready():
                await holding.expire(min(expiry(latest, retention), holding.partition.watermark))

    async def _commit(self) -> None:
        """The offset is there for Kafka's lag tools. Its note counts the published rejections."""
        offsets = {
            part: (holding.partition.ledger.position, str(holding.rejections))
            for part, holding in self._holdings.items()
        }
        await self._group.commit({p: o for p, o in offsets.items() if o != self._committed.get(p)})
        self._committed = offsets

    def _measure(self) -> None:
        holdings, end_of = self._holdings, self._group.consumer.highwater
        lags = ((end_of(part) or 0) - h.partition.ledger.position for part, h in holdings.items())
        metrics.LAG.labels("segments").set(sum(max(0, lag) for lag in lags))
        metrics.PENDING.set(sum(len(holding.unfitted) for holding in holdings.values()))
        watermark = min((h.partition.watermark for h in holdings.values()), default=NO_TIME)
        metrics.WATERMARK.set(math.nan if watermark == NO_TIME else watermark / SECOND)


def _check_input(marks: Marks, ends: Marks) -> None:
    for source, mark in marks.items():
        if ends.get(source, 0) < mark:
            raise UserError(
                f"{source} ends before offset {mark}, which was read already. If its Kafka topic "
                "was made anew, its posts would pass for retries: use another --prefix."
            )
