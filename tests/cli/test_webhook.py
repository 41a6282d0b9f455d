import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from stream_clda.errors import UserError
from tests.support import cli_json, model, posts_on, status


@pytest.fixture
def hook():
    """A server that gives the answers in `statuses` first, and then accepts."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            code = server.statuses.pop(0) if server.statuses else 200
            if code == 200 and self.headers["Idempotency-Key"] == event["id"]:
                server.events.append(event)
            self.send_response(code)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_each_event_arrives_in_order_despite_failures_and_restarts(tmp_path, hook):
    hook.statuses = [500, 302]
    state = model(tmp_path / "state", posts_on(0), "--webhook", hook.url)
    model(state, posts_on(1) + posts_on(1, ["storm"], seed=1), "--webhook", hook.url)
    assert [event["kind"] for event in hook.events] == ["born"] * 4
    assert hook.events == cli_json("events", "--state", state)


def test_a_failing_webhook_holds_nothing_up_and_gets_its_events_later(tmp_path, hook):
    hook.statuses = [503] * 1000
    state = model(tmp_path / "state", posts_on(0), "--webhook", hook.url)
    assert (status(state)["modelled"], hook.events) == (120, [])
    hook.statuses = []
    model(state, posts_on(1), "--webhook", hook.url)
    assert len({event["id"] for event in hook.events}) == 3


def test_a_webhook_must_be_a_web_address(tmp_path):
    with pytest.raises(UserError, match="needs a URL"):
        model(tmp_path / "state", posts_on(0), "--webhook", f"file://{tmp_path}/events")
