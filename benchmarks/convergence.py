"""The time and held-out perplexity of default settings, beside 1,000 sweeps of tomotopy."""

from pathlib import Path

import numpy as np

from benchmarks.corpora import CORPORA, referee
from benchmarks.harness import print_table, run
from benchmarks.sampler import time_ours, time_tomotopy, warm_up


def main(shared: Path, quick: bool) -> None:
    warm_up()
    judge, rows = referee(shared), []
    n_topics, seeds = (20, 1) if quick else (50, 3)
    for name in ["Tweets"] if quick else CORPORA:
        train, held = judge.split(CORPORA[name](shared))
        theirs = time_tomotopy(train, n_topics, sweeps=1000)
        ours = [time_ours(train, n_topics, random_state=seed) for seed in range(seeds)]
        seconds = np.mean([fit.seconds for fit in ours])
        reached = np.mean([judge.perplexity(fit.topics, held) for fit in ours])
        target = judge.perplexity(theirs.topics, held)
        sooner = theirs.seconds / seconds if reached <= target else "not reached"
        rows.append([name, reached, target, seconds, theirs.seconds, sooner])
    print_table(
        f"Our defaults (seeds: {seeds}) and 1,000 sweeps of tomotopy, L={n_topics}, one thread",
        ["Corpus", "Perplexity", "tomotopy's", "Seconds", "tomotopy's", "Times sooner"],
        rows,
    )


if __name__ == "__main__":
    run(main)
