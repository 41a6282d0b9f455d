"""Folds texts into any number of topics, by way of a few candidates for each text."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse import diags as diagonal

from stream_clda.lda.infer import fold_in
from stream_clda.text.tokens import tokenise
from stream_clda.topics.terms import heaviest_columns, is_phrase, stack
from topics_schema.decisions import Centroid
from topics_schema.posts import Post

_CANDIDATES = 16  # topics that one text is shared among
_LEAST_WEIGHT = 0.01
_PRIOR = 1e-6  # too small to give a topic any weight of its own


class Mixer:
    """A topic's claim to a word is the word's probability in it, times a root of its volume.

    Without the volume, the small topics of one window would take most texts from lasting ones.
    """

    def __init__(
        self,
        centroids: Sequence[Centroid],
        owners: Sequence[int | None],
        stop_words: Collection[str],
        volume_power: float = 0.5,
    ) -> None:
        """A centroid's weight goes to its owner, or to nobody."""
        self.topic_ids = sorted(set(filter(None, owners)))
        columns = {topic_id: column for column, topic_id in enumerate(self.topic_ids)}
        self._columns = np.array([columns[each] if each else len(columns) for each in owners])
        topics, vocabulary = stack([centroid.terms for centroid in centroids])
        words = [column for column, term in enumerate(vocabulary) if not is_phrase(term)]
        volumes = np.array([max(centroid.activity.volume, 1e-3) for centroid in centroids])
        claims = diagonal(volumes**volume_power) @ _shares(topics[:, words])
        self._claims = _shares(csr_matrix(claims.T)).astype(np.float32)  # (words, topics)
        self._claims.sort_indices()
        self._rows = {vocabulary[column]: row for row, column in enumerate(words)}
        self._stop_words = stop_words

    def weights(self, posts: Sequence[Post]) -> NDArray[np.float32]:
        """(posts, `topic_ids`). A row is zeros if no topic has any of its words."""
        weights = np.zeros((len(posts), len(self.topic_ids) + 1), np.float32)
        counts = self._counts(posts)
        usable = np.flatnonzero(counts.getnnz(axis=1))
        if len(usable):
            candidates = self._candidates(counts[usable])
            cells = usable[:, None], self._columns[candidates]
            np.add.at(weights, cells, self._fold(counts[usable], candidates))
        return weights[:, :-1]

    def _counts(self, posts: Sequence[Post]) -> csr_matrix:
        """(posts, the topics' words)."""
        texts, langs = [post.text for post in posts], [post.lang for post in posts]
        tokens = tokenise(texts, langs, self._stop_words)
        rows = np.array([self._rows.get(word, -1) for word in tokens.vocabulary], np.int32)
        known = tokens.counts()[:, rows >= 0]
        arrays = known.data.astype(np.float32), rows[rows >= 0][known.indices], known.indptr
        return csr_matrix(arrays, shape=(len(posts), len(self._rows)))

    def _candidates(self, counts: csr_matrix) -> NDArray[np.intp]:
        return heaviest_columns((counts @ self._claims).toarray(), _CANDIDATES)

    def _fold(self, counts: csr_matrix, candidates: NDArray[np.intp]) -> NDArray[np.float32]:
        """Each use of a word counts as a word of its own, with its text's candidates' claims."""
        topics = np.repeat(candidates, np.diff(counts.indptr), axis=0)
        claims = self._claims[counts.indices[:, None], topics].toarray()
        uses = csr_matrix((counts.data, np.arange(counts.nnz), counts.indptr))
        weights = fold_in(uses, claims.T, _PRIOR)
        weights[weights < _LEAST_WEIGHT] = 0
        weights /= weights.sum(axis=1, keepdims=True)
        return weights


def _shares(matrix: csr_matrix) -> csr_matrix:
    """Rows that add up to 1."""
    return csr_matrix(diagonal(1 / np.maximum(matrix.sum(axis=1).A1, 1e-300)) @ matrix)
