"""The rules that make the logs safe for several writers, each on its own."""

import asyncio
from types import SimpleNamespace

from msgspec import structs

from stream_clda.engine.fit import fit_segment
from stream_clda.engine.segmenter import Segmenter
from stream_clda.kafka.cluster import Wishes, join
from stream_clda.kafka.logs import open_logs
from stream_clda.kafka.merging import Merging
from stream_clda.kafka.options import Seat, WorkerOptions
from stream_clda.kafka.partition import Partition, open_store
from stream_clda.kafka.routers import route
from stream_clda.kafka.schedule import Schedule
from stream_clda.kafka.wire import PIECE_BYTES, Assembler, Entry, cut, encode
from stream_clda.sources import simulated_story
from stream_clda.sources.messages import encode_batch
from stream_clda.sources.simulated import START, window_posts
from stream_clda.store.records import Segment
from stream_clda.times import FOREVER, HOUR
from topics_schema.commands import Rename
from topics_schema.kafka_topics import GLOBAL_TOPICS, LOCAL_TOPICS, SEGMENTS
from topics_schema.messages import (
    Cluster,
    Fit,
    Model,
    Part,
    Published,
    Report,
    Request,
    Routed,
    Seal,
)
from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME, Batch, Post
from topics_schema.settings import ModelSettings

FIRST = SegmentId(START, START + HOUR)
LARGE = Request(Rename(1, "x" * 2 * PIECE_BYTES))


def model(number, revision=0):
    posts = window_posts(simulated_story.shares(number), number, 200)
    segment = SegmentId(START + number * HOUR, START + (number + 1) * HOUR)
    return fit_segment(segment, revision, posts, ModelSettings(local_topics=4, iterations=5)).model


def report(partition, mark):
    return Report(partition, mark, {"posts/0": mark}, FOREVER, FOREVER, -1, {"received": 0}, 0.0)


def test_a_message_larger_than_the_brokers_limit_gets_through_in_pieces(rig):
    rig.ask(lambda logs: join(logs, Wishes()))
    assert rig.ask(lambda logs: logs.append(LOCAL_TOPICS, LARGE)) == range(3)
    assert rig.messages(LOCAL_TOPICS) == [LARGE]


def test_pieces_that_another_message_came_between_count_for_nothing():
    value, small = encode(LOCAL_TOPICS, LARGE), Request(Rename(2, "small"))
    broken = cut(value, "broken")
    log = [broken[0], (encode(LOCAL_TOPICS, small), []), *broken[1:], *cut(value, "whole")]
    records = [SimpleNamespace(offset=at, value=v, headers=h) for at, (v, h) in enumerate(log)]
    assert list(Assembler(LOCAL_TOPICS).feed(records)) == [(1, 2, small), (4, 7, LARGE)]


def test_a_routers_retry_is_not_counted_and_a_seal_that_was_overtaken_is_void(tmp_path):
    def routed(mark, *ids):
        posts = [Post(id_, START, "river flood") for id_ in ids]
        return Routed(1, [Part("posts/0", mark, START, False, Batch(posts, ignored=1), [FIRST])])

    with open_store(tmp_path, Cluster("id", ModelSettings(), 1)) as store:
        partition = Partition(store, Segmenter(store), 0)

        def apply(*messages):
            for message in messages:
                offset = partition.ledger.position
                partition.apply(Entry(offset, offset + 1, message))

        apply(routed(3, "a", "b"), routed(3, "a", "b"), routed(6, "b", "c"), routed(3, "a", "b"))
        assert structs.astuple(store.counts[()]) == (6, 0, 3, 0, 1, 0, 0, 2)
        fit = Fit(FIRST, 2, store.segments[FIRST].digest, 3, 0)
        apply(Published(fit, 1))
        seal = Seal(structs.replace(partition.ledger), structs.asdict(store.counts[()]), [fit])
        apply(routed(8, "d"), seal)
        assert len(store.archive.posts(FIRST)) == 4


def test_of_two_mergers_at_once_only_one_decision_counts_for_each_window(rig):
    async def race(logs):
        cluster = await join(logs, Wishes(partitions=1))
        for message in [*(Model(model(number), {}) for number in range(4)), report(0, 0)]:
            await logs.append(LOCAL_TOPICS, message)

        async def merger(name):
            async with open_logs(logs.connection) as own:
                with open_store(rig.folder / name, cluster) as store:
                    await Merging(own, cluster, store, None).receive(SimpleNamespace(offset=0))
                    return store.log.state, list(store.log.topics.scan())

        return await asyncio.gather(merger("one"), merger("other"))

    one, other = rig.ask(race)
    assert len(rig.messages(GLOBAL_TOPICS)) > 1 + 4, "they did not collide"
    assert one == other
    assert (one[0].sequence, one[0].posts) == (4, 800)
    with rig.store() as store:
        assert store.log.state == one[0]


def test_a_frontier_from_before_a_backfill_lets_no_window_jump_the_queue(rig):
    async def merge(logs):
        cluster = await join(logs, Wishes(partitions=2))
        seen = {"posts/0": 400}
        for message in (
            report(1, 0),  # it had nothing to fit when the input was empty
            Model(model(1, revision=7), seen),
            Model(model(1, revision=3), seen),  # a replaced owner's
            report(0, 400),
            Model(model(0), seen),
            report(1, 400),
        ):
            await logs.append(LOCAL_TOPICS, message)
        with open_store(rig.folder / "merger", cluster) as store:
            await Merging(logs, cluster, store, None).receive(SimpleNamespace(offset=0))

    rig.ask(merge)
    merged = [m for step in rig.messages(GLOBAL_TOPICS)[1:] for m in step.decision.models]
    assert [(m.segment.start, m.revision) for m in merged] == [(START, 0), (START + HOUR, 7)]


def test_a_waiting_model_outlasts_the_trim_and_its_merger(rig, monkeypatch):
    async def merge(logs, name, *messages):
        cluster = await join(logs, Wishes(partitions=1))
        for message in messages:
            await logs.append(LOCAL_TOPICS, message)
        with open_store(rig.folder / name, cluster) as store:
            await Merging(logs, cluster, store, None).receive(SimpleNamespace(offset=0))
            return store.log.state.posts

    monkeypatch.setattr("stream_clda.kafka.merging._TRIM_EVERY", 0)
    passed, waiting = Model(model(0), {}), Model(model(1), {})
    halfway = structs.replace(report(0, 0), frontier=FIRST.end)
    assert rig.ask(lambda logs: merge(logs, "first", passed, waiting, halfway)) == 200
    assert rig.messages(LOCAL_TOPICS) == [waiting, halfway]
    assert rig.ask(lambda logs: merge(logs, "second", report(0, 1))) == 400


def test_posts_wait_in_kafka_while_fitting_is_behind(rig):
    cluster = rig.ask(lambda logs: join(logs, Wishes(partitions=1)))
    timeless = encode_batch(Batch([Post(str(number), NO_TIME, "flood") for number in range(5)]))
    rig.send([*window_posts(simulated_story.shares(0), 0, 5), *timeless], partitions=[0])
    seat, behind = Seat(rig.folder, WorkerOptions(rig.folder, 1, 0)), [True]

    async def marks_after(logs, seen):
        while (end := await logs.end(SEGMENTS)) <= seen:
            await asyncio.sleep(0.05)
        entries = logs.entries(SEGMENTS, 0, end)
        return [part.mark async for entry in entries for part in entry.message.parts]

    async def watch(logs):
        async with open_logs(logs.connection) as own, asyncio.timeout(60):
            router = asyncio.create_task(route(own, cluster, seat, lambda: behind[0]))
            await marks_after(logs, 0)
            await asyncio.sleep(1)  # two rounds, in which it would have sent them
            assert await marks_after(logs, 0) == [0]
            behind[0] = False
            while 10 not in await marks_after(logs, 1):
                assert not router.done(), router.exception()
            router.cancel()
            await asyncio.wait([router])

    rig.ask(watch)


def test_a_growing_segment_waits_and_a_restless_one_is_refitted_ever_more_rarely():
    schedule, refits = Schedule(), []
    sizes = [100, 200, 300, 301, 302]
    calm = [bool(schedule.calm([Segment(FIRST, posts=n)], at)) for at, n in enumerate(sizes)]
    assert calm == [False, False, False, True, True]
    for second in range(40):
        if schedule.next_refit([Segment(FIRST)], second):
            refits.append(second)
            schedule.refitted(FIRST, 0.1, second)
    assert refits == [0, 1, 3, 7, 15, 31]
