"""The global topics of texts that the model has not seen."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from stream_clda.lda.infer import fold_in
from stream_clda.text.tokens import tokenise
from stream_clda.topics.terms import is_phrase, stack
from topics_schema.models import Terms

_PRIOR = 0.1  # of a token, shared among the topics by their volume


def mixtures(
    texts: Sequence[str],
    langs: Sequence[str | None] | None,
    centroids: Mapping[int, Terms],
    volumes: Mapping[int, float],
    stop_words: Collection[str] = (),
) -> tuple[list[int], NDArray[np.float32]]:
    """The topics' ids, and (texts, topics) weights. A text with no known word gets zeros."""
    ids = list(centroids)
    weights = np.zeros((len(texts), len(ids)), np.float32)
    tokens = tokenise(texts, langs, stop_words)
    topics, vocabulary = stack(list(centroids.values()))
    columns = {term: column for column, term in enumerate(vocabulary) if not is_phrase(term)}
    known = [place for place, word in enumerate(tokens.vocabulary) if word in columns]
    if not known:
        return ids, weights
    totals = topics[:, list(columns.values())].sum(axis=1).A1
    topic_word = topics[:, [columns[tokens.vocabulary[place]] for place in known]].toarray()
    prior = np.array([volumes[topic] for topic in ids]) + 1e-9
    counts = tokens.counts()[:, known]
    usable = np.flatnonzero(counts.getnnz(axis=1))
    weights[usable] = fold_in(
        counts[usable],
        topic_word / np.maximum(totals, 1e-12)[:, None],
        _PRIOR * prior / prior.sum(),
    )
    return ids, weights
