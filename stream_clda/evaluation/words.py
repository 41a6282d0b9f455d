"""Figures that come from the words under which topics are shown."""

from collections.abc import Sequence
from itertools import chain
from statistics import fmean

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, vstack

from stream_clda.evaluation.matching import overlaps
from stream_clda.query.records import TopicRow
from stream_clda.text.tokens import Tokens

TOP_WORDS = 10
LEAST_POSTS = 3  # that use a word, for NPMI to count it
LEAST_WORDS = 5  # that count, in a topic


class Usage:
    """Which posts use which words, over several segments."""

    def __init__(self, segments: Sequence[Tokens]) -> None:
        words = dict.fromkeys(chain.from_iterable(tokens.vocabulary for tokens in segments))
        columns = {word: column for column, word in enumerate(words)}
        parts = [_present(tokens, columns) for tokens in segments]
        self._present = csc_matrix(vstack(parts)) if parts else csc_matrix((0, 0))
        common = np.diff(self._present.indptr) >= LEAST_POSTS
        self._columns = {word: column for word, column in columns.items() if common[column]}

    def mean_npmi(self, topics: Sequence[Sequence[str]]) -> float | None:
        """A topic with too few words that count scores -1. None if they all have too few."""
        scores = [self._npmi(terms) for terms in topics]
        if all(score is None for score in scores):
            return None
        return fmean(-1.0 if score is None else score for score in scores)

    def _npmi(self, terms: Sequence[str]) -> float | None:
        """The mean over pairs of the first ten words. Two words of one phrase are no pair."""
        term_of: dict[int, int] = {}
        for place, term in enumerate(terms):
            for word in term.split("_"):
                if word in self._columns and len(term_of) < TOP_WORDS:
                    term_of.setdefault(self._columns[word], place)
        places = np.array(list(term_of.values()))
        first, second = np.nonzero(places[:, None] < places)
        if len(term_of) < LEAST_WORDS or not len(first):
            return None
        present = self._present[:, list(term_of)]
        joint = (present.T @ present).toarray() / present.shape[0]
        both, apart = joint[first, second], joint[first, first] * joint[second, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(apart) / np.log(both) - 1
        return float(np.where(both == 0, -1, np.where(both == 1, 1, scores)).mean())


def _present(tokens: Tokens, columns: dict[str, int]) -> csr_matrix:
    counts = tokens.counts()
    places = np.array([columns[word] for word in tokens.vocabulary], np.int32)
    arrays = np.ones(counts.nnz, np.int32), places[counts.indices], counts.indptr
    return csr_matrix(arrays, shape=(counts.shape[0], len(columns)))


def diversity(topics: Sequence[TopicRow]) -> float | None:
    """The share of the topics' top words that differ."""
    words = [word for topic in topics for word in topic.words[:TOP_WORDS]]
    return len(set(words)) / len(words) if words else None


def stability(first: Sequence[TopicRow], second: Sequence[TopicRow]) -> float | None:
    """The share of a topic's top words in its best match, weighted by posts, both ways."""
    if not any(topic.posts for topic in (*first, *second)):
        return None
    return fmean([_found_again(first, second), _found_again(second, first)])


def _found_again(topics: Sequence[TopicRow], others: Sequence[TopicRow]) -> float:
    tops, other_tops = ([set(row.words[:TOP_WORDS]) for row in rows] for rows in (topics, others))
    found = sum(
        topic.posts * max(shared.values()) / len(words)
        for topic, words, shared in zip(topics, tops, overlaps(tops, other_tops), strict=True)
        if shared
    )
    return found / max(1, sum(topic.posts for topic in topics))
