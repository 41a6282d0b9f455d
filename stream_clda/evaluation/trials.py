"""A sample made ready once, for any number of trials."""

from concurrent.futures import Executor
from functools import partial

from stream_clda.engine.fit import tokens_of
from stream_clda.evaluation.holdout import hold_out
from stream_clda.evaluation.perplexity import Score, score_topics
from stream_clda.evaluation.rerun import fit_parts
from stream_clda.evaluation.sample import Sample
from stream_clda.evaluation.words import Usage
from topics_schema.models import LocalModel
from topics_schema.settings import ModelSettings


class Trials:
    def __init__(self, sample: Sample, settings: ModelSettings, pool: Executor) -> None:
        self.settings = settings
        self._parts = sample.parts
        self._pool = pool
        posts = [part.posts for part in sample.parts]
        tokens = list(pool.map(partial(tokens_of, settings=settings), posts))
        split = partial(hold_out, settings=settings, seed=sample.coverage.seed)
        self.holdouts = list(filter(None, pool.map(split, posts, tokens)))
        self.usage = Usage(tokens)

    def scores(self, settings: ModelSettings) -> list[Score]:
        return list(self._pool.map(partial(score_topics, settings=settings), self.holdouts))

    def models(self, settings: ModelSettings) -> list[LocalModel]:
        return fit_parts(self._parts, settings, self.settings, self._pool)
