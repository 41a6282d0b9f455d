"""Sharing partitions in a consumer group."""

import asyncio

from stream_clda.kafka.cluster import create_topics
from stream_clda.kafka.group import open_group
from stream_clda.kafka.options import Seat, WorkerOptions
from stream_clda.times import SECOND
from topics_schema.kafka_topics import POSTS

SESSION = 2  # seconds


class SlowToStart:
    def __init__(self):
        self.starting, self.working = asyncio.Event(), asyncio.Event()
        self.held = set()

    async def take_over(self, partitions):
        self.starting.set()
        await asyncio.sleep(2 * SESSION)
        self.held = {part.partition for part in partitions}

    async def work(self, fetched):
        self.working.set()


def test_members_that_take_over_slowly_do_not_evict_each_other_in_turn(rig):
    first, second = SlowToStart(), SlowToStart()
    options = WorkerOptions(rig.folder, 1, 0, session_timeout=SESSION * SECOND)

    async def member(logs, name, role):
        seat = Seat(rig.folder / name, options)
        async with open_group(logs, "slow", [logs.connection.name(POSTS)], seat) as group:
            await group.serve(role)

    async def share(logs):
        await create_topics(logs, [POSTS], 4)
        async with asyncio.timeout(60), asyncio.TaskGroup() as tasks:
            members = [tasks.create_task(member(logs, "a", first))]
            await first.starting.wait()
            members.append(tasks.create_task(member(logs, "b", second)))
            await asyncio.gather(first.working.wait(), second.working.wait())
            for task in members:
                task.cancel()

    rig.ask(share)
    assert sorted([*first.held, *second.held]) == [0, 1, 2, 3]
