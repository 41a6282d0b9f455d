"""How many local topics a segment gets, and where the sampler starts."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_matrix

from stream_clda.lda.fit import LdaFit
from stream_clda.topics.anchors import NO_GROUP, anchor_groups
from stream_clda.topics.corpus import Corpus
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Ints

_LONG_DOCUMENT = 100  # tokens on average, from which a document mixes several subjects


@dataclass(frozen=True)
class Plan:
    """A flood that is like no other post is a topic by itself, so that it swells no other."""

    topics: int  # for the sampler
    alpha: float | None  # None learns it
    sweeps: int
    start: Ints | None = None  # each document's first topic, or NO_GROUP
    floods: list[int] = field(default_factory=list)

    def sampled(self, counts: csr_matrix) -> csr_matrix:
        """The counts without the floods' words."""
        counts = counts.copy() if self.floods else counts
        for document in self.floods:
            counts.data[counts.indptr[document] : counts.indptr[document + 1]] = 0
        return counts

    def completed(self, fit: LdaFit, counts: csr_matrix) -> LdaFit:
        """The fit with one more topic for each flood."""
        if not self.floods:
            return fit
        words = counts[self.floods].toarray().astype(np.float32)
        own = np.zeros((counts.shape[0], len(words)), np.float32)
        own[self.floods, np.arange(len(words))] = words.sum(axis=1)
        return replace(
            fit,
            topic_word=np.vstack([fit.topic_word, words]),
            doc_topic=np.hstack([fit.doc_topic, own]),
            alpha=np.append(fit.alpha, np.full(len(words), fit.alpha.min())),
        )


def plan_topics(corpus: Corpus, asked: int | None, method: Method) -> Plan:
    wanted = min(asked or corpus.suitable_topics, len(corpus.copies))
    plan = Plan(wanted, method.alpha, method.sweeps)
    if not method.anchored:
        return plan
    if corpus.counts.data.sum() >= _LONG_DOCUMENT * len(corpus.copies):
        plan = Plan(wanted, None, 2 * method.sweeps)
    groups, found = anchor_groups(corpus.counts, wanted, wanted if asked else corpus.most_topics)
    floods = [] if asked else np.flatnonzero(corpus.flooding & (groups == NO_GROUP)).tolist()
    return replace(plan, topics=max(wanted, found), start=groups, floods=floods)
