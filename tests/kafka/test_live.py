"""One running worker with its web view, a webhook, and a Kafka topic of the user's."""

import json
import signal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import httpx
import pytest
from aiokafka.admin import NewTopic

from benchmarks.rig import free_port, until
from stream_clda.kafka.progress import standing
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import START, window_posts
from stream_clda.times import DAY, HOUR, now, to_iso
from topics_schema.kafka_topics import REJECTED
from topics_schema.posts import Post

SETTINGS = ["--window", "1h", "--local-topics", "8", "--iterations", "20"]


@pytest.fixture(scope="module")
def hook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            events.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    events = []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/", events=events)
        server.shutdown()


@pytest.fixture(scope="module")
def live(new_rig, hook):
    with new_rig() as rig:
        own, port, metrics = f"{rig.prefix}-own", free_port(), free_port()
        rig.ask(lambda logs: logs.admin.create_topics([NewTopic(own, 2, 1)]))
        options = ["--input-topic", own, "--text-field", "data.body", "--time-field", "at"]
        options += ["--port", port, "--metrics-port", metrics, "--webhook", hook.url]
        worker = rig.worker("w", *SETTINGS, *options, serve=True)
        worker.says("Holding")
        live = SimpleNamespace(rig=rig, worker=worker, own=own, sent=0)
        live.web, live.metrics = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{metrics}"
        send(live, hour(0) + hour(1))
        yield live


def hour(number):
    return window_posts(simulated_story.shares(number), number, 400)


def send(live, messages, **where):
    live.rig.send(messages, **where)
    live.sent += len(messages)
    live.rig.settle(live.sent)


def model_of(live, number):
    with live.rig.store() as store:
        return store.log.models.last(START + number * HOUR, START + (number + 1) * HOUR)


def test_idle_partitions_hold_no_window_open_and_wrong_dates_cost_no_other_post(live):
    rejected = live.rig.count("rejected")
    strays = [Post("ahead", now() + 400 * DAY, "flood river"), Post("old", 0, "flood river")]
    send(live, [*hour(2)[:200], *strays, *hour(2)[200:]], partitions=[3])
    assert model_of(live, 2).posts == 400
    assert live.rig.count("rejected") == rejected + 1


def test_bad_messages_are_published_with_their_reasons_and_the_stream_goes_on(live):
    bad = [b"\xff\xfe\x00", None, [1, 2], {"id": "no text", "time": to_iso(START)}]
    send(live, [*bad, *hour(3)], partitions=[5])
    assert model_of(live, 3).posts == 400

    def found():
        rejections = [message.rejection for message in live.rig.messages(REJECTED)]
        return [r.reason for r in rejections if r.place.startswith("partition 5,")]

    reasons = until(lambda: len(found()) == 4 and found(), "the rejections")
    for reason, word in zip(reasons, ("UTF-8", "null", "object", "text"), strict=True):
        assert word in reason


def test_a_users_own_kafka_topic_is_read_by_the_field_options(live):
    records = [{"data": {"body": post.text}, "at": post.time // 1000} for post in hour(4)]
    send(live, records + records[:1], topic=live.own, partitions=[0, 1])
    assert model_of(live, 4).posts == 401  # with no id, a repeat is volume


def test_deletes_edits_and_forget_reach_the_model_and_the_readers(live):
    deleted, edited, forgotten, *rest = posts = hour(5)
    by_account = {"id": "x", "time": to_iso(deleted.time), "text": "zebra", "author": "gone"}
    send(live, [*posts, by_account])
    edit = {
        "op": "edit",
        "id": edited.id,
        "time": to_iso(edited.time),
        "text": "quokka",
        "version": 1,
    }
    assert "Forgot 1 post" in (done := live.rig.cli("forget", forgotten.id)).stdout + done.stderr
    send(live, [{"op": "delete", "id": deleted.id}, {"op": "delete", "author": "gone"}, edit])
    send(live, [deleted, forgotten])  # a tombstone outlasts a resend
    model = model_of(live, 5)
    with live.rig.store() as store:
        stored = {(post.id, post.text) for post in store.archive.posts(model.segment)}
        assert stored == {(post.id, post.text) for post in rest} | {(edited.id, "quokka")}
        assert [store.word_index.count(model.segment, w) for w in ("quokka", "zebra")] == [1, 0]
        assert (model.posts, store.counts[()].deleted) == (398, 6)
    assert "No stored post" in live.rig.cli("forget", forgotten.id).stderr


def test_a_rename_goes_through_the_merger_to_the_web_view_and_a_refusal_comes_back(live):
    topic = until(lambda: httpx.get(f"{live.web}/api/topics", timeout=60).json(), "topics")[0]["id"]
    assert live.rig.cli("rename", topic, "Our own name", "--state", "w").returncode == 0
    labels = {t["id"]: t["label"] for t in httpx.get(f"{live.web}/api/topics", timeout=60).json()}
    assert labels[topic] == "Our own name"
    refused = live.rig.cli("rename", "9999", "Nothing")
    assert (refused.returncode, "no topic 9999" in refused.stderr) == (1, True)


def test_the_worker_reports_its_health_and_its_work(live):
    assert httpx.get(f"{live.metrics}/healthz").status_code == 200
    lines = httpx.get(f"{live.metrics}/metrics").text.splitlines()
    values = dict(line.rsplit(" ", 1) for line in lines if line.startswith("stream_clda_worker_"))
    assert float(values["stream_clda_worker_routed_messages_total"]) == live.sent
    assert float(values["stream_clda_worker_fit_seconds_count"]) == live.worker.output.count(
        "Fitting"
    )


def test_the_next_merger_goes_on_with_the_webhook_where_the_last_one_stopped(live, hook):
    def event_ids():
        with live.rig.store() as store:
            return [event.id for event in store.log.events.scan()]

    before = event_ids()
    delivered = tuple(map(int, before[-1].split("-")))
    until(lambda: live.rig.ask(standing).delivered == delivered, "the deliveries")
    assert live.worker.end(signal.SIGTERM) == 0
    live.rig.send(hour(20) + hour(30))
    live.rig.drain("heir", "--webhook", hook.url)
    assert len(event_ids()) > len(before)
    assert [event["id"] for event in hook.events] == event_ids()
