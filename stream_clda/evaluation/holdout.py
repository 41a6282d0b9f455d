"""Splits a segment into posts to fit and posts to score."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from stream_clda.engine.fit import tokens_of
from stream_clda.text.tokens import Tokens
from stream_clda.topics.corpus import NO_DOCUMENT, Corpus, corpus_of
from stream_clda.topics.method import Method, method_of
from stream_clda.topics.terms import Ints
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

LEAST_POSTS = 10  # that differ
_HELD_OUT = 5  # one in this many


@dataclass(frozen=True)
class Holdout:
    """A rare word is one of the segment's that the training corpus lacks or leaves out."""

    training: Corpus
    counts: csr_matrix  # (held-out posts, the training corpus's words)
    rare_tokens: int  # in the held-out posts
    rare_words: int
    rare_share: float  # the chance of meeting one of them, judged from the training posts


def hold_out(
    posts: list[Post], tokens: Tokens, settings: ModelSettings, seed: int
) -> Holdout | None:
    """None if too few posts differ."""
    random, counts, method = np.random.default_rng(seed), tokens.counts(), method_of(settings)
    families = _families(corpus_of(tokens, counts, Method()))
    firsts = np.unique(families[counts.getnnz(axis=1) > 0])
    if len(firsts) < LEAST_POSTS:
        return None
    held = np.sort(random.permutation(firsts)[::_HELD_OUT])
    kept = tokens_of([posts[post] for post in np.flatnonzero(~np.isin(families, held))], settings)
    training = corpus_of(kept, kept.counts(), method)
    if not training.counts.nnz:
        return None
    columns = _columns(training, tokens.vocabulary)
    known = _in_columns(counts[held], columns)
    rare_words = len(tokens.vocabulary) - int(np.count_nonzero(columns >= 0))
    rare_share = _rare_share(kept, training) if rare_words else 0.0
    return Holdout(training, known, int(counts[held].sum() - known.sum()), rare_words, rare_share)


def _families(corpus: Corpus) -> Ints:
    """For each post, the first that the default fit could not tell from it.

    That joins repeats, and posts that differ only in words too rare to be fitted.
    """
    counts = corpus.counts.sorted_indices()
    first: dict[tuple[bytes, bytes], int] = {}
    of_document = [
        first.setdefault((counts.indices[a:b].tobytes(), counts.data[a:b].tobytes()), post)
        for a, b, post in zip(counts.indptr, counts.indptr[1:], corpus.first_posts, strict=False)
    ]
    fitted = np.array([*of_document, NO_DOCUMENT])[corpus.documents]
    return np.where(corpus.documents == NO_DOCUMENT, corpus.originals, fitted)


def _columns(training: Corpus, vocabulary: list[str]) -> Ints:
    """Each training word's place in the whole segment's vocabulary, or -1."""
    place = {word: column for column, word in enumerate(vocabulary)}
    return np.array([place.get(word, -1) for word in training.vocabulary])


def _in_columns(counts: csr_matrix, columns: Ints) -> csr_matrix:
    """Column -1 finds an appended one of zeros."""
    shape = counts.shape[0], counts.shape[1] + 1
    widened = csr_matrix((counts.data, counts.indices, counts.indptr), shape)
    return csr_matrix(widened[:, columns])


def _rare_share(kept: Tokens, training: Corpus) -> float:
    """As Good and Turing would: the share of tokens whose word no other post uses."""
    distinct = kept.counts()[np.unique(training.originals)]
    alone = distinct.getnnz(axis=0) == 1
    return float((distinct[:, alone].sum() + 1) / (distinct.sum() + 2))
