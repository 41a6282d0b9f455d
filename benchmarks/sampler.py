"""The sampler's speed and held-out perplexity beside tomotopy's: same tokens, priors and sweeps."""

import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import tomotopy
from scipy import sparse

from benchmarks.corpora import CORPORA, referee, tweets
from benchmarks.harness import print_table, run
from stream_clda.lda.chain import Chain
from stream_clda.lda.estimator import LDA
from stream_clda.lda.sweep import Course

ALPHA, BETA = 0.1, 0.01
SCHEMES = tomotopy.ParallelScheme.PARTITION, tomotopy.ParallelScheme.COPY_MERGE


@dataclass(frozen=True)
class Timed:
    seconds: float
    topics: np.ndarray  # (topics, words), with the prior


def time_ours(counts: sparse.csr_matrix, n_topics: int, **parameters) -> Timed:
    """All of `LDA.fit`."""
    started = time.perf_counter()
    lda = LDA(n_topics, **parameters).fit(counts)
    return Timed(time.perf_counter() - started, lda.components_)


def time_tomotopy(
    counts: sparse.csr_matrix, n_topics: int, sweeps: int, threads: int = 1, seed: int = 0
) -> Timed:
    """Only its sweeps, without loading the documents, by its faster way of using threads."""

    def fit(sweeps: int, scheme: tomotopy.ParallelScheme) -> Timed:
        model = _load(counts, n_topics, seed)
        model.train(0, workers=threads, parallel=scheme)
        started = time.perf_counter()
        model.train(sweeps, workers=threads, parallel=scheme)
        seconds, topics = time.perf_counter() - started, np.full((n_topics, counts.shape[1]), BETA)
        words = [int(word) for word in model.used_vocabs]
        topics[:, words] = [model.get_topic_word_dist(k, normalize=False) for k in range(n_topics)]
        return Timed(seconds, topics)

    if threads == 1:
        return fit(sweeps, tomotopy.ParallelScheme.NONE)
    return fit(sweeps, min(SCHEMES, key=lambda scheme: fit(8, scheme).seconds))


def _load(counts: sparse.csr_matrix, n_topics: int, seed: int) -> tomotopy.LDAModel:
    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    tokens = names[np.repeat(counts.indices, counts.data)]
    for document in np.split(tokens, np.cumsum(counts.sum(axis=1).A1)):
        if len(document):
            model.add_doc(document.tolist())
    return model


def plain_topics(counts: sparse.csr_matrix, n_topics: int, sweeps: int, seed: int) -> np.ndarray:
    """Our last sweep with no cooling and no averaging, which is what tomotopy reports."""
    keys, betas = np.random.PCG64(seed).random_raw(sweeps), np.full(sweeps, BETA, np.float32)
    course = Course(keys, betas, np.zeros(sweeps, bool), keeps=np.arange(sweeps) == sweeps - 1)
    chain = Chain(counts, n_topics, ALPHA, course)
    chain.advance(sweeps, threads=2)
    return chain.averages()[0] + BETA


def warm_up() -> None:
    LDA(2, max_iter=1).fit([[1]])


def compare(shared: Path, sizes: list[int], sweeps: int) -> None:
    judge, speeds, qualities = referee(shared), [], []
    for name, corpus in CORPORA.items():
        train, held = judge.split(corpus(shared))
        for n_topics in sizes:
            rates, scores = [], []
            for seed, threads in enumerate((1, 2)):
                settings = {"max_iter": sweeps, "doc_topic_prior": ALPHA, "random_state": seed}
                ours = time_ours(train, n_topics, n_jobs=threads, **settings)
                theirs = time_tomotopy(train, n_topics, sweeps, threads, seed)
                rates += [train.sum() * sweeps / fit.seconds / 1e6 for fit in (ours, theirs)]
                rates.append(theirs.seconds / ours.seconds)
                fits = ours.topics, plain_topics(train, n_topics, sweeps, seed), theirs.topics
                scores.append([judge.perplexity(topics, held) for topics in fits])
            speeds.append([name, n_topics, *rates, rates[3] / rates[0]])
            qualities.append([name, n_topics, *np.mean(scores, axis=0)])
    columns = [f"{what}, {n}" for n, what in product((1, 2), ("Ours", "tomotopy", "Ratio"))]
    print_table(
        f"Million tokens a second on 1 and 2 threads ({sweeps} sweeps, tomotopy {tomotopy.isa})",
        ["Corpus", "L", *columns, "Ours, 2 over 1"],
        _with_means(speeds),
    )
    print_table(
        "Held-out perplexity, mean of two seeds",
        ["Corpus", "L", "Ours", "Ours, no cooling or averaging", "tomotopy"],
        _with_means(qualities),
    )


def _with_means(rows: list[list]) -> list[list]:
    columns = list(zip(*rows, strict=True))
    return [*rows, ["Geometric mean", "", *map(geometric_mean, columns[2:])]]


def small_segments(shared: Path, sweeps: int) -> None:
    counts, rows = tweets(shared), []
    for posts, n_topics in (100, 4), (500, 10), (2000, 20):
        segments = [counts[first : first + posts] for first in range(0, 8 * posts, posts)]
        segments = [segment[:, segment.getnnz(axis=0) > 0] for segment in segments]
        settings = {"max_iter": sweeps, "doc_topic_prior": ALPHA}
        ours = np.mean([time_ours(each, n_topics, **settings).seconds for each in segments])
        theirs = np.mean([time_tomotopy(each, n_topics, sweeps).seconds for each in segments])
        rows.append([posts, n_topics, ours * 1000, theirs * 1000, theirs / ours])
    title = f"Milliseconds for a small segment of tweets ({sweeps} sweeps, one thread)"
    print_table(title, ["Posts", "L", "Ours", "tomotopy", "Ratio"], rows)


def main(shared: Path, quick: bool) -> None:
    warm_up()
    compare(shared, [20] if quick else [20, 50, 200], 30 if quick else 200)
    small_segments(shared, 30 if quick else 200)


if __name__ == "__main__":
    run(main)
