"""The same posts give the same model, whatever happens on the way."""

import os
import random
import resource
import signal
import time

import pytest

from stream_clda.store.state import Store
from tests.support import (
    cli,
    eventually,
    exports,
    model,
    posts_over,
    process,
    running,
    status,
    table,
    write_posts,
)

POSTS = posts_over(9)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return exports(model(tmp_path_factory.mktemp("reference") / "state", POSTS, "--threads", 1))


@pytest.mark.parametrize("order", ["shuffled", "newest first"])
def test_the_order_of_a_file_changes_nothing(tmp_path, reference, order):
    posts = random.Random(1).sample(POSTS, len(POSTS)) if order == "shuffled" else POSTS[::-1]
    assert exports(model(tmp_path / "state", posts)) == reference


def test_threads_and_the_hash_seed_change_nothing(tmp_path, reference):
    path = write_posts(tmp_path / "posts.jsonl", POSTS)
    arguments = ("run", path, "--state", tmp_path / "state", "--window", "1d", "--threads", 4)
    assert process(*arguments, env=os.environ | {"PYTHONHASHSEED": "7"}).returncode == 0
    assert exports(tmp_path / "state") == reference


def test_threads_inside_one_segment_change_nothing(tmp_path):
    posts = posts_over(1, each=4000)
    one, two = (model(tmp_path / f"state{n}", posts, "--threads", n) for n in (1, 2))
    assert exports(one) == exports(two)


def test_a_file_given_twice_changes_only_the_count_of_duplicates(tmp_path, reference):
    state = model(model(tmp_path / "state", POSTS), POSTS)
    assert exports(state) == reference
    assert (status(state)["modelled"], status(state)["duplicates"]) == (1080, 1080)


def test_a_file_cut_inside_a_window_gives_the_local_topics_of_the_whole(tmp_path, reference):
    state = model(tmp_path / "state", POSTS[:540])
    assert [row["posts"] for row in table(state, "segments")] == ["120"] * 4 + ["60"]
    model(state, POSTS[540:])

    def without_global_ids(rows):
        return [[row[name] for name in ("segment", "local", "share", "words")] for row in rows]

    whole = table(model(tmp_path / "whole", POSTS), "local_topics")
    assert without_global_ids(table(state, "local_topics")) == without_global_ids(whole)


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """A file of several batches and many windows, and the exports of an undisturbed run."""
    folder = tmp_path_factory.mktemp("long")
    model(folder / "state", posts_over(60, each=280))
    return folder / "state.jsonl", exports(folder / "state")


def counts_of(state):
    with Store(state) as store:
        return store.counts[()]


def test_kill_9_at_any_moment_costs_only_time(tmp_path, long_run):
    path, expected = long_run
    state, chance = tmp_path / "state", random.Random(0)
    arguments = ("run", path, "--state", state, "--window", "1d", "--threads", 1)
    stages = [
        lambda: state.exists(),
        lambda: counts_of(state).received,
        lambda: counts_of(state).modelled,
        lambda: counts_of(state).modelled > 10_000,
    ]
    for stage in stages:
        with running(*arguments):
            eventually(stage, pause=0.005)
            time.sleep(chance.uniform(0, 0.02))
    assert status(state)["pending"], "the kills came too late to test anything"
    cli(*arguments)
    assert exports(state) == expected
    assert (status(state)["received"], status(state)["duplicates"]) == (50_400, 0)


def test_ctrl_c_leaves_a_state_that_goes_on(tmp_path, long_run):
    path, expected = long_run
    state = tmp_path / "state"
    arguments = ("run", path, "--state", state, "--window", "1d")
    with running(*arguments) as child:
        eventually(lambda: counts_of(state).received, pause=0.005)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 130
        assert "Traceback" not in child.stderr.read()
    cli(*arguments)
    assert exports(state) == expected


def test_a_full_disk_leaves_a_state_that_goes_on(tmp_path, long_run):
    path, expected = long_run
    state = tmp_path / "state"
    arguments = ("run", path, "--state", state, "--window", "1d")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))

    failed = process(*arguments, preexec_fn=limit_file_size)
    assert failed.returncode == 1
    assert "free space" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert status(state)["modelled"] < 50_400
    cli(*arguments)
    assert exports(state) == expected
