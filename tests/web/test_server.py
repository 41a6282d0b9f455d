import socket
from urllib.parse import urlsplit

import httpx
import pytest

from stream_clda.engine.backend import FolderBackend
from stream_clda.errors import UserError
from stream_clda.web.server import serve_in_background
from tests.web.story import cli, served, started


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def test_a_port_in_use_is_explained(state, url):
    port = urlsplit(url).port
    with (
        pytest.raises(UserError, match=f"port {port}.*--port"),
        serve_in_background(FolderBackend(state), "127.0.0.1", port),
    ):
        pass
    refused = cli("serve", "--state", state, "--port", str(port))
    assert refused.returncode == 1
    assert "--port" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_the_server_ends_with_its_block(state):
    with served(state) as url:
        assert is_listening(url)
    assert not is_listening(url)


def test_the_server_does_not_outlive_a_killed_writer(tmp_path):
    with started("run", "-", "--serve", "--state", tmp_path / "state") as (writer, url):
        assert httpx.get(f"{url}/healthz", timeout=60, trust_env=False).status_code == 200
        writer.kill()
        writer.stderr.read()  # ends when the server, which shares the pipe, has gone too
        assert not is_listening(url)


def test_serve_shows_a_finished_state(state):
    with started("serve", "--state", state) as (_, url):
        assert httpx.get(f"{url}/api/status", timeout=60, trust_env=False).json()["rejected"] == 1
