"""What is held out, and how it is scored."""

import random
from dataclasses import replace
from itertools import product
from math import exp, log

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from stream_clda.engine.fit import tokens_of
from stream_clda.engine.settings import resolve
from stream_clda.evaluation.holdout import Holdout, hold_out
from stream_clda.evaluation.perplexity import Score, perplexity, score, score_topics
from topics_schema.posts import Post

WORDS = ["".join(letters) + "ux" for letters in product("bdfgklmnpr", "aeiou", "stvz")]
PRESETS = pytest.mark.parametrize("preset", ["default", "paper"])


def split(texts, settings, seed=0):
    posts = [Post(str(number), number, text) for number, text in enumerate(texts)]
    return hold_out(posts, tokens_of(posts, settings), settings, seed)


def noise(count, vocabulary=40):
    chance = random.Random(0)
    return [chance.sample(WORDS[:vocabulary], 8) for _ in range(count)]


def bags(counts):
    return {tuple(row) for row in counts.toarray()}


@PRESETS
def test_repeats_of_a_post_stay_on_one_side(preset):
    rare = iter(WORDS[40:])
    texts = [
        " ".join(copy)
        for words in noise(50)
        for copy in (words, words[::-1], [*words, "https://example.org/1"], [*words, next(rare)])
    ]
    held = split(texts, resolve({"preset": preset}))
    assert held.counts.shape[0] == 10
    assert len(bags(held.counts)) == 10
    common = np.isin(held.training.vocabulary, WORDS[:40])
    assert not bags(held.counts[:, common]) & bags(held.training.counts[:, common])


@PRESETS
def test_repeated_noise_cannot_be_predicted(preset):
    settings = resolve({"preset": preset, "local_topics": 50, "iterations": 50})
    held = split([" ".join(words) for words in noise(100)] * 10, settings)
    assert perplexity([score_topics(held, settings)]) > 40


def test_words_that_training_never_met_are_counted():
    own = iter(WORDS[40:])
    held = split([" ".join([*words, next(own)]) for words in noise(100)], resolve({}))
    assert (held.counts.sum(), held.rare_tokens, held.rare_words) == (20 * 8, 20, 100)
    assert held.rare_share == pytest.approx((80 + 1) / (80 * 9 + 2))


def test_the_seed_picks_the_held_out_posts():
    texts = [" ".join(words) for words in noise(100)]
    first, again, other = (bags(split(texts, resolve({}), seed).counts) for seed in (1, 1, 2))
    assert first == again != other


def test_rare_words_take_their_share_from_the_topics():
    held = Holdout(None, csr_matrix(np.full((5, 4), 3)), 20, rare_words=10, rare_share=0.2)
    expected = exp(-(60 * log(0.8 / 4) + 20 * log(0.2 / 10)) / 80)
    assert perplexity([score(held, np.ones((1, 4)), 1.0)]) == pytest.approx(expected)
    unknown = replace(held, counts=csr_matrix((5, 4)))
    assert perplexity([score(unknown, np.ones((1, 4)), 1.0)]) is None


def test_segments_are_pooled_by_their_tokens():
    assert perplexity([Score(-3 * log(2), 3), Score(-log(32), 1)]) == pytest.approx(4)
