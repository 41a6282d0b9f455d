"""The CLDA paper's experiments against dynamic topic models, and the LDA paper's check."""

import os
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks import paper_data as data
from benchmarks import paper_models as models
from benchmarks.corpora import referee
from benchmarks.harness import print_table, run
from benchmarks.paper_ap import check_lda
from stream_clda.evaluation.matching import match

_TOPICS = 20
_TOP_WORDS = 20
_AS_PUBLISHED = {"sweeps": 1000, "alpha": models.PAPER.alpha}
_DTM_TUNING = {
    "NIPS": {"lr_a": 0.11, "lr_b": 50, "lr_c": 0.4, "eta_var": 4, "normalize": False},
    "Congress": {"lr_a": 0.2, "lr_b": 100, "lr_c": 0.35, "eta_var": 10, "normalize": True},
}
_DTM_ITERATIONS = (250, 500, 750, 1000)


def main(shared: Path, quick: bool) -> None:
    with threadpool_limits(1):
        sample = data.cut_down(data.nips(shared, every=4), 3, 20 if quick else 100)
        models.clda(sample, 2, 2)  # loads the compiled sampler
        iterations = (5, 10) if quick else _DTM_ITERATIONS
        compare(shared, data.nips(shared, every=8 if quick else 1), iterations)
        compare(shared, data.congress(shared, every=40 if quick else 4), iterations)
        if not quick:
            compare(shared, data.congress(shared), ())
        race_lda_seq(shared, sample, 2 if quick else 3)
        check_lda(shared, quick)


def compare(shared: Path, split: data.Split, iterations: tuple[int, ...]) -> None:
    """With no `iterations`, DTModel is left out."""
    tuning = _DTM_TUNING[split.name]
    dynamic = models.dtm(split, _TOPICS, iterations, **tuning) if iterations else []
    ours = {f"CLDA, L={local}": models.clda(split, local, _TOPICS) for local in (_TOPICS, 50)}
    others = {"Static LDA": models.static_lda(split, _TOPICS)}
    results = {
        "CLDA, L=20, as published": models.clda(split, _TOPICS, _TOPICS, **_AS_PUBLISHED),
        **ours,
        "CLDA, L=20, blended": models.blended(ours["CLDA, L=20"]),
        **others,
    } | {f"DTModel, {n:,} iterations": each for n, each in zip(iterations, dynamic, strict=True)}
    _print_scores(shared, split, results)
    others |= {"DTModel": dynamic[-1]} if dynamic else {}
    ours["Static LDA, another seed"] = models.static_lda(split, _TOPICS, seed=1)
    rows = [
        (name, other, *_similarity(ours[name], others[other])) for other in others for name in ours
    ]
    header = "Model", "Against", "Mean Jaccard", "Mean Dice", "Best Dice", "Pairs with Dice ≥ 0.5"
    print_table(f"{split.name}: topic similarity", header, rows)


def race_lda_seq(shared: Path, split: data.Split, count: int) -> None:
    if not (python := os.environ.get("GENSIM_PYTHON")):
        print("\nLdaSeqModel is left out: set GENSIM_PYTHON to a Python that has gensim.")
        return
    results = {
        f"CLDA, L={count}, as published": models.clda(split, count, count, **_AS_PUBLISHED),
        "LdaSeqModel": models.lda_seq(split, count, python),
    }
    _print_scores(shared, split, results)


def _print_scores(shared: Path, split: data.Split, results: dict[str, models.Result]) -> None:
    counts = sparse.vstack(split.training, "csr")
    rows = [
        (
            name,
            result.seconds,
            data.perplexity(shared, split, result.local_topics),
            referee(shared).coherence(result.global_topics, counts),
        )
        for name, result in results.items()
    ]
    unigram = [counts.sum(axis=0).A + models.PAPER.beta] * len(split.training)
    title = (
        f"{split.name}: {len(split.training)} segments, {counts.shape[0]:,} documents, "
        f"{split.tokens:,} tokens, {len(split.vocabulary):,} words"
    )
    baseline = "Unigram", "", data.perplexity(shared, split, unigram), ""
    print_table(title, ("Model", "CPU seconds", "Perplexity", "NPMI"), [*rows, baseline])


def _similarity(first: models.Result, second: models.Result) -> tuple[float, float, float, int]:
    """A topic with no match counts as zero."""
    tops = (np.argsort(-each.global_topics, axis=1)[:, :_TOP_WORDS] for each in (first, second))
    found = match(*([set(words) for words in top.tolist()] for top in tops))
    unmatched = [0.0] * (_TOPICS - len(found))
    jaccard, dice = [pair.jaccard for pair in found], [pair.dice for pair in found]
    close = sum(round(value, 6) >= 0.5 for value in dice)
    return fmean(jaccard + unmatched), fmean(dice + unmatched), max(dice, default=0.0), close


if __name__ == "__main__":
    run(main)
