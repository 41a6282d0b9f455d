"""File to topics: the whole of `stream-clda run`, beside a script of `re` and tomotopy."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import CLI, measure, print_table, run
from benchmarks.synthetic import Shape, write_corpus
from stream_clda.text.stop_words import stop_lists

_SWEEPS = "200"
_PREFIXES = {"1y": "4", "1mo": "7", "1d": "10", "1h": "13"}


def main(shared: Path, quick: bool) -> None:
    corpora = shared / "data" / "corpora"
    with TemporaryDirectory() as scratch:
        small = Shape(windows=200 if quick else 2000, posts=300, lifetime=200)
        cases = [
            ("congress_2020, 12 months", corpora / "congress_2020.jsonl.gz", "1mo", 50),
            ("NIPS papers, 13 years", corpora / "nips_1987_1999.jsonl.gz", "1y", 50),
            ("stocknet_tweets, by day", corpora / "stocknet_tweets.jsonl.gz", "1d", 20),
            (
                f"synthetic, {small.windows:,} windows of {small.posts}",
                write_corpus(Path(scratch, "small.jsonl"), small),
                "1h",
                20,
            ),
        ]
        measure([*CLI, "demo", "--no-serve", "--state", Path(scratch, "compile")])
        print_table(
            "File to topics",
            ("Input", "L", "stream-clda, s", "MB", "Script, s", "MB", "Times as fast"),
            (_compare(*case) for case in cases[-1 if quick else 0 :]),
        )


def _compare(name: str, path: Path, window: str, topics: int) -> tuple[object, ...]:
    settings = ("--window", window, "--local-topics", str(topics), "--iterations", _SWEEPS)
    with TemporaryDirectory() as state:
        ours = measure([*CLI, "run", path, "--state", state, "--threads", "2", *settings])
    stop_words = " ".join(stop_lists()["en"])
    script = [sys.executable, Path(__file__).with_name("peer_pipeline.py")]
    peer = measure([*script, path, _PREFIXES[window], str(topics), _SWEEPS, stop_words])
    return name, topics, ours.wall, ours.peak_mb, peer.wall, peer.peak_mb, peer.wall / ours.wall


if __name__ == "__main__":
    run(main)
