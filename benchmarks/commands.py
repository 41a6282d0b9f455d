"""Each command, embedded and on Kafka, and each Python method, on a small and a large state."""

import gzip
import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import polars as pl

from benchmarks.harness import CLI, measure, print_table, run
from benchmarks.rig import Broker, Rig
from stream_clda import CLDA, LDA
from stream_clda.text.tokens import tokenise

Timings = Iterator[tuple[str, float]]

_MONTHLY = ("--window", "1mo")
# With --broker, these would only repeat what another row shows.
_VARIATIONS = ("export --format parquet", "export --format jsonl", "evaluate --sweep", "hide")


def main(shared: Path, quick: bool) -> None:
    corpus = shared / "data" / "corpora" / "congress_2020.jsonl.gz"
    with TemporaryDirectory() as scratch:
        small = Path(scratch, "small.jsonl")
        with gzip.open(corpus, "rt") as lines:
            small.write_text("".join(islice(lines, 1000)))
        measure([*CLI, "demo", "--no-serve", "--state", Path(scratch, "compile")])
        inputs = {"1,000 tweets, s": small} | ({} if quick else {"241,722 tweets, s": corpus})
        _print("Commands", _commands, inputs, small)
        _print("Python", _methods, inputs, small)
        with closing(Broker(Path(scratch, "broker"))) as broker:
            _print("Commands with --broker", partial(_on_kafka, broker), inputs, small)


def _print(
    title: str, timings: Callable[[Path, Path], Timings], inputs: dict[str, Path], small: Path
) -> None:
    columns = [dict(timings(path, small)) for path in inputs.values()]
    rows = ((f"`{name}`", *(column[name] for column in columns)) for name in columns[0])
    print_table(title, ("Call", *inputs), rows)


def _commands(posts: Path, new_posts: Path) -> Timings:
    with TemporaryDirectory() as scratch, _receiver() as url:
        yield "--help", measure([*CLI, "--help"]).wall
        for name, arguments in {
            "demo --no-serve": ["demo", "--no-serve"],
            "run --dry-run": ["run", posts, "--dry-run"],
            "run --segment-by": ["run", posts, *_MONTHLY, "--segment-by", "party"],
            "run --webhook": ["run", posts, *_MONTHLY, "--webhook", url],
        }.items():
            yield name, measure([*CLI, *arguments, "--state", Path(scratch, name)]).wall
        calls = {"run": ["run", posts, *_MONTHLY], **_on_a_state(new_posts, Path(scratch))}
        for name, arguments in calls.items():
            yield name, measure([*CLI, *arguments, "--state", Path(scratch, "state")]).wall


def _on_kafka(broker: Broker, posts: Path, new_posts: Path) -> Timings:
    """A reader's first command copies the cluster's logs. An idle worker answers the edits."""
    with TemporaryDirectory() as scratch, closing(Rig(broker.address, Path(scratch))) as rig:
        where = [*rig.where, "--state", Path(scratch, "reader")]
        yield "produce", measure([*CLI, "produce", posts, *_MONTHLY, *where]).wall
        drain = [*CLI, "worker", "--drain", "--no-serve", *rig.where]
        yield "worker --drain", measure([*drain, "--state", Path(scratch, "worker")]).wall
        rig.worker("worker").says("Holding")
        yield "topics, in an empty folder", measure([*CLI, "topics", *where]).wall
        for name, arguments in _on_a_state(new_posts, Path(scratch)).items():
            if name not in _VARIATIONS:
                yield name, measure([*CLI, *arguments, *where]).wall


def _on_a_state(new_posts: Path, scratch: Path) -> dict[str, list[str | Path]]:
    return {
        "topics": ["topics"],
        "topics ID": ["topics", "1"],
        "topics --at": ["topics", "--at", "2020-07"],
        "events": ["events"],
        "status": ["status"],
        "rejected": ["rejected"],
        "search": ["search", "president"],
        "infer (1,000 posts)": ["infer", new_posts, "--json"],
        "export": ["export", "--out", scratch / "out"],
        "export --format parquet": ["export", "--out", scratch / "out", "--format", "parquet"],
        "export --format jsonl": ["export", "--out", scratch / "out", "--format", "jsonl"],
        "report": ["report", "--out", scratch / "report.html"],
        "replay": ["replay", "--into", scratch / "again"],
        "compare": ["compare", scratch / "again"],
        "evaluate": ["evaluate"],
        "evaluate --sweep": ["evaluate", "--sweep"],
        "rename": ["rename", "1", "First"],
        "hide": ["hide", "3"],
        "merge": ["merge", "2", "1"],
        "undo": ["undo"],
        "recluster --all": ["recluster", "--all"],
        "forget": ["forget", json.loads(new_posts.read_text().partition("\n")[0])["id"]],
    }


def _methods(posts: Path, new_posts: Path) -> Timings:
    frame, texts = pl.read_ndjson(posts), pl.read_ndjson(new_posts)["text"].to_list()
    warm = CLDA().fit(new_posts)  # imports are not part of a call
    warm.transform(texts)
    warm.plot_timeline()
    model, lda, counts = CLDA(window="1mo"), LDA(20), tokenise(frame["text"].to_list()).counts()
    calls: dict[str, Callable[[], object]] = {
        "fit(frame)": lambda: model.fit(frame),
        "CLDA.open()": lambda: CLDA.open(model.state),
        "topics()": model.topics,
        "topic(ID)": lambda: model.topic(1),
        "prevalence()": model.prevalence,
        "events()": model.events,
        "local_topics()": model.local_topics,
        "posts()": model.posts,
        "status()": model.status,
        "search()": lambda: model.search("president"),
        "transform(1,000 texts)": lambda: model.transform(texts),
        "export()": lambda: model.export(model.state / "tables"),
        "plot_timeline()": model.plot_timeline,
        "plot_topic()": lambda: model.plot_topic(1),
        "rename()": lambda: model.rename(1, "First"),
        "merge()": lambda: model.merge(2, 1),
        "undo()": model.undo,
        "recluster(everything=True)": lambda: model.recluster(everything=True),
        "partial_fit(one post)": lambda: model.partial_fit(frame[:1].with_columns(id=pl.lit("x"))),
        "LDA(20).fit()": lambda: lda.fit(counts),
        "LDA.transform()": lambda: lda.transform(counts),
        "LDA.perplexity()": lambda: lda.perplexity(counts),
    }
    for name, call in calls.items():
        started = time.perf_counter()
        call()
        yield name, time.perf_counter() - started


@contextmanager
def _receiver() -> Iterator[str]:
    """The address of a webhook that takes everything."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


if __name__ == "__main__":
    run(main)
