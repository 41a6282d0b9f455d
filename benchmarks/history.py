"""Whether a window costs more as history grows, on a live stream whose words keep changing."""

import subprocess
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import CLI, measure, print_table, run
from benchmarks.processes import cpu_seconds, resident_mb
from benchmarks.synthetic import Shape, windows_of, write_corpus
from stream_clda.store.state import Store


def main(shared: Path, quick: bool) -> None:
    shape = Shape(windows=400 if quick else 5000, posts=200, lifetime=100)
    size = 200 if quick else 500
    columns = ("Windows", "ms a window", "Resident MB", "Stored posts", "Disk MB", "topics, s")
    with TemporaryDirectory() as scratch:
        for name, options in (("all text kept", ()), ("--retention 100h", ("--retention", "100h"))):
            state = Path(scratch, str(len(options)))
            rows = _stream(shape, size, state, options)
            print_table(f"History, {name}", (*columns, "Restart, s"), rows)
        print_table("Ten times the posts", ("Input", "Posts", "Seconds"), _growth(scratch, quick))


def _stream(
    shape: Shape, size: int, state: Path, options: tuple[str, ...]
) -> Iterator[tuple[object, ...]]:
    """One process reads it all. It is measured after each `size` windows, once they are merged."""
    command = [*CLI, "run", "-", "--window", "1h", "--state", state, *options]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    windows = windows_of(shape)
    with subprocess.Popen(command, stdin=subprocess.PIPE, **quiet) as child:
        for done in range(size, shape.windows + 1, size):
            posts = b"".join(islice(windows, size))
            before = cpu_seconds(child.pid)
            child.stdin.write(posts)
            child.stdin.flush()
            stored = _wait_for(state, done * shape.posts)
            each = 1000 * (cpu_seconds(child.pid) - before) / size
            disk = sum(path.stat().st_size for path in (state / "db").iterdir()) / 2**20
            topics = measure([*CLI, "topics", "--state", state]).wall
            row = (each, resident_mb(child.pid), stored, disk, topics, _restart(state))
            yield f"{done - size:,} to {done:,}", *row
        child.stdin.close()


def _wait_for(state: Path, posts: int) -> int:
    """The number of posts whose text is stored, once this many are modelled."""
    while not (state / "db" / "CURRENT").exists():
        time.sleep(0.5)
    with Store(state) as store:
        while store.log.state.posts < posts:
            time.sleep(0.2)
            store.database.catch_up()
        return sum(segment.posts for segment in store.segments.scan() if not segment.sealed)


def _restart(state: Path) -> float:
    """A run that adds one post to a copy of the state, as it would be found after a crash."""
    with TemporaryDirectory() as scratch:
        subprocess.run(["cp", "-r", state, Path(scratch, "copy")], stderr=subprocess.DEVNULL)
        post = Path(scratch, "post.jsonl")
        post.write_text('{"id": "new", "time": "2022-01-01", "text": "bakery bread"}\n')
        return measure([*CLI, "run", post, "--state", Path(scratch, "copy")]).wall


def _growth(scratch: str, quick: bool) -> Iterator[tuple[object, ...]]:
    posts = 200 if quick else 2000
    shapes = {
        "50 windows": Shape(50, posts, lifetime=100),
        "Ten times the windows": Shape(500, posts, lifetime=100),
        "Ten times the posts in each": Shape(50, 10 * posts, lifetime=100),
    }
    for name, shape in shapes.items():
        corpus = write_corpus(Path(scratch, "corpus.jsonl"), shape)
        usage = measure([*CLI, "run", corpus, "--window", "1h", "--state", Path(scratch, name)])
        yield name, shape.windows * shape.posts, usage.wall


if __name__ == "__main__":
    run(main)
