"""Whether a local topic's words belong together."""

from functools import cache

import numpy as np

from stream_clda.lda.compiling import kernel
from stream_clda.topics.corpus import Corpus
from stream_clda.topics.terms import Floats, Indices, Ints, heaviest_columns

_WORDS = 10
_FEWEST_MEETINGS, _MEETING_SHARE = 2.5, 0.1  # the second is of the rarer word's documents

_pairs = cache(np.triu_indices)


def coherences_of(topic_word: Floats, corpus: Corpus) -> Floats:
    """For each topic, the share of the pairs of its heaviest words that often meet in a post.

    NPMI would not do: it is high for the pairs that a fit picks out of noise, and zero in a
    segment that has one subject.
    """
    size = min(_WORDS, topic_word.shape[1])
    if size < 2:
        return np.ones(len(topic_word))
    tops = heaviest_columns(topic_word, size)
    words, columns = np.unique(tops), np.full(topic_word.shape[1], -1)
    columns[words] = np.arange(len(words))
    joint, counts = np.zeros((len(words), len(words))), corpus.counts
    count_meetings(counts.indptr, counts.indices, corpus.heft, columns, np.empty_like(words), joint)
    first, second = (columns[tops][:, side] for side in _pairs(size, 1))
    rarer = np.minimum(joint[first, first], joint[second, second])
    often = np.maximum(_FEWEST_MEETINGS, _MEETING_SHARE * rarer)
    return np.asarray((joint[first, second] >= often).mean(axis=1))


@kernel
def count_meetings(
    starts: Indices, words: Indices, heft: Floats, columns: Ints, found: Ints, joint: Floats
) -> None:
    """Add each document's heft to `joint`, for each pair of its words that have a column."""
    for document in range(len(heft)):
        count = 0
        for place in range(starts[document], starts[document + 1]):
            if columns[words[place]] >= 0:
                found[count] = columns[words[place]]
                count += 1
        for first in range(count):
            for second in range(count):
                joint[found[first], found[second]] += heft[document]
