"""The paper's largest run, on synthetic text of PubMed's shape. It needs 6 GB of disk."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import CLI, measure, print_table, run
from benchmarks.synthetic import Shape, write_corpus
from stream_clda.store.state import Store


def main(shared: Path, quick: bool) -> None:
    shape = Shape(2 if quick else 40, 100_000, 68.5, 100, 84_000, focus=4, steepness=1.05)
    with TemporaryDirectory() as scratch:
        corpus, state = write_corpus(Path(scratch, "corpus.jsonl"), shape), Path(scratch, "state")
        settings = ("--window", "1h", "--preset", "paper", "--threads", "2")
        usage = measure([*CLI, "run", corpus, "--state", state, *settings])
        with Store(state) as store:
            models = list(store.log.models.scan())
    sizes = sum(model.posts for model in models), sum(model.tokens for model in models), len(models)
    print_table(
        "The paper's scale (L=50, K=20, 1,000 sweeps)",
        ("Documents", "Tokens", "Segments", "Minutes", "CPU minutes", "Peak MB"),
        [(*sizes, usage.wall / 60, usage.cpu / 60, usage.peak_mb)],
    )


if __name__ == "__main__":
    run(main)
