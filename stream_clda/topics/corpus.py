"""A segment's posts as the sampler sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.text.tokens import Tokens
from stream_clda.topics.method import Method
from stream_clda.topics.terms import Ints

NO_DOCUMENT = -1
_LEAST_FOR_PRUNING = 20  # documents
_POSTS_PER_TOPIC = 4
_MOST_TOPICS = 200


@dataclass(frozen=True)
class Corpus:
    """Posts with the same words are one document."""

    counts: csr_matrix  # (documents, words)
    vocabulary: NDArray[np.object_]
    first_posts: Ints  # of each document
    copies: Ints  # of each document
    documents: Ints  # of each post, or NO_DOCUMENT
    originals: Ints  # of each post: the first with the same words

    @property
    def suitable_topics(self) -> int:
        by_size = round(0.8 * float(self.counts.sum()) ** (1 / 3))
        return max(1, min(by_size, len(self.copies) // _POSTS_PER_TOPIC, _MOST_TOPICS))


def corpus_of(tokens: Tokens, counts: csr_matrix, method: Method) -> Corpus:
    originals = _originals(tokens)
    posts = np.flatnonzero(originals == np.arange(len(originals)))
    distinct = counts[posts]
    least = 2 if method.filters and len(posts) >= _LEAST_FOR_PRUNING else 1
    words = np.flatnonzero(np.bincount(distinct.indices, minlength=counts.shape[1]) >= least)
    distinct = distinct[:, words]
    usable = np.diff(distinct.indptr) > 0
    posts = posts[usable]
    documents = np.full(len(originals), NO_DOCUMENT)
    documents[posts] = np.arange(len(posts))
    return Corpus(
        distinct if usable.all() else distinct[usable],
        np.array(tokens.vocabulary, dtype=object)[words],
        posts,
        np.bincount(originals, minlength=len(originals))[posts],
        documents[originals],
        originals,
    )


def _originals(tokens: Tokens) -> Ints:
    """A bag of words is known by the sum of a random number for each. Empty posts stay apart."""
    marks = np.random.PCG64(0).random_raw(len(tokens.vocabulary))
    totals = np.zeros(len(tokens.words) + 1, np.uint64)
    np.cumsum(marks[tokens.words], out=totals[1:])
    bags = np.diff(totals[tokens.offsets])
    _, firsts, places = np.unique(bags, return_index=True, return_inverse=True)
    return np.where(np.diff(tokens.offsets) > 0, firsts[places], np.arange(len(bags)))
