"""Finite inputs through Kafka, beside the embedded runtime."""

import json
import re
import subprocess
from collections import Counter
from random import Random

import pytest
from msgspec import structs

from benchmarks.harness import CLI
from benchmarks.rig import until, write_posts
from stream_clda.kafka.cluster import Wishes, create_topics, join
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import START, window_posts
from stream_clda.times import HOUR
from tests.support import posts_over
from tests.support import write_posts as write_plain_posts
from topics_schema.kafka_topics import ASSIGNMENTS, EVENTS, GLOBAL_TOPICS, POSTS, SEGMENTS
from topics_schema.posts import Post

SETTINGS = ["--window", "1h", "--local-topics", "10", "--iterations", "20", "--shards", "2"]
TABLES = ("segments", "local_topics", "global_topics", "prevalence", "events", "posts")


def hours(numbers, size):
    return [post for n in numbers for post in window_posts(simulated_story.shares(n), n, size)]


def locally(rig, *arguments):
    subprocess.run([*CLI, *arguments], cwd=rig.folder, check=True, capture_output=True)


def tables(folder):
    return {name: (folder / f"{name}.csv").read_text() for name in TABLES}


@pytest.fixture(scope="module")
def drained(new_rig):
    """One file through `run`, and through two workers that share that state's folder."""
    with new_rig() as rig:
        posts = write_posts(rig.folder / "posts.jsonl", hours(range(10), 600))
        posts.write_text(posts.read_text() + '{"id": "cut off", "te')
        locally(rig, "run", "posts.jsonl", *SETTINGS)
        assert "6,000 posts" in rig.cli("produce", "posts.jsonl").stderr
        for worker in [rig.worker("clda-state", "--drain", *SETTINGS) for _ in range(2)]:
            assert worker.child.wait(240) == 0, worker.output
        locally(rig, "export", "--out", "embedded")
        yield rig


def test_two_workers_give_the_exports_of_the_embedded_run(drained):
    assert drained.cli("export", "--out", "cluster").returncode == 0
    expected = tables(drained.folder / "embedded")
    assert len(expected["segments"].splitlines()) == 1 + 10 * 2
    assert tables(drained.folder / "cluster") == expected
    status = json.loads(drained.cli("status", "--json").stdout)
    assert [status[name] for name in ("received", "modelled", "rejected")] == [6001, 6000, 1]


def test_a_replay_from_kafka_gives_them_too(drained):
    assert drained.cli("replay", "--into", "again").returncode == 0
    locally(drained, "export", "--state", "again", "--out", "replayed")
    assert tables(drained.folder / "replayed") == tables(drained.folder / "embedded")


def test_other_programs_get_each_posts_topic_and_every_event(drained):
    assigned = drained.messages(ASSIGNMENTS)
    assert {id_ for message in assigned for id_ in message.ids} == {
        post.id for post in hours(range(10), 600)
    }
    with drained.store() as store:
        assert {m.event.id: m.event for m in drained.messages(EVENTS)} == {
            event.id: event for event in store.log.events.scan()
        }
        first = assigned[0]
        leaders = Counter(first.local)
        topics = store.log.models[first.segment].topics
        assert [leaders[number] for number in range(len(topics))] == [t.posts for t in topics]


@pytest.mark.parametrize(
    ("option", "told"),
    [(("--window", "1d"), "--window 1h"), (("--partitions", "3"), "partitions 6")],
)
def test_a_worker_with_other_settings_is_refused(drained, option, told):
    refused = drained.cli("worker", "--no-serve", *option)
    assert refused.returncode == 1
    assert told in refused.stderr


def test_partitions_far_apart_in_time_fit_each_window_once(rig):
    """One partition is read in a moment, and another takes many fetches to get as far."""
    rig.ask(lambda logs: create_topics(logs, [POSTS], 6))
    posts = hours(range(40), 1000)
    rig.send(posts[::40], partitions=[0])
    rig.send([post for place, post in enumerate(posts) if place % 40], partitions=[1])
    worker = rig.drain("w", "--window", "1h", "--local-topics", "5", "--iterations", "2")
    fits = re.findall(r"Fitting (\d+) posts", worker.output)
    assert fits == ["1000"] * 40
    steps = [step.decision for step in rig.messages(GLOBAL_TOPICS)[1:] if step.decision]
    assert [d.models[0].segment.start for d in steps] == [START + n * HOUR for n in range(40)]


def test_a_segment_of_200_000_posts_and_200_topics_gets_through(rig):
    random = Random(0)
    words = ["".join(random.choices("bcdfgklmnprstvz", k=7)) for _ in range(20_000)]
    texts = (" ".join(random.choices(words, k=7)) for _ in range(200_000))
    posts = (Post(str(number), START + number, text) for number, text in enumerate(texts))
    assert rig.cli("produce", write_posts(rig.folder / "large.jsonl", posts)).returncode == 0
    rig.drain("w", "--local-topics", "200", "--iterations", "2")
    with rig.store() as store:
        (model,) = store.log.models.scan()
        assert (model.posts, len(model.topics)) == (200_000, 200)
        assert len(store.assignments[model.segment].local) == 200_000


def test_retention_trims_the_log_and_a_new_worker_still_knows_everything(rig):
    def hours_in_kafka():
        parts = [p for m in rig.messages(SEGMENTS) for p in getattr(m, "parts", []) if p.batch]
        return {post.time // HOUR - START // HOUR for part in parts for post in part.batch.posts}

    options = [*SETTINGS, "--partitions", "2", "--retention", "2h"]
    rig.ask(lambda logs: create_topics(logs, [POSTS], 2))
    rig.send([*hours([0, 1, 2], 200), *hours([0], 200)[:3], None], partitions=[0, 1])
    worker = rig.worker("first", *options)
    worker.says("Holding")
    rig.settle(604)
    rig.send(hours([3, 4], 200), partitions=[0, 1])
    until(lambda: hours_in_kafka() == {3, 4}, "the trim", every=0.5)
    worker.end()
    sealed, repeated = hours([0], 200)[:5], hours([4], 200)[:7]
    rig.send([*sealed, *repeated, *hours([5], 200)], partitions=[0, 1])
    rig.drain("second", *options)
    with rig.store("newcomer") as store:
        assert structs.astuple(store.counts[()]) == (1216, 1200, 0, 0, 3 + 7, 1 + 5, 0, 0)
        segments = list(store.segments.scan())
        assert sum(segment.posts for segment in segments) == 1200
        assert [segment.sealed for segment in segments] == [True] * 8 + [False] * 4
        assert sum(len(store.archive.posts(segment.id)) for segment in segments) == 400
        assert sum(model.posts for model in store.log.models.scan()) == 1200


def test_a_workers_first_run_says_that_it_compiles(rig, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(rig.folder / "code"))
    rig.ask(lambda logs: create_topics(logs, [POSTS], 1))
    rig.send(hours([0, 1], 50), partitions=[0])
    assert rig.drain("state", *SETTINGS).output.count("Compiling the sampler") == 1


def test_settings_given_to_an_early_produce_become_the_clusters(rig):
    posts = write_plain_posts(rig.folder / "posts.jsonl", posts_over(2))
    assert rig.cli("produce", posts, "--window", "1d", "--seed", 7).returncode == 0
    rig.drain("worker")
    with rig.store() as store:
        assert (store.settings.window, store.settings.seed) == ("1d", 7)
        assert len(list(store.log.models.scan())) == 2


def test_settings_for_reading_a_file_leave_the_rest_to_the_first_worker(rig):
    posts = write_plain_posts(rig.folder / "posts.jsonl", posts_over(2))
    assert rig.cli("produce", posts, "--timezone", "Asia/Tokyo").returncode == 0
    cluster = rig.ask(lambda logs: join(logs, Wishes({"timezone": "Asia/Tokyo", "window": "1d"})))
    assert cluster.settings.window == "1d"


def test_messages_that_expired_between_two_workers_are_counted_in_a_warning(rig):
    rig.ask(lambda logs: create_topics(logs, [POSTS], 1))
    rig.send(hours([0], 50), partitions=[0])
    assert "expired" not in rig.drain("state", *SETTINGS).output
    rig.send(hours([1], 50), partitions=[0])
    rig.ask(lambda logs: logs.trim(POSTS, 70))
    assert f"20 messages of {rig.prefix}.posts/0 expired unread" in rig.drain("state").output
