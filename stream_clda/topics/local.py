"""Describes the topics that the sampler found in one segment."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.fit import LdaFit
from stream_clda.topics.coherence import coherences_of
from stream_clda.topics.corpus import Corpus
from stream_clda.topics.labels import shown_words
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Floats, Ints, heaviest_terms
from topics_schema.models import LocalTopic, Terms

_EXAMPLES = 5
_LEAST_SUPPORT = 5  # documents
_TELLING_SHARE, _TELLING_TOKENS = 0.4, 100  # either makes a document support a topic
_COUNTED_TOKENS = 15  # of one document, towards a topic's size
_LEAST_COHERENCE = 0.08
_LEAST_COUNT = 0.4  # a word that a topic holds less often than this is the sampler's noise


def describe(
    fit: LdaFit,
    corpus: Corpus,
    phrases: Mapping[str, int],
    keys: Sequence[bytes],
    usable_posts: int,
    method: Method,
) -> tuple[list[LocalTopic], Ints, Floats]:
    """The topics, largest first, then each document's leading topic and that topic's weight."""
    lengths = fit.doc_topic.sum(axis=1, dtype=np.float64)
    leading, weights = fit.doc_topic.argmax(axis=1), fit.doc_topic.max(axis=1) / lengths
    volumes = np.einsum("d,dt->t", corpus.copies / lengths, fit.doc_topic)
    order = np.argsort(-volumes, kind="stable")
    leading, order = np.argsort(order)[leading], order[: np.count_nonzero(volumes)]
    volumes, topic_word = volumes[order], fit.topic_word[order].astype(np.float64)
    terms, usage = _terms(topic_word, corpus.vocabulary, phrases, method)
    coherences = coherences_of(topic_word, corpus)
    posts = np.bincount(leading, corpus.copies, len(volumes))
    support = _support(fit.doc_topic, lengths, corpus.heft)[order]
    tokens = np.minimum(fit.doc_topic, _COUNTED_TOKENS).sum(axis=0, dtype=np.float64)[order]
    sound = (support >= _LEAST_SUPPORT) & (coherences >= _LEAST_COHERENCE)
    examples = _by_typicality(leading, weights, topic_word, corpus).tolist()
    starts = [0, *np.bincount(leading, minlength=len(volumes)).cumsum().tolist()]
    topics = [
        LocalTopic(
            terms=terms[topic],
            words=shown_words(terms[topic], usage, method.relevance),
            share=float(volumes[topic] / usable_posts),
            posts=int(posts[topic]),
            coherence=round(float(coherences[topic]), 4),
            junk=method.filters and not sound[topic],
            examples=[keys[post] for post in examples[start:end][:_EXAMPLES]],
            tokens=float(tokens[topic]),
        )
        for topic, (start, end) in enumerate(pairwise(starts))
    ]
    return topics, leading, weights


def _support(doc_topic: NDArray[np.float32], lengths: Floats, heft: Floats) -> Floats:
    """How many documents are about each topic."""
    needed = np.minimum(_TELLING_SHARE * lengths, _TELLING_TOKENS).astype(np.float32)
    documents, topics = np.nonzero(doc_topic >= needed[:, None])
    return np.bincount(topics, heft[documents], doc_topic.shape[1]).astype(np.float64)


def _terms(
    topic_word: Floats, vocabulary: NDArray[np.object_], phrases: Mapping[str, int], method: Method
) -> tuple[list[Terms], Terms]:
    """Each topic's heaviest words and phrases, and how much all of the topics use each."""
    names = np.concatenate([vocabulary, np.array(list(phrases), dtype=object)])
    counts = np.hstack([topic_word, _phrase_counts(topic_word, vocabulary, phrases)])
    usage = dict(zip(names.tolist(), counts.sum(axis=0).tolist(), strict=True))
    counts *= counts >= np.minimum(_LEAST_COUNT, counts.max(axis=1))[:, None]
    counts /= topic_word.sum(axis=1)[:, None]
    return heaviest_terms(names, counts, method.local_terms), usage


def _phrase_counts(
    topic_word: Floats, vocabulary: NDArray[np.object_], phrases: Mapping[str, int]
) -> Floats:
    """Share each phrase's count among the topics that use all of its words."""
    column = {word: place for place, word in enumerate(vocabulary.tolist())}
    padded = np.hstack([topic_word, np.zeros((len(topic_word), 1))])
    parts = [phrase.split("_") for phrase in phrases]
    columns = [[column.get(words[place], -1) for words in parts] for place in (0, 1, -1)]
    most = np.minimum.reduce([padded[:, places] for places in columns])
    wanted = np.fromiter(phrases.values(), np.float64, len(phrases))
    return np.asarray(most * np.minimum(1, wanted / np.maximum(most.sum(axis=0), 1e-9)))


def _by_typicality(leading: Ints, weights: Floats, topic_word: Floats, corpus: Corpus) -> Ints:
    """The documents' posts by topic. Those that keep to it and use its heavy words come first."""
    counts = corpus.counts
    lengths = np.diff(counts.indptr)
    used = topic_word[np.repeat(leading, lengths), counts.indices]
    score = weights * np.add.reduceat(np.sqrt(used), counts.indptr[:-1]) / np.sqrt(lengths)
    return corpus.first_posts[np.lexsort((-score, leading))]
