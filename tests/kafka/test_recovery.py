"""Rare trouble, each on a cluster of its own."""

import signal
from contextlib import closing

import pytest
from aiokafka import TopicPartition
from aiokafka.client import AIOKafkaClient
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.produce import ProduceRequest
from msgspec import structs

from benchmarks.rig import until
from stream_clda.errors import UserError
from stream_clda.kafka import agent
from stream_clda.kafka.backend import ClusterBackend
from stream_clda.kafka.cluster import Wishes, join
from stream_clda.kafka.holding import Holding
from stream_clda.kafka.mirror import Mirror
from stream_clda.kafka.options import Seat, WorkerOptions
from stream_clda.kafka.publishing import fit, publish
from stream_clda.kafka.routers import route
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import START, window_posts
from stream_clda.store.state import Store
from stream_clda.times import HOUR, SECOND
from topics_schema.commands import Rename, Undo
from topics_schema.kafka_topics import GLOBAL_TOPICS, INDEXES, POSTS, SEGMENTS
from topics_schema.messages import Part, Routed, Simulated
from topics_schema.models import SegmentId
from topics_schema.posts import Batch

SETTINGS = {"local_topics": "4", "iterations": "5"}


def hour(number):
    return window_posts(simulated_story.shares(number), number, 200)


def found(rig, **settings):
    return rig.ask(lambda logs: join(logs, Wishes(SETTINGS | settings, partitions=1)))


def test_nothing_is_counted_again_when_kafka_forgets_the_routers_offsets(rig):
    """It does so once the group has been empty for a week."""

    async def forget(logs):
        async with logs.connection.consumer(group_id=f"{rig.prefix}.routers") as consumer:
            part = TopicPartition(POSTS.name(rig.prefix), 0)
            consumer.assign([part])
            await consumer.commit({part: 0})

    found(rig)
    rig.send([*hour(0), b"not JSON"], partitions=[0])
    rig.drain("w")
    rig.ask(forget)
    rig.send(hour(1), partitions=[0])
    rig.drain("w")
    with rig.store() as store:
        assert structs.astuple(store.counts[()]) == (401, 400, 0, 0, 0, 1, 0, 0)


def test_a_sealed_segments_words_leave_kafka_though_its_worker_restarts(rig):
    cluster, segment = found(rig), SegmentId(START, START + HOUR)

    async def seal_then_restart(logs):
        async def read(holding):
            span = holding.partition.ledger.position, await logs.end(SEGMENTS)
            async for records in logs.records(logs.partition(SEGMENTS), *span):
                holding.take(records)

        part = Part("posts/0", 200, segment.end, False, Batch(hour(0)), [segment])
        await logs.append(SEGMENTS, Routed(1, [part]))
        holding = Holding(logs, cluster, rig.folder / "cache", 0)
        with holding.store:
            await read(holding)
            await publish(logs, 0, fit(holding.unfitted[segment], hour(0), cluster.settings, 1), {})
            await read(holding)
            await holding.expire(segment.end)
            await read(holding)
        holding = Holding(logs, cluster, rig.folder / "cache", 0)
        with holding.store:
            await holding.expire(segment.end)
            await holding.expire(segment.end)
        fetches = logs.records(logs.partition(INDEXES), 0, await logs.end(INDEXES))
        return [record async for records in fetches for record in records]

    index, withdrawal = rig.ask(seal_then_restart)
    assert (withdrawal.key, withdrawal.value) == (index.key, None)


def test_a_command_whose_receipt_is_lost_runs_once(rig, monkeypatch):
    async def losing_a_receipt(client, node, request, **options):
        answer = await send(client, node, request, **options)
        if isinstance(request, ProduceRequest) and losses:
            raise losses.pop()
        return answer

    found(rig)
    rig.send(hour(0), partitions=[0])
    rig.worker("w")
    rig.settle(200)
    send, losses = AIOKafkaClient.send, [KafkaConnectionError()]
    with closing(ClusterBackend(rig.address, rig.prefix, rig.folder, follow=False)) as backend:
        backend.send(Rename(1, "first"))
        backend.send(Rename(1, "second"))
        monkeypatch.setattr(AIOKafkaClient, "send", losing_a_receipt)
        backend.send(Undo())
    with rig.store() as store:
        assert (store.log.edits, losses) == ([Rename(1, "first")], [])


def test_a_following_mirror_goes_on_after_its_disk_failed(rig, monkeypatch, caplog):
    async def failing(mirror, logs, ends):
        raise UserError("No space left on device.")

    def simulated():
        with Store(backend.folder) as store:
            return store.simulated.get()

    found(rig)
    with closing(ClusterBackend(rig.address, rig.prefix, rig.folder, follow=True)) as backend:
        with monkeypatch.context() as patch:
            patch.setattr(Mirror, "read_to", failing)
            until(lambda: "No space left" in caplog.text, "the warning", 20)
        rig.ask(lambda logs: logs.append(GLOBAL_TOPICS, Simulated()))
        until(simulated, "the mirror")


def test_a_session_timeout_that_the_broker_refuses_is_named_and_no_task_hangs(rig, monkeypatch):
    async def merging(logs):
        await agent.merge(logs, cluster, Seat(rig.folder, options))

    async def routing(logs):
        await route(logs, cluster, Seat(rig.folder, options), lambda: False)

    cluster, options = found(rig), WorkerOptions(rig.folder, 1, 0, session_timeout=SECOND // 2)
    monkeypatch.setattr(agent, "_ROLL_CALL_EVERY", 0.5)
    with pytest.raises(UserError, match="Give a --session-timeout"):
        rig.ask(routing)
    with pytest.raises(UserError, match="Faust is not in the group"):
        rig.ask(merging)


def test_a_drain_that_is_stopped_does_not_pass_for_finished(rig):
    found(rig, iterations="100000")
    rig.send([post for number in range(5) for post in hour(number)], partitions=[0])
    worker = rig.worker("w", "--drain")
    worker.says("Fitting")
    assert worker.end(signal.SIGTERM) == 130, worker.output
