"""Tries values of L, then of K, and recommends one of each."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from msgspec import structs

from stream_clda.evaluation.matching import DIGITS
from stream_clda.evaluation.perplexity import perplexity
from stream_clda.evaluation.records import GlobalTrial, LocalTrial, Sweep, spelled
from stream_clda.evaluation.rerun import closeness, merge
from stream_clda.evaluation.trials import Trials
from stream_clda.evaluation.words import diversity
from topics_schema.models import LocalModel
from topics_schema.settings import ModelSettings

logger = logging.getLogger(__name__)

_STEPS = (2, 3, 5, 8, 12, 20, 30, 50, 75, 100, 150, 200, 300, 500)
_BELOW, _ABOVE = 6, 2.5  # the steps that are tried, as factors around the automatic number
_NEAR_BEST_PERPLEXITY = 1.02
_NEAR_BEST_SCORE = 0.95


@dataclass(frozen=True)
class Grid:
    """The values to try beside `auto`. With none, they lie around the number that it gives."""

    local_topics: Sequence[int] = ()
    global_topics: Sequence[int] = ()


def sweep(trials: Trials, grid: Grid) -> Sweep:
    """It needs held-out tokens to score."""
    automatic = median(holdout.training.suitable_topics for holdout in trials.holdouts)
    local_trials = _try_local(trials, sorted(set(grid.local_topics)) or _around(automatic))
    local = _best_local(local_trials)
    settings = structs.replace(trials.settings, local_topics=local.local_topics)
    global_trials = _try_global(trials, settings, sorted(set(grid.global_topics)))
    chosen = _best_global(global_trials)
    return Sweep(
        [structs.replace(each, recommended=each is local) for each in local_trials],
        [structs.replace(each, recommended=each is chosen) for each in global_trials],
        _options(local, chosen, settings),
    )


def _options(local: LocalTrial, chosen: GlobalTrial | None, settings: ModelSettings) -> list[str]:
    options = ["--local-topics", spelled(local.local_topics)]
    if chosen:
        options += ["--global-topics", spelled(chosen.global_topics)]
    if chosen and settings.kmeans_start == "lda":  # the trials start from samples
        options += ["--kmeans-start", "samples"]
    return options


def _around(automatic: float) -> list[int]:
    return [step for step in _STEPS if automatic / _BELOW <= step <= automatic * _ABOVE]


def _try_local(trials: Trials, counts: Sequence[int]) -> list[LocalTrial]:
    found = []
    for count in (None, *counts):
        logger.info("Trying --local-topics %s.", spelled(count))
        value = perplexity(trials.scores(structs.replace(trials.settings, local_topics=count)))
        assert value
        found.append(LocalTrial(count, round(value, 1)))
    return found


def _best_local(found: Sequence[LocalTrial]) -> LocalTrial:
    """The first that is nearly the best: `auto`, or else the smallest."""
    best = min(trial.perplexity for trial in found)
    return next(trial for trial in found if trial.perplexity <= best * _NEAR_BEST_PERPLEXITY)


def _try_global(trials: Trials, settings: ModelSettings, counts: list[int]) -> list[GlobalTrial]:
    logger.info("Trying values of --global-topics.")
    models = trials.models(settings)
    automatic = _global_trial(trials, models, structs.replace(settings, global_topics=None))
    if automatic is None:
        return []
    members = sum(not local.junk for model in models for local in model.topics)
    fixed = (
        _global_trial(trials, models, structs.replace(settings, global_topics=count))
        for count in counts or [step for step in _around(automatic.found) if step <= members]
    )
    return [automatic, *filter(None, fixed)]


def _global_trial(
    trials: Trials, models: list[LocalModel], settings: ModelSettings
) -> GlobalTrial | None:
    merged = merge(models, settings)
    distinct = diversity(merged.topics)
    if distinct is None:
        return None
    npmi = trials.usage.mean_npmi([topic.words for topic in merged.topics])
    near = closeness(models, merged, settings)
    return GlobalTrial(
        settings.global_topics,
        len(merged.topics),
        npmi and round(npmi, DIGITS),
        round(distinct, DIGITS),
        round(near, DIGITS),
        round((1 + (npmi or 0.0)) / 2 * distinct * near, DIGITS),
    )


def _best_global(found: Sequence[GlobalTrial]) -> GlobalTrial | None:
    """As for L, or None if there are no global topics."""
    best = max((trial.score for trial in found), default=0.0)
    return next((each for each in found if each.score >= best * _NEAR_BEST_SCORE), None)
