"""Ten days of made-up posts with known counts, and markup wherever a user's text can go."""

import json
import random
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from stream_clda.engine.backend import FolderBackend
from stream_clda.web.server import serve_in_background

COMMAND = Path(sys.executable).with_name("stream-clda")
MARKUP = '</script><img src=x onerror="window.hacked=1"><b>bold</b> %{x} <a href="//x">a</a>'
SUBJECTS = {
    "garden": "garden soil seeds compost tomato roses weeds shovel blossom harvest",
    "football": "football goal striker referee penalty league stadium keeper coach tackle",
    "baking": "baking flour oven dough yeast butter crust pastry sugar loaf",
    "volcano": "volcano lava ash eruption crater magma evacuation plume tremor island",
    "comet": "comet telescope orbit tail astronomer nucleus sky stargazing solar dust",
}
POSTS_A_SUBJECT = 120
DAYS = [1, 2, 3, 4, 7, 8, 9, 10]  # nothing is posted on the 5th and 6th
VOLCANO_DAYS = [9, 10]
REPEATED = "Garden compost soil seeds tomato roses weeds"
LONG_ID = "1234567890123456789"


def posts_of(day, subjects):
    choose = random.Random(day)
    for subject in subjects:
        for number in range(POSTS_A_SUBJECT):
            words = [subject, *choose.choices(SUBJECTS[subject].split(), k=9)]
            yield {
                "id": f"{day}-{subject}-{number}",
                "time": f"2024-03-{day:02}T12:{number % 60:02}:00Z",
                "text": " ".join(words),
                "side": ["north", MARKUP][number % 2],
            }


def story():
    for day in DAYS:
        subjects = ["garden", "football", "baking"] + ["volcano"] * (day in VOLCANO_DAYS)
        yield from posts_of(day, subjects)
    extra = {"time": "2024-03-02T18:00:00Z", "side": "north"}
    yield from ({**extra, "id": f"same-{n}", "text": f"{REPEATED} zeppelin"} for n in range(7))
    yield {**extra, "id": LONG_ID, "text": f"=quokka {MARKUP}", "url": "https://example.org/1"}
    yield {**extra, "id": "bad", "time": MARKUP, "text": "a post with no real time"}


def cli(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True)


def model(posts, state, *options):
    source = state.with_suffix(f".{random.getrandbits(32)}.jsonl")
    source.write_text("".join(json.dumps(post) + "\n" for post in posts))
    settings = ["--window", "1d", "--local-topics", "4", *options]
    finished = cli("run", source, "--state", state, *settings)
    assert finished.returncode == 0, finished.stderr
    return state


@contextmanager
def served(state):
    with serve_in_background(FolderBackend(state), "127.0.0.1", 0) as url:
        yield url


def topic_about(client, word):
    topics = [each for each in client.get("/api/topics").json() if word in each["words"][:10]]
    return max(topics, key=lambda topic: topic["posts"])


@contextmanager
def started(*arguments):
    """A command that serves the web view, and its URL."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, *arguments, "--port", "0"], text=True, **pipes) as process:
        try:
            urls = (re.search(r"http://\S+\d", line) for line in process.stderr)
            yield process, next(filter(None, urls))[0]
        finally:
            process.kill()


def card(page, key):
    return page.locator(f".card[data-key='{key}']")
