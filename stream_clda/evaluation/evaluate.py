"""Scores a state without changing it."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from msgspec import structs

from stream_clda.evaluation import holdout, words
from stream_clda.evaluation.matching import DIGITS
from stream_clda.evaluation.perplexity import perplexity, score_unigram
from stream_clda.evaluation.records import Evaluation
from stream_clda.evaluation.rerun import merge
from stream_clda.evaluation.sample import Sample, draw_sample
from stream_clda.evaluation.sweep import Grid, sweep
from stream_clda.evaluation.trials import Trials
from stream_clda.query.records import TopicRow
from stream_clda.query.topics import list_topics
from stream_clda.query.view import View
from stream_clda.store.state import Store

logger = logging.getLogger(__name__)

_FEW_TOKENS = 1000


def evaluate(store: Store, grid: Grid | None = None, threads: int = 1, seed: int = 0) -> Evaluation:
    """`seed` picks the sample and the held-out posts. With `grid`, L and K are swept too."""
    view, sample = View(store), draw_sample(store, seed)
    topics = list_topics(view)
    owners = {owner for part in sample.parts for owner in view.owners(part.segment)}
    sampled = [topic for topic in topics if int(topic.id) in owners]
    pool = ThreadPoolExecutor(threads, "evaluate")
    try:
        found = _measure(Trials(sample, view.settings, pool), sample, topics, sampled, grid)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    notes = [*_sample_notes(sample), *(_figure_notes(found, grid) if sample.parts else ())]
    return structs.replace(found, notes=notes)


def _measure(
    trials: Trials,
    sample: Sample,
    topics: list[TopicRow],
    sampled: list[TopicRow],
    grid: Grid | None,
) -> Evaluation:
    if trials.holdouts:
        logger.info(
            "Fitting four fifths of %s posts, to score the rest.", f"{sample.coverage.posts:,}"
        )
    scores = trials.scores(trials.settings)
    baseline = (score_unigram(each, trials.settings) for each in trials.holdouts)
    tokens = sum(score.tokens for score in scores)
    return Evaluation(
        topics=len(topics),
        perplexity=_rounded(perplexity(scores), 1),
        unigram_perplexity=_rounded(perplexity(baseline), 1),
        held_out_tokens=tokens,
        npmi=_rounded(trials.usage.mean_npmi([topic.words for topic in sampled])),
        diversity=_rounded(words.diversity(topics)),
        stability=_rounded(_stability(trials) if sampled else None),
        sample=sample.coverage,
        notes=[],
        sweep=sweep(trials, grid) if grid and tokens else None,
    )


def _stability(trials: Trials) -> float | None:
    logger.info("Fitting with another seed.")
    other = structs.replace(trials.settings, seed=trials.settings.seed ^ 1)
    runs = [merge(trials.models(each), each).topics for each in (trials.settings, other)]
    return words.stability(*runs)


def _rounded(value: float | None, digits: int = DIGITS) -> float | None:
    return value and round(value, digits)


def _sample_notes(sample: Sample) -> Iterator[str]:
    coverage = sample.coverage
    if sample.sealed:
        yield (
            f"--retention has dropped the text of {sample.sealed:,} of the "
            f"{coverage.total_segments:,} segments. Only diversity covers those."
        )
    if not coverage.total_segments:
        yield "Nothing can be measured yet, as no window has been fitted."
    elif not sample.parts:
        yield "Perplexity, NPMI and stability cannot be measured: no fitted post has words left."
    elif sample.cut:
        yield (
            "This state is large, so all but diversity come from a sample. "
            "--sample-seed draws another."
        )


def _figure_notes(found: Evaluation, grid: Grid | None) -> Iterator[str]:
    if found.perplexity is None:
        yield (
            f"Perplexity cannot be measured{', nor a sweep run' * bool(grid)}: no segment has "
            f"{holdout.LEAST_POSTS} different posts with words in common. Add posts, or `replay` "
            "with a longer --window."
        )
    elif found.held_out_tokens < _FEW_TOKENS:
        yield f"Perplexity is rough, as it rests on {found.held_out_tokens} held-out tokens."
    if found.stability is None:
        yield "NPMI and stability cannot be measured: these posts have no global topic."
    elif found.npmi is None:
        yield (
            f"NPMI cannot be measured: no topic has {words.LEAST_WORDS} words that are each in "
            f"{words.LEAST_POSTS} posts."
        )
    if found.sweep and not found.sweep.global_trials:
        yield "The sweep found no global topic, so it recommends no --global-topics."
