"""A segment's posts as the sampler sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.text.tokens import Tokens
from stream_clda.topics.method import Method
from stream_clda.topics.repeats import exact_originals, near_originals
from stream_clda.topics.terms import Floats, Ints

NO_DOCUMENT = -1
_LEAST_FOR_PRUNING = 20  # documents
_POSTS_PER_TOPIC = 8
_MOST_TOPICS = 150
_FLOOD_COPIES, _FLOOD_SHARE = 20, 0.05


@dataclass(frozen=True)
class Corpus:
    """Posts with nearly the same words are one document."""

    counts: csr_matrix  # (documents, words)
    vocabulary: NDArray[np.object_]
    first_posts: Ints  # of each document
    copies: Ints  # of each document
    documents: Ints  # of each post, or NO_DOCUMENT
    originals: Ints  # of each post: the first with the very same words

    @property
    def suitable_topics(self) -> int:
        return self._topics(1, _POSTS_PER_TOPIC)

    @property
    def most_topics(self) -> int:
        """What L can grow to, if the segment has that many clear subjects."""
        return self._topics(2, _POSTS_PER_TOPIC // 2)

    @property
    def heft(self) -> Floats:
        """As evidence, a document counts once more each time that its posts double."""
        return 1 + np.log2(self.copies)

    @property
    def flooding(self) -> NDArray[np.bool_]:
        """The documents that are repeated enough to be a subject by themselves."""
        return _flooding(self.copies, len(self.documents))

    def _topics(self, stretch: int, posts_per_topic: int) -> int:
        by_size = round(0.8 * float(self.counts.data.sum()) ** (1 / 3))
        by_posts = len(self.copies) // posts_per_topic
        return max(1, min(stretch * by_size, stretch * _MOST_TOPICS, by_posts))


def corpus_of(tokens: Tokens, counts: csr_matrix, method: Method) -> Corpus:
    originals = exact_originals(tokens)
    everyone = np.arange(len(originals))
    lengths = np.diff(counts.indptr)
    worded = lengths > 0
    firsts = _without_repeats(counts, originals, worded) if method.filters else everyone
    distinct = (firsts == everyone) & worded
    copies = np.bincount(firsts, minlength=len(firsts))
    kept = np.repeat(distinct, lengths)  # for each entry of the counts
    uses = np.bincount(counts.indices[kept], minlength=counts.shape[1])
    for post in np.flatnonzero(_flooding(copies, len(firsts))):
        uses[counts.indices[counts.indptr[post] : counts.indptr[post + 1]]] += 1
    words = uses >= (2 if method.filters and distinct.sum() >= _LEAST_FOR_PRUNING else 1)
    kept_counts, posts = _part(counts, kept & words[counts.indices], words)
    documents = np.full(len(firsts), NO_DOCUMENT)
    documents[posts] = np.arange(len(posts))
    vocabulary = np.array(tokens.vocabulary, dtype=object)[words]
    return Corpus(kept_counts, vocabulary, posts, copies[posts], documents[firsts], originals)


def _part(
    counts: csr_matrix, entries: NDArray[np.bool_], words: NDArray[np.bool_]
) -> tuple[csr_matrix, Ints]:
    """The masked entries, in the masked words' columns, and the rows that have any."""
    places = np.flatnonzero(entries)
    starts = places.searchsorted(counts.indptr)
    rows = np.flatnonzero(np.diff(starts))
    columns = words.cumsum(dtype=np.int32) - 1
    arrays = counts.data[places], columns[counts.indices[places]], starts[np.append(rows, -1)]
    return csr_matrix(arrays, (len(rows), np.count_nonzero(words))), rows


def _without_repeats(counts: csr_matrix, originals: Ints, worded: NDArray[np.bool_]) -> Ints:
    """For each post, the one that stands for it in the fit."""
    firsts = np.arange(len(originals))
    distinct = np.flatnonzero((originals == firsts) & worded)
    firsts[distinct] = near_originals(counts, distinct)
    return firsts[originals]


def _flooding(copies: Ints, posts: int) -> NDArray[np.bool_]:
    return copies >= max(_FLOOD_COPIES, _FLOOD_SHARE * posts)
