"""Describes the topics that the sampler found in one segment."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.fit import LdaFit
from stream_clda.topics.corpus import Corpus
from stream_clda.topics.labels import shown_words
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Floats, Ints, heaviest_terms
from topics_schema.models import LocalTopic

_EXAMPLES = 5
_COHERENCE_WORDS = 10
_LEAST_DOCUMENTS = 5
_LEAST_COHERENCE = 0.0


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
    volumes = np.einsum("d,dt->t", corpus.copies / lengths, fit.doc_topic)
    order = np.argsort(-volumes, kind="stable")[: np.count_nonzero(volumes)]
    leading = np.argsort(np.argsort(-volumes, kind="stable"))[fit.doc_topic.argmax(axis=1)]
    weights = fit.doc_topic.max(axis=1) / lengths
    topic_word = fit.topic_word[order].astype(np.float64)
    terms = np.concatenate([corpus.vocabulary, np.array(list(phrases), dtype=object)])
    counts = np.hstack([topic_word, _phrase_counts(topic_word, corpus.vocabulary, phrases)])
    usage = dict(zip(terms.tolist(), counts.sum(axis=0).tolist(), strict=True))
    coherences = _coherences(topic_word, corpus)
    topics = []
    for topic, row in enumerate(counts):
        used = np.flatnonzero(row)
        heaviest = heaviest_terms(
            terms[used], row[used] / topic_word[topic].sum(), method.local_terms
        )
        led = np.flatnonzero(leading == topic)
        thin = len(led) < _LEAST_DOCUMENTS or coherences[topic] < _LEAST_COHERENCE
        examples = _typical(led, topic_word[topic], corpus, weights, lengths)
        topics.append(
            LocalTopic(
                terms=heaviest,
                words=shown_words(heaviest, usage, method.relevance),
                share=float(volumes[order[topic]] / usable_posts),
                posts=int(corpus.copies[led].sum()),
                coherence=round(float(coherences[topic]), 4),
                junk=bool(method.filters and thin),
                examples=[keys[post] for post in corpus.first_posts[examples]],
            )
        )
    return topics, leading, weights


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


def _coherences(topic_word: Floats, corpus: Corpus) -> Floats:
    """The mean NPMI of each topic's heaviest words, in the segment's own documents."""
    size = min(_COHERENCE_WORDS, topic_word.shape[1])
    if size < 2:
        return np.zeros(len(topic_word))
    tops = np.array([np.argsort(-row, kind="stable")[:size] for row in topic_word])
    words, places = np.unique(tops, return_inverse=True)
    present = corpus.counts[:, words].sign().astype(np.float32)
    joint = (present.T @ present).toarray() / present.shape[0]
    first, second = (places.reshape(tops.shape)[:, side] for side in np.triu_indices(size, 1))
    both = np.clip(joint[first, second].astype(np.float64), 1e-12, 1 - 1e-9)
    npmi = np.log(both / (joint[first, first] * joint[second, second])) / -np.log(both)
    return np.asarray(npmi.mean(axis=1))


def _typical(led: Ints, words: Floats, corpus: Corpus, weights: Floats, lengths: Floats) -> Ints:
    """The documents that keep to the topic and use most of its heavy words."""
    likely = led[np.argsort(-weights[led] * np.log1p(lengths[led]), kind="stable")[: 8 * _EXAMPLES]]
    counts = corpus.counts
    heft = [words[counts.indices[counts.indptr[d] : counts.indptr[d + 1]]].sum() for d in likely]
    return likely[np.argsort(-weights[likely] * heft, kind="stable")[:_EXAMPLES]]
