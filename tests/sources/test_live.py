"""The live readers, against local servers that speak the documented protocols."""

import asyncio
import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from aiohttp import web

from stream_clda.errors import UserError
from stream_clda.sources.live.connection import Timing
from tests.sources.reading import joined, micros, source_of
from tests.sources.samples import NOON, jetstream, status
from topics_schema.posts import Removal

QUICK = Timing(first_pause=0.01, dead=30, quiet=30)
TOKEN = "made-up-token"


@contextmanager
def serving(handler):
    loop = asyncio.new_event_loop()
    app = web.Application()
    app.router.add_get("/{path:.*}", handler)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class Jetstream:
    """Each connection follows the next step: a refusal, or frames and then a drop."""

    def __init__(self, *steps):
        self.steps, self.queries, self.times = list(steps), [], []

    async def __call__(self, request):
        assert request.path == "/xrpc/network.bsky.jetstream.subscribeEvents"
        self.queries.append(dict(request.query))
        self.times.append(time.monotonic())
        step = self.steps.pop(0) if self.steps else []
        if isinstance(step, web.Response):
            return step
        await (connection := web.WebSocketResponse()).prepare(request)
        for frame in step or []:
            frame = jetstream(frame) if isinstance(frame, int) else frame
            await connection.send_str(frame if isinstance(frame, str) else json.dumps(frame))
        if step is None or not self.steps:
            await asyncio.sleep(60)  # silent, even to pings
        request.transport.close()
        return connection

    @property
    def cursors(self):
        return [int(query.get("cursor", 0)) for query in self.queries]


class Mastodon:
    """Streams as `Jetstream` does. `timeline` holds the ids that its REST API knows."""

    def __init__(self, *steps, timeline=(), refusals=(), streaming=None):
        self.steps, self.timeline, self.refusals = list(steps), timeline, list(refusals)
        self.streaming, self.requests, self.times = streaming, [], []

    async def __call__(self, request):
        if request.path == "/api/v2/instance":
            address = f"ws://{self.streaming or request.host}"
            return web.json_response({"configuration": {"urls": {"streaming": address}}})
        self.requests.append(request.path_qs)
        self.times.append(time.monotonic())
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.json_response({"error": "Invalid access token"}, status=401)
        if "/streaming/" in request.path:
            return await self.stream(request)
        if self.refusals:
            return self.refusals.pop(0)()
        newer = [n for n in self.timeline if n > int(request.query["min_id"])]
        return web.json_response(
            [status(n) for n in reversed(newer[: int(request.query["limit"])])]
        )

    async def stream(self, request):
        step = self.steps.pop(0) if self.steps else []
        if isinstance(step, web.Response):
            return step
        await (stream := web.StreamResponse(headers={"Content-Type": "text/event-stream"})).prepare(
            request
        )
        await stream.write(b":)\n")
        for event in step or []:
            kind, data = ("update", status(event)) if isinstance(event, int) else event
            await stream.write(f"event: {kind}\ndata: {json.dumps(data)}\n\n:thump\n".encode())
        if step is None or not self.steps:
            await asyncio.sleep(60)
        await stream.write(b'event: update\ndata: {"id": "cut')
        request.transport.close()
        return stream


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)


def address_of(server, host):
    return f"bluesky:ws://{host}" if isinstance(server, Jetstream) else f"mastodon:http://{host}"


def follow(server, last, position=None, path="", timing=QUICK, **options):
    """Everything up to the post numbered `last`."""
    with serving(server.__call__) as host:
        source = replace(source_of(address_of(server, host) + path, **options), timing=timing)
        seen = []
        with closing(source.batches(position)) as batches:
            while last not in numbers(joined(seen)):
                seen.append(next(batches))
    return joined(seen)


def numbers(batch):
    return [int(post.text.split()[-1]) for post in batch.posts]


def test_jetstream_resumes_after_drops_and_skips_what_is_replayed():
    too_slow = {"$type": "error", "error": "ConsumerTooSlow"}
    server = Jetstream([1, 2, 3], web.Response(status=503), [1, 2, 3, 4, too_slow], [4, "{", 5])
    batch = follow(server, 5)
    assert (numbers(batch), batch.ignored, len(batch.rejected)) == ([1, 2, 3, 4, 5], 0, 1)
    assert server.cursors == [0, 3, 3, 4]
    assert server.queries[0]["collections"] == "app.bsky.feed.post"
    assert "kinds" not in server.queries[0]
    restarted = Jetstream([5, 6])
    assert (numbers(follow(restarted, 6, batch.position)), restarted.cursors) == ([6], [5])


def test_an_expired_cursor_falls_back_to_its_time_and_reports_the_gap(caplog):
    expired = web.json_response({"error": "CursorTooOld"}, status=400)
    info = {"$type": "network.bsky.jetstream.subscribeEvents#info", "name": "OutdatedCursor"}
    server = Jetstream([1], expired, [{"$type": "message", "payload": info}, 900], [900, 901])
    assert numbers(follow(server, 901)) == [1, 900, 901]
    assert server.cursors == [0, 1, micros(NOON) + 1, 900]
    assert caplog.text.count("gap cannot be filled") == 1


def test_a_host_that_numbers_its_events_afresh_is_followed():
    server = Jetstream([500], [jetstream(1, time="2020-03-02T00:00:00Z")])
    assert numbers(follow(server, 1)) == [500, 1]


def test_a_host_that_refuses_jetstream_is_an_error():
    with pytest.raises(UserError, match="HTTP 404"):
        follow(Jetstream(web.Response(status=404)), 1)


@pytest.mark.parametrize("kind", [Jetstream, Mastodon])
def test_a_feed_that_has_worked_outlasts_a_refusal(kind, caplog):
    server = kind([1], web.Response(status=403), [2])
    assert numbers(follow(server, 2, timing=replace(QUICK, longest_pause=0.05))) == [1, 2]
    assert "HTTP 403" in caplog.text


@pytest.mark.parametrize("kind", [Jetstream, Mastodon])
def test_a_rate_limit_is_waited_out(kind):
    server = kind(web.Response(status=429, headers={"Retry-After": "1"}), [1])
    assert numbers(follow(server, 1)) == [1]
    assert server.times[1] - server.times[0] >= 1


@pytest.mark.parametrize("kind", [Jetstream, Mastodon])
def test_silence_is_reported_and_ends_in_a_new_connection(kind, caplog):
    batch = follow(kind(None, [1]), 1, timing=Timing(first_pause=0.01, dead=0.8, quiet=0.2))
    assert numbers(batch) == [1]
    assert caplog.text.count("has given no posts") == 1


@pytest.mark.parametrize("service", ["bluesky:ws", "mastodon:http"])
def test_an_address_that_never_answers_is_an_error(service):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        source = source_of(f"{service}://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UserError, match="cannot be reached"):
            next(replace(source, timing=QUICK).batches())


def test_mastodon_fills_a_gap_page_by_page_and_doubles_nothing():
    edit = "status.update", status(2, edited_at="2020-03-02T00:00:00Z")
    server = Mastodon([1, 2, 4], [119, 120, ("delete", 1), edit, 121], timeline=range(1, 121))
    batch = follow(server, 121)
    assert numbers(batch) == [1, 2, 4, 3, *range(5, 121), 2, 121]
    assert batch.removals == [Removal("1"), Removal("2", below=micros("2020-03-02T00:00:00Z"))]
    assert batch.rejected == []
    restarted = Mastodon([123], timeline=range(1, 123))
    assert numbers(follow(restarted, 123, batch.position)) == [122, 123]


def test_a_rate_limit_on_the_timeline_is_waited_out():
    def limited():
        reset = (datetime.now(UTC) + timedelta(seconds=0.5)).isoformat()
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
        return web.Response(status=429, headers=headers)

    server = Mastodon([1], [3], timeline=[1, 2], refusals=[limited])
    assert numbers(follow(server, 3)) == [1, 2, 3]
    assert server.times[3] - server.times[2] >= 0.5


def test_a_gap_that_the_timeline_will_not_fill_is_reported(caplog):
    server = Mastodon([1], [3], timeline=[1, 2], refusals=[lambda: web.Response(status=403)])
    assert numbers(follow(server, 3)) == [1, 3]
    assert "gap cannot be filled" in caplog.text


def test_a_hashtag_is_streamed_from_the_host_that_the_server_names():
    streaming = Mastodon([1], [("update", status(2, language="de")), 3])
    with serving(streaming.__call__) as host:
        server = Mastodon(streaming=host)
        batch = follow(server, 3, path="/tags/boats", languages=("en",))
    assert (numbers(batch), batch.ignored) == ([1, 3], 1)
    assert streaming.requests == ["/api/v1/streaming/hashtag?tag=boats"] * 2
    assert server.requests == ["/api/v1/timelines/tag/boats?min_id=1&limit=40"]


def test_a_refused_token_is_an_error_that_does_not_show_it(monkeypatch, caplog):
    monkeypatch.setenv("MASTODON_TOKEN", "wrong-secret")
    with pytest.raises(UserError, match=r"refused the token.*MASTODON_TOKEN") as error:
        follow(Mastodon([1]), 1)
    assert "wrong-secret" not in str(error.value) + caplog.text


@pytest.mark.parametrize(
    "name",
    ["mastodon", "mastodon:a.invalid/@ann", "mastodon:http://a.invalid", "bluesky:ftp://a.invalid"],
)
def test_a_wrong_or_unsafe_address_is_refused_before_connecting(name):
    with pytest.raises(UserError):
        source_of(name)


@pytest.mark.parametrize("kind", [Jetstream, Mastodon])
def test_a_killed_reader_loses_and_doubles_nothing(kind, tmp_path):
    command = Path(sys.executable).with_name("stream-clda")
    state = ["--state", str(tmp_path / "state")]

    def run_until(received):
        arguments = [command, "run", address, "--window", "1h", "--lateness", "1h", *state]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, cwd=tmp_path) as reader:
            try:
                give_up = time.monotonic() + 90
                while counts().get("received", 0) < received:
                    assert reader.poll() is None
                    assert time.monotonic() < give_up
            finally:
                reader.kill()

    def counts():
        shown = subprocess.run([command, "status", "--json", *state], capture_output=True)
        return json.loads(shown.stdout or "{}")

    server = kind(range(1, 201))
    with serving(server.__call__) as host:
        address = address_of(server, host)
        run_until(1)
        server.steps, server.timeline = [range(1 if kind is Jetstream else 290, 301)], range(1, 296)
        run_until(300)
    final = counts()
    assert (final["received"], final["modelled"] + final["pending"] + final["empty"]) == (300, 300)
