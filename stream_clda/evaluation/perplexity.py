"""Held-out perplexity by document completion, with every word in the sum."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, log

import numpy as np
from numpy.typing import ArrayLike

from stream_clda.engine.fit import fit_corpus
from stream_clda.errors import UserError
from stream_clda.evaluation.holdout import Holdout
from stream_clda.lda import infer
from stream_clda.topics.method import method_of
from stream_clda.topics.terms import Floats
from topics_schema.settings import ModelSettings


@dataclass(frozen=True)
class Score:
    log_likelihood: float
    tokens: int


def perplexity(scores: Iterable[Score]) -> float | None:
    """Of all the segments' tokens together."""
    parts = list(scores)
    tokens = sum(part.tokens for part in parts)
    return exp(-sum(part.log_likelihood for part in parts) / tokens) if tokens else None


def score_topics(holdout: Holdout, settings: ModelSettings) -> Score:
    """Fit the training posts as the engine would."""
    fit = fit_corpus(holdout.training, settings)
    return score(holdout, fit.topic_word.astype(np.float64) + method_of(settings).beta, fit.alpha)


def score_unigram(holdout: Holdout, settings: ModelSettings) -> Score:
    """The same with one topic: each word is as likely as it was in the training posts."""
    counts = np.asarray(holdout.training.counts.sum(axis=0), np.float64)
    return score(holdout, counts + method_of(settings).beta, 1.0)


def score(holdout: Holdout, weights: Floats, alpha: ArrayLike) -> Score:
    """Rare words split `rare_share` evenly, and the topics split the rest."""
    topics = weights / weights.sum(axis=1, keepdims=True)
    try:
        completion = infer.perplexity(holdout.counts, topics, alpha)
    except UserError:  # no token fell in the half that is scored
        return Score(0.0, 0)
    tokens = int(holdout.counts.sum())
    total = tokens * log((1 - holdout.rare_share) / completion)
    if holdout.rare_tokens:
        total += holdout.rare_tokens * log(holdout.rare_share / holdout.rare_words)
    return Score(total, tokens + holdout.rare_tokens)
