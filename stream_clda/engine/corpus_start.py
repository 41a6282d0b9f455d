"""The paper's second start for k-means: a short LDA run on the whole corpus."""

import numpy as np
from scipy.sparse import csr_matrix, vstack

from stream_clda.engine.fit import tokens_of
from stream_clda.lda.fit import fit_lda
from stream_clda.store.archive import canonical
from stream_clda.store.state import Store
from stream_clda.topics.corpus import corpus_of
from stream_clda.topics.method import method_of
from stream_clda.topics.terms import heaviest_terms
from topics_schema.models import Terms

_SWEEPS = 50


def corpus_topics(store: Store) -> list[Terms]:
    """K topics of every stored post. All of the corpus's word counts are in memory meanwhile."""
    settings = store.settings
    method = method_of(settings)
    columns: dict[str, int] = {}
    parts = []
    for segment in store.segments.scan():
        tokens = tokens_of(canonical(store.archive.posts(segment.id)), settings)
        corpus = corpus_of(tokens, tokens.counts(), method)
        places = [columns.setdefault(word, len(columns)) for word in corpus.vocabulary]
        counts = corpus.counts
        parts.append((counts.data, np.array(places, np.int32)[counts.indices], counts.indptr))
    if not columns:
        return []
    whole = vstack([csr_matrix(part, shape=(len(part[2]) - 1, len(columns))) for part in parts])
    fit = fit_lda(
        csr_matrix(whole),
        settings.global_topics or 1,
        sweeps=_SWEEPS,
        alpha=method.alpha,
        beta=method.beta,
        seed=settings.seed,
    )
    words = np.array(list(columns), dtype=object)
    return heaviest_terms(words, fit.topic_word.astype(float), method.local_terms)
