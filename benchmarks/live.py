"""How soon a window's topics can be read, at 2,000 real tweets a second."""

import gzip
import json
import subprocess
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import CLI, print_table, run
from stream_clda.engine.watermark import DEFAULT_LATENESS
from stream_clda.store.state import Store
from stream_clda.times import SECOND

_RATE = 2000
_STEPS = 20  # in a second


def main(shared: Path, quick: bool) -> None:
    with gzip.open(shared / "data" / "corpora" / "congress_2020.jsonl.gz", "rt") as lines:
        texts = [json.dumps(json.loads(line)["text"]) for line in lines]
    seconds = 10 if quick else 60
    print_table(
        f"Live, {_RATE:,} posts a second in windows of {seconds} s",
        ("Window", "Posts", "Visible after its end, s", "After it was due, s"),
        islice(_follow(cycle(texts), seconds), 3),
    )


def _follow(texts: Iterator[str], seconds: int) -> Iterator[tuple[object, ...]]:
    """A window is due when it has ended and the default lateness has passed."""
    with TemporaryDirectory() as folder:
        command = [*CLI, "run", "-", "--window", f"{seconds}s", "--state", folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, **quiet) as child:
            try:
                time.sleep(3)
                with Store(Path(folder)) as store:
                    yield from _feed(child, store, texts)
            finally:
                child.terminate()


def _feed(
    child: subprocess.Popen, store: Store, texts: Iterator[str]
) -> Iterator[tuple[object, ...]]:
    began, sent, seen = time.time(), 0, 0
    while True:
        now = time.time()
        for text in islice(texts, int((now - began) * _RATE) - sent):
            sent += 1
            child.stdin.write(f'{{"id":"{sent}","time":{now:.3f},"text":{text}}}\n')
        child.stdin.flush()
        store.database.catch_up()
        if len(windows := store.log.state.windows) > seen:
            seen, delay = len(windows), time.time() - windows[-1].end / SECOND
            yield seen, windows[-1].posts, delay, delay - DEFAULT_LATENESS / SECOND
        time.sleep(1 / _STEPS)


if __name__ == "__main__":
    run(main)
