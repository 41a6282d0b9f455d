"""Made-up posts, and the command line as a function."""

import csv
import io
import json
import random
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from stream_clda.cli.app import run_command

COMMAND = [sys.executable, "-m", "stream_clda"]
DAY_ONE = datetime(2021, 3, 1, tzinfo=UTC)
SUBJECTS = {
    "garden": "tomato compost seedling trowel mulch greenhouse pruning harvest soil weeds",
    "railway": "train platform timetable signal carriage ticket conductor delay track station",
    "bakery": "bread sourdough oven flour yeast crust pastry dough loaf butter",
    "storm": "flood thunder rainfall sandbags gale lightning levee forecast shelter outage",
}


def posts_on(day, subjects=("garden", "railway", "bakery"), each=40, seed=0, start=DAY_ONE):
    """Posts of five words from one subject each, spread over one day."""
    chance = random.Random(f"{day}/{seed}")
    names = list(subjects) * each
    return [
        {
            "id": f"{seed}-{day}-{number}",
            "time": (start + timedelta(days=day + number / len(names))).isoformat(),
            "text": " ".join(chance.sample(SUBJECTS[name].split(), 5)),
            "subject": name,
        }
        for number, name in enumerate(names)
    ]


def posts_over(days, **options):
    return [post for day in range(days) for post in posts_on(day, **options)]


def lines(posts):
    return "".join(json.dumps(post) + "\n" for post in posts)


def write_posts(path, posts):
    path.write_text(lines(posts))
    return path


def cli(*arguments):
    """Run a command in this process, and return its output. A user's mistake is raised."""
    with redirect_stdout(io.StringIO()) as output:
        try:
            run_command(list(map(str, arguments)))
        except SystemExit as ending:
            assert not ending.code
    return output.getvalue()


def cli_json(*arguments):
    return json.loads(cli(*arguments, "--json"))


def model(state, posts, *options):
    """`run` on a file of these posts, by day unless the options say otherwise."""
    path = write_posts(Path(f"{state}.jsonl"), posts)
    window = () if "--window" in options else ("--window", "1d")
    cli("run", path, "--state", state, *window, *options)
    return state


def exports(state):
    with TemporaryDirectory() as out:
        cli("export", "--state", state, "--out", out)
        return {path.name: path.read_bytes() for path in Path(out).iterdir()}


def table(state, name):
    return list(csv.DictReader(io.StringIO(exports(state)[f"{name}.csv"].decode(), newline="")))


def status(state):
    found = cli_json("status", "--state", state)
    parts = ("modelled", "pending", "empty", "duplicates", "rejected", "deleted", "ignored")
    assert found["received"] == sum(found[part] for part in parts)
    return found


def topic_about(state, subject):
    words = set(SUBJECTS[subject].split())
    [topic] = [t for t in cli_json("topics", "--state", state) if t["words"][0] in words]
    return topic


def process(*arguments, **options):
    """Run a command to its end, in a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@contextmanager
def running(*arguments, **options):
    """A command in the background, with a pipe to its standard input."""
    command = [*COMMAND, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **options) as child:
        try:
            yield child
        finally:
            child.kill()


def send(child, posts):
    child.stdin.write(lines(posts))
    child.stdin.flush()


def eventually(condition, patience=60, pause=0.1):
    """The first true value of a condition. It may fail until its state exists."""
    deadline, failure = time.monotonic() + patience, None
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except Exception as error:
            failure = error
        time.sleep(pause)
    raise AssertionError("the condition never held") from failure
