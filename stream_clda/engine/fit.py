"""Fits one segment. The result is a pure function of its set of posts and the settings."""

import logging
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_matrix

from stream_clda.lda.fit import LdaFit, fit_lda, is_compiled
from stream_clda.store.archive import canonical, digest_of, post_keys
from stream_clda.store.state import Store
from stream_clda.store.word_index import Postings
from stream_clda.text.phrases import find_phrases
from stream_clda.text.tokens import Tokens, tokenise
from stream_clda.topics.corpus import Corpus, corpus_of
from stream_clda.topics.local import describe
from stream_clda.topics.method import method_of
from stream_clda.topics.plan import plan_topics
from stream_clda.topics.talk import common_words
from stream_clda.topics.terms import Floats, Ints
from topics_schema.models import NO_LOCAL_TOPIC, Assignments, LocalModel, LocalTopic, SegmentId
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitted:
    model: LocalModel
    assignments: Assignments
    postings: Postings

    def save(self, store: Store) -> None:
        """Stage what the merger's decision does not hold."""
        store.assignments.put(self.model.segment, self.assignments)
        store.word_index.put(self.model.segment, self.postings)


@cache  # once in a process
def announce_compiling() -> None:
    if not is_compiled():
        logger.info("Compiling the sampler. This takes a few seconds, on a first run only.")


def fit_segment(
    segment: SegmentId, revision: int, posts: list[Post], settings: ModelSettings, threads: int = 1
) -> Fitted:
    posts = canonical(posts)
    keys = post_keys(posts)
    tokens = tokens_of(posts, settings)
    counts = tokens.counts()
    corpus = corpus_of(tokens, counts, method_of(settings))
    usable = int(np.count_nonzero(np.diff(tokens.offsets)))
    topics, leading, weights = _local_topics(tokens, corpus, keys, usable, settings, threads)
    model = LocalModel(
        segment,
        revision,
        digest_of(keys),
        len(posts),
        len(posts) - usable,
        len(tokens.words),
        topics,
        common_words(counts, tokens.vocabulary),
    )
    assignments = Assignments(  # NO_DOCUMENT, as an index, finds the appended value
        b"".join(keys),
        np.append(leading, NO_LOCAL_TOPIC)[corpus.documents].tolist(),
        np.rint(100 * np.append(weights, 0)).astype(int)[corpus.documents].tolist(),
        corpus.originals.tolist(),
    )
    return Fitted(model, assignments, _postings(tokens, counts))


def fit_corpus(corpus: Corpus, settings: ModelSettings, threads: int = 1) -> LdaFit:
    method = method_of(settings)
    plan = plan_topics(corpus, settings.local_topics, method)
    fit = fit_lda(
        plan.sampled(corpus.counts),
        plan.topics,
        sweeps=settings.iterations or plan.sweeps,
        alpha=plan.alpha,
        beta=method.beta,
        seed=settings.seed,
        threads=threads,
        start=plan.start,
    )
    return plan.completed(fit, corpus.counts)


def tokens_of(posts: list[Post], settings: ModelSettings) -> Tokens:
    texts, langs = [post.text for post in posts], [post.lang for post in posts]
    return tokenise(texts, langs, settings.stop_words)


def _local_topics(
    tokens: Tokens,
    corpus: Corpus,
    keys: list[bytes],
    usable: int,
    settings: ModelSettings,
    threads: int,
) -> tuple[list[LocalTopic], Ints, Floats]:
    if not corpus.counts.nnz:
        return [], np.zeros(0, np.intp), np.zeros(0)
    fit = fit_corpus(corpus, settings, threads)
    distinct = np.zeros(len(keys), np.bool_)
    distinct[corpus.first_posts] = True
    phrases = find_phrases(tokens, distinct)
    return describe(fit, corpus, phrases, keys, usable, method_of(settings))


def _postings(tokens: Tokens, counts: csr_matrix) -> Postings:
    by_word = counts.tocsc()
    offsets, posts = by_word.indptr.astype("<u4"), by_word.indices.astype("<u4")
    return Postings(tokens.vocabulary, offsets.tobytes(), posts.tobytes())
