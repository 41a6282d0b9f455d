"""Held-out perplexity by document completion, with every word in the sum."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, log

import numpy as np
from numpy.typing import ArrayLike

from stream_clda.engine.fit import fit_corpus
from stream_clda.evaluation.holdout import Holdout
from stream_clda.lda.infer import fold_in
from stream_clda.topics.method import method_of
from stream_clda.topics.terms import Floats
from topics_schema.settings import ModelSettings

_CELLS = 1 << 21  # of a block of scored words x topics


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
    """The words that the fit left out or never met split `rare_share` evenly."""
    topics = weights / weights.sum(axis=1, keepdims=True)
    mixtures = fold_in(holdout.seen, topics, alpha)
    scored, step = holdout.scored.tocoo(), max(1, _CELLS // len(topics))
    total = scored.sum() * log(1 - holdout.rare_share)
    for first in range(0, scored.nnz, step):
        block = slice(first, first + step)
        chances = np.einsum("it,ti->i", mixtures[scored.row[block]], topics[:, scored.col[block]])
        total += scored.data[block] @ np.log(chances)
    if holdout.scored_rare:
        total += holdout.scored_rare * log(holdout.rare_share / holdout.rare_words)
    return Score(float(total), int(scored.sum()) + holdout.scored_rare)
