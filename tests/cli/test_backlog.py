"""A long backlog of small windows is fitted in child processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.processes import children
from stream_clda.engine.processes import LONG_BACKLOG
from stream_clda.store.state import Store
from tests.support import eventually, exports, model, posts_over, running

POSTS = posts_over(LONG_BACKLOG + 50, each=12)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The file, and its exports when one process fits it all."""
    state = model(tmp_path_factory.mktemp("backlog") / "state", POSTS, "--threads", 1)
    return state.with_suffix(".jsonl"), exports(state)


def backlog(path, state, **options):
    return running("run", path, "--state", state, "--window", "1d", "--threads", 2, **options)


def busy_children(parent, state):
    def has_fitted():
        with Store(state) as store:
            return store.counts[()].modelled

    eventually(has_fitted, pause=0.005)
    found = children(parent.pid)
    assert len(found) == 2
    return found


def has_ended(pid):
    stat = Path(f"/proc/{pid}/stat")
    return not stat.exists() or stat.read_text().rpartition(")")[2].split()[0] == "Z"


@pytest.mark.parametrize("killed", [0, 1, 2])
def test_the_topics_are_the_same_even_if_children_are_killed(tmp_path, reference, killed):
    path, expected = reference
    with backlog(path, tmp_path / "state") as parent:
        for child in busy_children(parent, tmp_path / "state")[:killed]:
            os.kill(child, signal.SIGKILL)
        assert "Traceback" not in parent.communicate(timeout=120)[1]
    assert parent.returncode == 0
    assert exports(tmp_path / "state") == expected


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_children_end_quietly_with_their_parent(tmp_path, reference, ending):
    with backlog(reference[0], tmp_path / "state", process_group=0) as parent:
        found = busy_children(parent, tmp_path / "state")
        os.killpg(parent.pid, ending)  # as a terminal does
        assert "Error" not in parent.communicate(timeout=60)[1]
    assert parent.returncode
    eventually(lambda: all(map(has_ended, found)))


def test_a_script_with_no_main_guard_runs_once(tmp_path, reference):
    script = tmp_path / "script.py"
    script.write_text(
        "import stream_clda\n"
        "print('started', flush=True)\n"
        f"model = stream_clda.CLDA(window='1d', threads=2).fit({str(reference[0])!r})\n"
        "print(len(model.topics()))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["started", "3"], done.stderr
