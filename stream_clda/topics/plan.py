"""How many local topics a segment gets, and where the sampler starts."""

import numpy as np

from stream_clda.topics.anchors import NO_GROUP, anchor_groups
from stream_clda.topics.corpus import Corpus
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Ints


def plan_topics(corpus: Corpus, asked: int | None, method: Method) -> tuple[int, Ints | None]:
    """L, and each document's first topic or NO_GROUP."""
    documents = len(corpus.copies)
    wanted = min(asked or corpus.suitable_topics, documents)
    if not method.anchored:
        return wanted, None
    groups, found = anchor_groups(corpus.counts, wanted, wanted if asked else corpus.most_topics)
    if asked:
        return wanted, groups
    alone = np.flatnonzero(corpus.flooding & (groups == NO_GROUP))
    groups[alone] = found + np.arange(len(alone))
    return max(wanted, found) + len(alone), groups
