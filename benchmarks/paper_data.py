"""A corpus cut into segments and split once, so that every contender gets the same words."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.corpora import read_posts, referee

_LEAST_DOCUMENTS = 10  # that use a word


@dataclass(frozen=True)
class Split:
    name: str
    training: list[sparse.csr_matrix]  # (documents, words) for each segment
    held_out: list[sparse.csr_matrix]
    vocabulary: list[str]

    @property
    def tokens(self) -> int:
        return sum(int(counts.sum()) for counts in self.training)


def nips(shared: Path, every: int = 1) -> Split:
    """A segment for each year."""
    return _split(shared, "NIPS", read_posts(shared, "nips_1987_1999")[::every], len("1987"))


def congress(shared: Path, every: int = 1) -> Split:
    """A segment for each month."""
    return _split(shared, "Congress", read_posts(shared, "congress_2020")[::every], len("2020-01"))


def _split(shared: Path, name: str, posts: list[dict], period: int) -> Split:
    """Repeats are dropped, then every fifth document is held out."""
    texts = (post["text"] for post in posts)
    counts, words = referee(shared).bag_of_words(texts, ENGLISH_STOP_WORDS, _LEAST_DOCUMENTS)
    rows = _distinct_rows(counts)
    held = np.arange(len(rows)) % 5 == 0
    known = np.flatnonzero(counts[rows[~held]].getnnz(axis=0))
    periods = np.array([posts[row]["time"][:period] for row in rows])
    training, held_out = (
        [counts[rows[side & (periods == each)]][:, known] for each in np.unique(periods)]
        for side in (~held, held)
    )
    return Split(name, training, held_out, [words[place] for place in known])


def _distinct_rows(counts: sparse.csr_matrix) -> np.ndarray:
    first = {}
    for row, (low, high) in enumerate(zip(counts.indptr, counts.indptr[1:], strict=False)):
        if high > low:
            bag = counts.indices[low:high].tobytes(), counts.data[low:high].tobytes()
            first.setdefault(bag, row)
    return np.array(list(first.values()))


def perplexity(shared: Path, split: Split, topics: list[np.ndarray]) -> float:
    """The referee's score of each segment by its own topics, pooled by their tokens."""
    scores = [
        referee(shared).perplexity(np.asarray(weights, np.float64), counts)
        for weights, counts in zip(topics, split.held_out, strict=True)
    ]
    return float(np.exp(np.average(np.log(scores), weights=[c.sum() for c in split.held_out])))


def cut_down(split: Split, segments: int, words: int) -> Split:
    """The last few segments, over only their commonest words."""
    training, held_out = split.training[-segments:], split.held_out[-segments:]
    kept = np.sort(np.argsort(-sparse.vstack(training).sum(axis=0).A1, kind="stable")[:words])
    return Split(
        split.name,
        [counts[:, kept] for counts in training],
        [counts[:, kept] for counts in held_out],
        [split.vocabulary[place] for place in kept],
    )
