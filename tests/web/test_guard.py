import httpx
import pytest

from stream_clda.engine.backend import FolderBackend
from stream_clda.errors import UserError
from stream_clda.web.address import token_for
from stream_clda.web.server import serve
from tests.web.story import served

TOKEN = "s3cret-é"
PATHS = ["/", "/api/status", "/metrics", "/openapi.json", "/live.js", "/plotly.min.js"]


@pytest.fixture(scope="module")
def locked(state):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAM_CLDA_TOKEN", TOKEN)
        with (
            served(state) as url,
            httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
        ):
            patch.undo()
            yield client


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:80"])
def test_loopback_names_are_served(client, host):
    assert client.get("/api/status", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.1.example", "["])
def test_a_name_that_was_rebound_to_loopback_is_refused(client, host):
    assert client.get("/api/status", headers={"Host": host}).status_code == 400


@pytest.mark.parametrize("origin", ["https://example.org", "null", "http://127.0.0.1:1"])
def test_another_site_can_neither_read_nor_edit(client, origin):
    assert client.get("/api/topics", headers={"Origin": origin}).status_code == 403
    assert client.post("/api/undo", headers={"Origin": origin}).status_code == 403


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.org"])
def test_any_other_address_needs_a_token(monkeypatch, host):
    monkeypatch.setenv("STREAM_CLDA_TOKEN", " ")
    with pytest.raises(UserError, match="STREAM_CLDA_TOKEN"):
        token_for(host)


def test_the_token_is_asked_for_before_anything_listens(state, monkeypatch):
    monkeypatch.delenv("STREAM_CLDA_TOKEN", raising=False)
    monkeypatch.setattr("stream_clda.web.server.listen", lambda *_: pytest.fail("it listened"))
    with pytest.raises(UserError, match="STREAM_CLDA_TOKEN"):
        serve(FolderBackend(state), "0.0.0.0", 0)


@pytest.mark.parametrize("path", PATHS)
def test_a_token_guards_everything(locked, path):
    bearer = {"Authorization": f"Bearer {TOKEN}".encode()}
    assert locked.get(path).status_code == 401
    assert locked.get(path, headers={"Authorization": "Bearer s3cret"}).status_code == 401
    assert locked.get(path, headers={"Authorization": "Basic ="}).status_code == 401
    assert locked.get(path, auth=(TOKEN, "")).status_code == 401
    assert locked.get(path, auth=("anyone", TOKEN)).status_code == 200
    assert locked.get(path, headers=bearer).status_code == 200


def test_the_health_probe_needs_no_token_and_tells_nothing(locked):
    assert locked.get("/healthz", headers={"Host": "web:8000"}).json() == {"status": "ok"}


@pytest.mark.parametrize("path", [*PATHS, "/missing"])
def test_every_answer_allows_only_this_servers_scripts(client, path):
    headers = client.get(path).headers
    rules = headers["Content-Security-Policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(rules)
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_large_requests_are_refused(client):
    json = {"Content-Type": "application/json"}
    chunks = (b" " * 65536 for _ in range(20))
    assert client.post("/api/infer", json={"text": "a" * 50_001}).status_code == 422
    assert client.post("/api/infer", json={"text": "a" * 1_100_000}).status_code == 413
    assert client.post("/api/infer", content=chunks, headers=json).status_code == 413
    assert client.get("/api/search", params={"q": "a" * 9000}).status_code == 414


def test_a_request_cannot_name_a_file(client):
    assert client.get("/%2e%2e/app.py").status_code == 404
    assert client.get("/api/status", params={"run": "../db"}).status_code == 422
    assert client.post("/api/replays", json={"into": "elsewhere"}).status_code == 422
