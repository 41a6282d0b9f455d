"""Standard input as a live stream, with other commands beside it."""

import signal
from datetime import UTC, datetime, timedelta

import pytest

from stream_clda.errors import UserError
from stream_clda.store.state import Store
from tests.support import (
    cli,
    eventually,
    model,
    posts_on,
    posts_over,
    running,
    send,
    status,
    table,
    topic_about,
)


def test_one_post_and_then_silence_closes_its_window(tmp_path):
    state = tmp_path / "state"
    with running("run", "-", "--state", state, "--window", "1s", "--lateness", "0s") as child:
        send(child, [{"id": "1", "time": datetime.now(UTC).isoformat(), "text": "fresh bread"}])
        eventually(lambda: status(state)["modelled"] == 1)
        child.send_signal(signal.SIGTERM)
        assert child.wait(60) == 0


def test_a_running_writer_serves_readers_takes_commands_and_refuses_another(tmp_path):
    state = tmp_path / "state"
    with running("run", "-", "--state", state, "--window", "1d") as child:
        send(child, posts_over(2))
        eventually(lambda: status(state)["modelled"] == 240)
        with pytest.raises(UserError, match="Another stream-clda is writing"):
            model(state, posts_on(5))
        cli("rename", topic_about(state, "garden")["id"], "Allotments", "--state", state)
        cli("forget", "0-0-0", "--state", state)
        with pytest.raises(UserError, match="no topic 999"):
            cli("hide", 999, "--state", state)
        send(child, posts_on(0, ["garden"], each=7, seed=1))
        eventually(lambda: table(state, "segments")[0]["posts"] == "126")
        cli("recluster", "--all", "--state", state)
        child.stdin.close()
        assert child.wait(60) == 0
    assert topic_about(state, "garden")["label"] == "Allotments"
    assert (status(state)["modelled"], status(state)["deleted"]) == (246, 1)


def test_the_open_window_has_provisional_shares_and_stays_open(tmp_path):
    state = tmp_path / "state"
    ahead = (datetime.now(UTC) + timedelta(hours=5)).isoformat()

    def provisional():
        with Store(state) as store:
            return store.provisional.get()

    with running("run", "-", "--state", state, "--window", "1d") as child:
        send(child, posts_on(0))
        eventually(lambda: status(state)["modelled"] == 120)
        mix = posts_on(1, ["garden", "garden", "garden", "bakery"], each=10)
        send(child, [post | {"time": ahead} for post in mix])
        eventually(lambda: provisional().posts == 40)
        garden = int(topic_about(state, "garden")["id"])
        assert provisional().shares[garden] == pytest.approx(0.75, abs=0.05)
        assert status(state)["pending"] == 40
