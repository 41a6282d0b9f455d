"""Each command and each Python method, on a small state and on a large one."""

import gzip
import json
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import CLI, measure, print_table, run
from stream_clda import CLDA


def main(shared: Path, quick: bool) -> None:
    corpus = shared / "data" / "corpora" / "congress_2020.jsonl.gz"
    with TemporaryDirectory() as scratch:
        small = Path(scratch, "small.jsonl")
        with gzip.open(corpus, "rt") as lines:
            small.write_text("".join(islice(lines, 1000)))
        measure([*CLI, "demo", "--no-serve", "--state", Path(scratch, "compile")])
        inputs = {"1,000 tweets, s": small} | ({} if quick else {"241,722 tweets, s": corpus})
        for title, timings in (("Commands", _commands), ("Python", _methods)):
            columns = [dict(timings(path, small)) for path in inputs.values()]
            rows = ((f"`{name}`", *(column[name] for column in columns)) for name in columns[0])
            print_table(title, ("Call", *inputs), rows)


def _commands(posts: Path, new_posts: Path) -> Iterator[tuple[str, float]]:
    post_id = json.loads(new_posts.read_text().partition("\n")[0])["id"]
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        calls = {
            "run --dry-run": ["run", posts, "--dry-run"],
            "run": ["run", posts, "--window", "1mo"],
            "topics": ["topics"],
            "topics ID": ["topics", "1"],
            "topics --at": ["topics", "--at", "2020-07"],
            "events": ["events"],
            "status": ["status"],
            "search": ["search", "president"],
            "infer (1,000 posts)": ["infer", new_posts, "--json"],
            "export": ["export", "--out", out],
            "export --format parquet": ["export", "--out", out, "--format", "parquet"],
            "report": ["report", "--out", Path(scratch, "report.html")],
            "replay": ["replay", "--into", Path(scratch, "again")],
            "compare": ["compare", Path(scratch, "again")],
            "evaluate": ["evaluate"],
            "rename": ["rename", "1", "First"],
            "recluster --all": ["recluster", "--all"],
            "forget": ["forget", post_id],
        }
        yield "--help", measure([*CLI, "--help"]).wall
        for name, arguments in calls.items():
            yield name, measure([*CLI, *arguments, "--state", Path(scratch, "state")]).wall


def _methods(posts: Path, new_posts: Path) -> Iterator[tuple[str, float]]:
    frame, texts = pl.read_ndjson(posts), pl.read_ndjson(new_posts)["text"].to_list()
    CLDA().fit(new_posts).transform(texts)  # imports are not part of a call
    model = CLDA(window="1mo")
    calls: dict[str, Callable[[], object]] = {
        "fit(frame)": lambda: model.fit(frame),
        "topics()": model.topics,
        "prevalence()": model.prevalence,
        "events()": model.events,
        "posts()": model.posts,
        "transform(1,000 texts)": lambda: model.transform(texts),
        "partial_fit(one post)": lambda: model.partial_fit(frame[:1].with_columns(id=pl.lit("x"))),
    }
    for name, call in calls.items():
        started = time.perf_counter()
        call()
        yield name, time.perf_counter() - started


if __name__ == "__main__":
    run(main)
