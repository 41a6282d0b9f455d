"""The Kafka runtime's cost on a real broker, beside a plain Faust agent and the embedded run."""

import asyncio
import gzip
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from msgspec import json

from benchmarks.harness import CLI, measure, print_table, run
from benchmarks.rig import Broker, Rig, free_port, listens, plain, until
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import window_posts

_FAUST_POSTS = 30_000


def main(shared: Path, quick: bool) -> None:
    with TemporaryDirectory() as scratch, closing(Broker(Path(scratch, "broker"))) as broker:
        with gzip.open(shared / "data" / "corpora" / "congress_2020.jsonl.gz") as corpus:
            lines = list(islice(corpus, 0, None, 5 if quick else 1))
        posts = Path(scratch, "posts.jsonl")
        posts.write_bytes(b"".join(lines))
        with closing(Rig(broker.address, Path(scratch, "short"), "10s")) as rig:
            short = ("Simulated", *_intake(rig, _short_posts(len(lines))))
        with closing(Rig(broker.address, Path(scratch, "intake"), "10s")) as rig:
            print_table(
                "Posts per CPU second: we decode, route and store; a plain Faust agent decodes",
                ("Input", "Posts", "Bytes a post", "stream-clda", "Faust agent"),
                [short, ("Tweets", *_intake(rig, lines))],
            )
            _web_during_a_fit(rig)
        with closing(Rig(broker.address, Path(scratch, "whole"), "10s")) as rig:
            _whole_path(rig, posts)


def _intake(rig: Rig, lines: list[bytes]) -> tuple[int, int, float, float]:
    """A window of 100 years stays open, so nothing is fitted."""
    options, port = ("--window", "100y"), free_port()
    rig.drain("worker", *options)
    rig.send(lines)
    worker = rig.worker("worker", *options, "--metrics-port", port)
    worker.says("This is worker")
    before = until(lambda: listens(port) and _cpu_seconds(port), "the metrics", every=0.005)
    until(lambda: rig.count("received") == len(lines), "every post")
    ours = len(lines) / (_cpu_seconds(port) - before)
    worker.end()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        theirs = pool.submit(_plain_faust, rig.address, rig.prefix, rig.folder).result()
    return len(lines), sum(map(len, lines)) // len(lines), ours, theirs


def _short_posts(count: int) -> list[bytes]:
    windows = (window_posts(simulated_story.shares(n), n, 2000) for n in range(count // 2000))
    return [json.encode(plain(post)) for window in windows for post in window]


def _cpu_seconds(port: int) -> float:
    with urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
        (line,) = (line for line in answer if line.startswith(b"process_cpu_seconds_total"))
    return float(line.split()[1])


def _plain_faust(address: str, prefix: str, folder: Path) -> float:
    import faust

    async def consume() -> float:
        app = faust.App(
            f"{prefix}.plain",
            broker=f"kafka://{address}",
            datadir=folder / "faust",
            topic_disable_leader=True,
            web_enabled=False,
            stream_wait_empty=False,
        )
        moments, enough = [], asyncio.Event()

        @app.agent(app.topic(f"{prefix}.posts", key_serializer="raw"))
        async def count(stream):
            async for number, _ in stream.enumerate():
                if number in (0, _FAUST_POSTS):
                    moments.append(time.process_time())
                if number == _FAUST_POSTS:
                    enough.set()

        await app.start()
        await enough.wait()
        await app.stop()
        return _FAUST_POSTS / (moments[1] - moments[0])

    return asyncio.run(consume())


def _web_during_a_fit(rig: Rig) -> None:
    """All of the posts are one segment, which a drain now fits."""
    port = free_port()
    worker = rig.worker("worker", "--drain", "--port", port, serve=True)
    worker.says("Fitting")
    waits = []
    for _ in range(30):
        started = time.perf_counter()
        urlopen(f"http://127.0.0.1:{port}/api/status").close()
        waits.append(1000 * (time.perf_counter() - started))
    assert rig.count("pending"), "the fit ended too soon to tell"
    print_table(
        "A worker's web view during a fit",
        ("Requests", "Median ms", "Slowest ms"),
        [(len(waits), median(waits), max(waits))],
    )


def _whole_path(rig: Rig, posts: Path) -> None:
    options = ["--window", "1mo", "--threads", "2"]
    embedded = measure([*CLI, "run", posts, *options, "--state", rig.folder / "embedded"])
    where = [*rig.where, "--state", rig.folder / "worker"]
    produce = measure([*CLI, "produce", posts, *where])
    worker = measure([*CLI, "worker", "--drain", "--no-serve", *options, *where])
    rows = [
        ("run", embedded.cpu, embedded.wall),
        ("produce", produce.cpu, produce.wall),
        ("worker --drain", worker.cpu, worker.wall),
        ("produce and worker", produce.cpu + worker.cpu, produce.wall + worker.wall),
    ]
    print_table(
        "The whole path by month, broker aside",
        ("Command", "CPU seconds", "Seconds", "CPU against run"),
        [(*row, row[1] / embedded.cpu) for row in rows],
    )


if __name__ == "__main__":
    run(main)
