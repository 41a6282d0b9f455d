"""The paper's largest run, on synthetic text of PubMed's shape. It needs 6 GB of disk."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import CLI, measure, print_table, run
from benchmarks.synthetic import Shape, write_corpus


def main(shared: Path, quick: bool) -> None:
    shape = Shape(2 if quick else 40, 100_000, 68.5, 100, 84_000, focus=4, steepness=1.05)
    with TemporaryDirectory() as scratch:
        corpus, state = write_corpus(Path(scratch, "corpus.jsonl"), shape), Path(scratch, "state")
        settings = ("--window", "1h", "--preset", "paper", "--threads", "2")
        usage = measure([*CLI, "run", corpus, "--state", state, *settings])
        status = json.loads(subprocess.check_output([*CLI, "status", "--json", "--state", state]))
    tokens = round(status["modelled"] * shape.length)
    print_table(
        "The paper's scale (L=50, K=20, 1,000 sweeps)",
        ("Documents", "Tokens", "Segments", "Minutes", "CPU minutes", "Peak MB"),
        [
            (
                status["modelled"],
                tokens,
                shape.windows,
                usage.wall / 60,
                usage.cpu / 60,
                usage.peak_mb,
            )
        ],
    )


if __name__ == "__main__":
    run(main)
