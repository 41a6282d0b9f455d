"""The sampler against probabilities worked out from the model."""

import itertools
from collections import Counter

import numba
import numpy as np
import pytest
from scipy import sparse, special, stats

from stream_clda.lda import chain as chain_module
from stream_clda.lda.chain import Chain
from stream_clda.lda.schedule import Schedule
from stream_clda.lda.sweep import Course
from stream_clda.lda.vectors import padded
from tests.lda.corpus import planted


def steady(sweeps, beta, seed=0):
    keys, never = np.random.PCG64(seed).random_raw(sweeps), np.zeros(sweeps, bool)
    return Course(keys, np.full(sweeps, beta, np.float32), learns=never, keeps=~never)


def agreement(observed, probabilities):
    """The chi-square test's p-value, with the rare outcomes pooled."""
    expected = probabilities / probabilities.sum() * observed.sum()
    bins = np.where(expected < 10, expected.argmin(), np.arange(len(expected)))
    observed, expected = (np.bincount(bins, row)[np.unique(bins)] for row in (observed, expected))
    return stats.chisquare(observed, expected).pvalue if len(expected) > 1 else 1.0


def one_step(n_tokens, bundle, n_topics):
    """A schedule of one step, in which every token has a word of its own."""
    width, words = padded(n_topics), np.arange(n_tokens)
    starts = np.zeros((2, 128), np.uint32)
    starts[:, :n_tokens] = words * width, words // bundle * width
    steps, blocks = np.array([0, n_tokens], np.uint32), np.array([[[0, int(bundle > 1), 1]]])
    parts, lengths = np.array([0, n_tokens]), np.ones(n_tokens, np.int64)
    return Schedule(width, *starts, steps, blocks, words, words, parts, parts, lengths)


@pytest.mark.parametrize("n_topics", [1, 7, 15, 16, 17, 50, 200])
@pytest.mark.parametrize(("n_tokens", "bundle"), [(1, 1), (29, 1), (28, 4)])
def test_a_draw_has_its_exact_probabilities(n_topics, n_tokens, bundle, monkeypatch):
    """One step is drawn again and again, among counts that stay as they are."""
    draws, beta, random = 20_000, 0.3, np.random.default_rng(n_topics)
    monkeypatch.setattr(chain_module, "plan", lambda *_: one_step(n_tokens, bundle, n_topics))
    chain = Chain(None, n_topics, 1.0, steady(draws, beta))
    words, docs = random.poisson(1.0, (2, n_tokens, n_topics))
    alpha, totals = random.uniform(0.1, 2, n_topics), random.integers(1, 9, n_topics)
    chain.state.word_topic.reshape(n_tokens, -1)[:, :n_topics] = words
    chain.state.doc_topic.reshape(n_tokens, -1)[:, :n_topics] = docs
    chain.state.alpha[:n_topics], chain._work.totals[:n_topics] = alpha, totals

    chain.advance(draws)

    observed = np.rint((chain.averages()[0].T - words) * draws)
    own_docs = docs[np.arange(n_tokens) // bundle]
    weights = (words + beta) * (own_docs + alpha) / (totals + n_tokens * beta)
    assert (observed.sum(axis=1) == draws).all()
    assert min(map(agreement, observed, weights, strict=True)) > 1e-3 / n_tokens


def log_joint(word_topic, doc_topic, alpha, beta):
    totals = word_topic.sum(axis=0) + len(word_topic) * beta
    terms = (special.gammaln(x).sum() for x in (word_topic + beta, doc_topic + alpha, totals))
    return np.dot(list(terms), [1, 1, -1])


def tables(words, docs, topics, n_topics):
    word_topic, doc_topic = (np.zeros((rows.max() + 1, n_topics)) for rows in (words, docs))
    np.add.at(word_topic, (words, topics), 1)
    np.add.at(doc_topic, (docs, topics), 1)
    return word_topic, doc_topic


def tokens_of(chain):
    n_tokens, width = len(chain.state.topics), chain.state.width
    return chain.state.words[:n_tokens] // width, chain.state.docs[:n_tokens] // width


@pytest.mark.parametrize(
    ("counts", "n_topics"), [([[2, 1, 0], [0, 1, 1], [1, 0, 1]], 2), ([[1, 1], [2, 0], [0, 1]], 3)]
)
def test_long_run_frequencies_match_the_enumerated_posterior(counts, n_topics):
    samples, gap, alpha, beta = 10_000, 20, 0.6, 0.4
    chain = Chain(sparse.csr_matrix(counts), n_topics, alpha, steady(samples * gap, beta))
    seen = Counter()
    for _ in range(samples):
        chain.advance(gap)
        seen[tuple(chain.state.topics.tolist())] += 1

    states = list(itertools.product(range(n_topics), repeat=np.sum(counts)))
    joint = [log_joint(*tables(*tokens_of(chain), z, n_topics), alpha, beta) for z in states]
    assert agreement(np.array([seen[z] for z in states]), np.exp(joint)) > 1e-3


@numba.njit
def plain_sweep(words, docs, topics, word_topic, doc_topic, totals, alpha, beta, uniforms):
    """Textbook collapsed Gibbs sampling, one token at a time."""
    sums = np.empty(len(totals))
    for token in range(len(topics)):
        word, doc, topic = word_topic[words[token]], doc_topic[docs[token]], topics[token]
        word[topic], doc[topic], totals[topic] = word[topic] - 1, doc[topic] - 1, totals[topic] - 1
        total = 0.0
        for k in range(len(totals)):
            total += (word[k] + beta) * (doc[k] + alpha) / (totals[k] + len(word_topic) * beta)
            sums[k] = total
        topic = 0
        while sums[topic] < total * uniforms[token]:
            topic += 1
        word[topic], doc[topic], totals[topic] = word[topic] + 1, doc[topic] + 1, totals[topic] + 1
        topics[token] = topic


@pytest.mark.parametrize(("documents", "length"), [(60, 8), (2500, 10), (400, 60)])
def test_tokens_drawn_together_settle_where_a_plain_sampler_does(documents, length):
    sweeps, alpha, beta, random = 600, 0.3, 0.2, np.random.default_rng(0)
    counts = planted(documents, length, topics=3, words=100)[0]
    chain = Chain(counts[:, counts.getnnz(axis=0) > 0], 3, alpha, steady(2 * sweeps, beta))
    chain.advance(sweeps)
    words, docs = tokens_of(chain)
    topics = chain.state.topics.copy()
    plain = tables(words, docs, topics, 3)
    ours, theirs = [], []
    for _ in range(sweeps):
        chain.advance(1)
        uniforms = random.random(len(topics))
        plain_sweep(words, docs, topics, *plain, plain[0].sum(axis=0), alpha, beta, uniforms)
        ours.append(log_joint(*tables(words, docs, chain.state.topics, 3), alpha, beta))
        theirs.append(log_joint(*plain, alpha, beta))

    assert abs(np.mean(ours) - np.mean(theirs)) < np.std(theirs)
