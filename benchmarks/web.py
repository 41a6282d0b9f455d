"""The web view on 1,000 windows and a million posts: at rest, and beside a busy writer."""

import gzip
import random
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Event, Thread

import httpx
from msgspec import json
from playwright.sync_api import sync_playwright

from benchmarks.harness import CLI, measure, print_table, run
from stream_clda.times import HOUR, parse_time, to_iso

POSTS_A_WINDOW = 1000
START = parse_time("2020")
# Few sweeps keep the set-up short. They change neither the state's size nor its shape.
SETTINGS = ["--window", "1h", "--iterations", "20"]
WORDS = ["beirut", "vaccine", "today", "health care", "impeachment", "trump", "census"]
FIGURES = ["Median", "95th percentile", "Slowest"]
ROUTES = [
    "/healthz",
    "/metrics",
    "/api/about",
    "/api/status",
    "/api/now",
    "/api/now?window={time}",
    "/api/now?at={time}",
    "/api/windows",
    "/api/timeline",
    "/api/timeline?points=100",
    "/api/timeline?by=topic&start={time}",
    "/api/lifespans",
    "/api/events",
    "/api/rejections",
    "/api/topics",
    "/api/topics/{topic}",
    "/api/topics/{topic}/local-topics",
    "/api/topics/{topic}/word-change",
    "/api/topics/{topic}/posts",
    "/api/topics/{topic}/posts?window={time}",
    "/api/search?q={word}",
    "/api/infer",
    "/api/edits",
    "/api/replays",
]
REPLAYED_WINDOWS = 24


def main(shared: Path, quick: bool) -> None:
    size, rounds = (50, 10) if quick else (1000, 30)
    corpus = shared / "data/corpora/congress_2020.jsonl.gz"
    windows = hourly_windows(corpus)
    with TemporaryDirectory() as scratch:
        posts, state = Path(scratch, "posts.jsonl"), Path(scratch, "state")
        with posts.open("wb") as file:
            file.writelines(islice(windows, size))
        measure([*CLI, "run", posts, "--state", state, *SETTINGS])
        with serving("run", "-", "--serve", "--state", state) as (writer, url):
            resting, first = latencies(url, size, rounds), first_views(url)
            changes = list(edits(url)) + list(replay(url))
            with feeding(writer, windows):
                before = modelled(url)
                busy, first_busy = latencies(url, size, rounds), first_views(url)
                fitted = modelled(url) - before
    print_table(
        f"Web routes on {size:,} windows and {size * POSTS_A_WINDOW:,} posts, in ms "
        f"({rounds} requests each; {fitted:,} more posts were fitted during the second pass)",
        ["Route", *FIGURES, *(f"{figure}, fitting" for figure in FIGURES)],
        [[f"`{name}`", *summary(resting[name]), *summary(busy[name])] for name in ROUTES],
    )
    print_table("Edits and a replay over HTTP, at rest", ["Request", "ms"], changes)
    print_table(
        "congress_2020 by month and party, in ms", ["Route", *FIGURES], groups(corpus, rounds)
    )
    print_table(
        "First view in Chromium with an empty cache, in ms",
        ["Writer", "Median", "Slowest"],
        [["Idle", median(first), max(first)], ["Fitting", median(first_busy), max(first_busy)]],
    )


def hourly_windows(corpus: Path) -> Iterator[bytes]:
    """The corpus's texts over and over, with new ids and times, as JSON Lines."""
    with gzip.open(corpus) as lines:
        texts = cycle([json.decode(line)["text"] for line in lines])
    for hour in count():
        stamp = to_iso(START + hour * HOUR)
        yield json.Encoder().encode_lines(
            {"id": f"{hour}-{number}", "time": stamp, "text": text}
            for number, text in enumerate(islice(texts, POSTS_A_WINDOW))
        )


@contextmanager
def serving(*arguments: str | Path) -> Iterator[tuple[subprocess.Popen[bytes], str]]:
    command = [*CLI, *arguments, "--port", "0"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, 0, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe) as writer:
        assert writer.stderr
        urls = (re.search(rb"http://\S+\d", line) for line in writer.stderr)
        url = next(filter(None, urls))[0].decode()
        Thread(target=writer.stderr.read, daemon=True).start()
        try:
            yield writer, url
        finally:
            writer.kill()


@contextmanager
def feeding(writer: subprocess.Popen[bytes], windows: Iterator[bytes]) -> Iterator[None]:
    """Send new windows as fast as the writer takes them."""
    done = Event()

    def feed() -> None:
        assert writer.stdin
        with suppress(BrokenPipeError, ValueError):
            while not done.is_set():
                writer.stdin.write(next(windows))

    Thread(target=feed, daemon=True).start()
    time.sleep(3)
    yield
    done.set()


def modelled(url: str) -> int:
    return int(httpx.get(f"{url}/api/status", timeout=60).json()["modelled"])


def latencies(url: str, size: int, rounds: int) -> dict[str, list[float]]:
    """Each round asks every route once, about another topic, time and word."""
    choose = random.Random(0)
    times: dict[str, list[float]] = {route: [] for route in ROUTES}
    with httpx.Client(base_url=url, timeout=60) as client:
        largest = sorted(client.get("/api/topics").json(), key=lambda topic: -topic["posts"])[:40]
        for _, word in zip(range(rounds), cycle(WORDS)):
            topic = choose.choice(largest)
            when = to_iso(START + choose.randrange(1, size) * HOUR)
            for route in choose.sample(ROUTES, len(ROUTES)):
                path = route.format(topic=topic["id"], time=when, word=word)
                body = {"text": " ".join(topic["words"])} if route == "/api/infer" else None
                times[route].append(timed(client, path, body))
    return times


def timed(client: httpx.Client, path: str, body: dict | None = None) -> float:
    """A request with a body is a POST."""
    started = time.perf_counter()
    answer = client.get(path) if body is None else client.post(path, json=body)
    answer.raise_for_status()
    return 1000 * (time.perf_counter() - started)


def edits(url: str) -> Iterator[tuple[str, float]]:
    """Each goes through the writer, and is taken back."""
    with httpx.Client(base_url=url, timeout=60) as client:
        first, second, *_ = (topic["id"] for topic in client.get("/api/topics").json())
        bodies = {"rename": {"label": "First"}, "hide": {"hidden": True}, "merge": {"into": second}}
        for name, body in bodies.items():
            path = f"/api/topics/{first}/{name}"
            yield f"`/api/topics/{{topic}}/{name}`", timed(client, path, body)
            yield f"`/api/undo` of that {name}", timed(client, "/api/undo", {})


def replay(url: str) -> Iterator[tuple[str, float]]:
    with httpx.Client(base_url=url, timeout=60) as client:
        started = time.perf_counter()
        timed(client, "/api/replays", {"end": to_iso(START + REPLAYED_WINDOWS * HOUR)})
        while (found := client.get("/api/replays").json()[0])["job"]["state"] == "running":
            time.sleep(0.05)
        assert found["job"]["state"] == "done", found
        waited = 1000 * (time.perf_counter() - started)
        yield f"`/api/replays` of {REPLAYED_WINDOWS} windows, until it is done", waited
        path = f"/api/replays/{found['run']}/comparison"
        yield "`/api/replays/{run}/comparison`", timed(client, path)


def groups(corpus: Path, rounds: int) -> Iterator[list[object]]:
    with TemporaryDirectory() as state:
        settings = ["--window", "1mo", "--iterations", "20", "--segment-by", "party"]
        measure([*CLI, "run", corpus, "--state", state, *settings])
        with serving("serve", "--state", state) as (_, url), httpx.Client(base_url=url) as client:
            for path in ("/api/groups", "/api/groups/timeline?topic=1"):
                yield [f"`{path}`", *summary([timed(client, path) for _ in range(rounds)])]


def first_views(url: str) -> list[float]:
    """From the start of navigation until the themes are on screen."""
    shown = "() => document.querySelector('.theme') && performance.now()"
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            with browser.new_page() as page:
                page.goto(url, wait_until="commit")
                times.append(float(page.wait_for_function(shown).json_value()))
    return times


def summary(times: list[float]) -> list[float]:
    return [median(times), quantiles(times, n=20, method="inclusive")[-1], max(times)]


if __name__ == "__main__":
    run(main)
