"""Two workers on a simulated stream, and everything that can go wrong with them."""

import shutil
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count, cycle
from random import Random

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from msgspec import structs

from benchmarks.rig import Broker, Process, Rig, until
from stream_clda.engine.fit import fit_segment
from stream_clda.engine.settings import resolve
from stream_clda.errors import UserError
from stream_clda.kafka.cluster import find
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import START, window_posts
from stream_clda.times import HOUR
from topics_schema.kafka_topics import (
    GLOBAL_TOPICS,
    LOCAL_TOPICS,
    MAX_MESSAGE_BYTES,
    SEGMENTS,
    KafkaTopic,
)
from topics_schema.models import SegmentId
from topics_schema.posts import Post

SETTINGS = {"window": "1h", "local_topics": "12", "iterations": "30"}
OPTIONS = [
    part for name, value in SETTINGS.items() for part in (f"--{name.replace('_', '-')}", value)
]


class Scenario:
    """It keeps its own account of what was sent, and checks the cluster against that."""

    def __init__(self, rig: Rig, broker: Broker | None, seed: int = 0) -> None:
        self.rig = rig
        self.broker = broker
        self.random = Random(seed)
        self.posts = self.duplicates = 0
        self.workers: dict[str, Process] = {}
        self.refusing = cycle((SEGMENTS, GLOBAL_TOPICS, LOCAL_TOPICS))
        self._windows = count()
        self._expected: dict[SegmentId, object] = {}
        self._events: list = []
        self._topics: set[int] = set()
        self.start("a", "b")

    def start(self, *names: str) -> None:
        self.workers |= {name: self.rig.worker(name, *OPTIONS) for name in names}
        for name in names:
            self.workers[name].says("Holding")

    def feed(self, size: int = 900) -> list[Post]:
        """Send the next window, with one bad message."""
        number = next(self._windows)
        posts = window_posts(simulated_story.shares(number), number, size)
        segment = SegmentId(START + number * HOUR, START + (number + 1) * HOUR)
        self._expected[segment] = fit_segment(segment, 0, posts, resolve(SETTINGS)).model
        self.rig.send([*posts, b"not JSON"])
        self.posts += size
        return posts

    def merger(self) -> str:
        """The worker that Kafka has given the merger's partition, once both are members."""

        async def ask(logs) -> str | None:
            (answer,) = await logs.admin.describe_consumer_groups([f"{self.rig.prefix}.merger"])
            _, _, state, _, _, members, *_ = answer.groups[0]
            holders = [client for _, client, _, _, held in members if b"local-topics" in held]
            return holders[0] if state == "Stable" and len(members) == 2 and holders else None

        client = until(lambda: self.rig.ask(ask), "a merger")
        return next(name for name, worker in self.workers.items() if client in worker.output)

    def check(self) -> None:
        """Nothing is lost or doubled, each model is the embedded one, and history stands."""
        rejected = len(self._expected)
        received = self.posts + self.duplicates + rejected
        self.rig.settle(received)
        with self.rig.store() as store:
            counts = structs.astuple(store.counts[()])
            models = {m.segment: structs.replace(m, revision=0) for m in store.log.models.scan()}
            events, topics = list(store.log.events.scan()), {t.id for t in store.log.topics.scan()}
        assert counts == (received, self.posts, 0, 0, self.duplicates, rejected, 0, 0), counts
        assert models == self._expected
        assert events[: len(self._events)] == self._events
        assert topics and topics >= self._topics
        assert all(worker.running for worker in self.workers.values())
        self._events, self._topics = events, topics

    def pause(self) -> None:
        """So that a fault strikes at any point of the work."""
        time.sleep(self.random.uniform(0, 1.5))


def kill_the_merger(scenario: Scenario, *, wipe: bool = False, merger: bool = True) -> None:
    name = scenario.merger() if merger else other(scenario.merger())
    scenario.feed()
    scenario.pause()
    scenario.workers[name].end()
    scenario.feed()
    if wipe:
        shutil.rmtree(scenario.rig.folder / name)
    scenario.start(name)


def kill_and_wipe_the_other(scenario: Scenario) -> None:
    kill_the_merger(scenario, wipe=True, merger=False)


def kill_and_wipe_both(scenario: Scenario) -> None:
    scenario.feed()
    scenario.pause()
    for name, worker in scenario.workers.items():
        worker.end()
        shutil.rmtree(scenario.rig.folder / name)
    scenario.start("a", "b")


def kill_during_a_fit(scenario: Scenario) -> None:
    seen = {name: len(worker.output) for name, worker in scenario.workers.items()}
    scenario.feed(12_000)

    def fitter() -> str | None:
        return next((n for n in seen if "Fitting" in scenario.workers[n].output[seen[n] :]), None)

    name = until(fitter, "a fit", every=0.005)
    scenario.workers[name].end()
    scenario.start(name)


def join_and_leave(scenario: Scenario) -> None:
    third = scenario.rig.worker("c", *OPTIONS)
    scenario.feed()
    third.says("Holding")
    scenario.feed()
    scenario.pause()
    assert third.end(signal.SIGTERM) == 0, third.output


def pause_the_merger(scenario: Scenario) -> None:
    """The check in between passes only once the other worker has taken over everything."""
    paused = scenario.workers[scenario.merger()]
    scenario.feed()
    scenario.pause()
    paused.child.send_signal(signal.SIGSTOP)
    try:
        scenario.feed()
        scenario.check()
    finally:
        paused.child.send_signal(signal.SIGCONT)
    scenario.feed()


def restart_the_broker(scenario: Scenario) -> None:
    scenario.feed()
    scenario.pause()
    scenario.broker.stop()
    scenario.broker.start()
    until(lambda: _answers(scenario.rig), "the broker's logs")
    scenario.feed()


def refuse_sends(scenario: Scenario) -> None:
    """The batch, the model or the decision is refused, after what came before it went through."""
    topic = next(scenario.refusing)
    seen = {worker: len(worker.output) for worker in scenario.workers.values()}
    _limit(scenario.rig, topic, 1000)
    try:
        scenario.feed()
        until(lambda: any("refused" in w.output[at:] for w, at in seen.items()), "a refusal")
    finally:
        _limit(scenario.rig, topic, MAX_MESSAGE_BYTES)


def send_twice(scenario: Scenario) -> None:
    posts = scenario.feed()
    scenario.pause()
    scenario.rig.send(posts[::-1])
    scenario.duplicates += len(posts)


FAULTS: tuple[Callable[[Scenario], None], ...] = (
    send_twice,
    kill_the_merger,
    kill_and_wipe_the_other,
    kill_during_a_fit,
    join_and_leave,
    pause_the_merger,
    refuse_sends,
    restart_the_broker,
    kill_and_wipe_both,
)


def other(name: str) -> str:
    return "b" if name == "a" else "a"


def _answers(rig: Rig) -> bool:
    with suppress(UserError):
        return rig.ask(find) is not None
    return False


def _limit(rig: Rig, topic: KafkaTopic, size: int) -> None:
    config = topic.config | {"max.message.bytes": str(size)}
    resource = ConfigResource(ConfigResourceType.TOPIC, topic.name(rig.prefix), config)
    rig.ask(lambda logs: logs.admin.alter_configs([resource]))
