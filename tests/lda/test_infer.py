import numpy as np
import pytest
from scipy import sparse

from stream_clda.errors import UserError
from stream_clda.lda import infer
from stream_clda.lda.infer import fold_in, perplexity
from tests.lda.corpus import planted

APART = np.array([[0.5, 0.5, 0, 0], [0, 0, 1, 0]])  # and no topic has the last word


def test_topics_that_share_no_word_get_their_tokens_plus_the_prior():
    counts = sparse.csr_matrix([[2, 1, 1, 0], [0, 0, 0, 0], [0, 0, 2, 9]])
    expected = [[3.25 / 5, 1.75 / 5], [0.25, 0.75], [0.25 / 3, 2.75 / 3]]
    np.testing.assert_allclose(fold_in(counts, APART, [0.25, 0.75]), expected, rtol=1e-6)


@pytest.mark.parametrize("n_topics", [1, 8, 21])
def test_mixtures_match_plain_expectation_maximisation(n_topics):
    counts, topics, _ = planted(40, 25, topics=n_topics)
    topics, weights = topics + 1e-6, np.ones((40, n_topics))
    for _ in range(30):
        weights = weights * (counts.toarray() / (weights @ topics) @ topics.T) + 0.1
    expected = weights / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(fold_in(counts, topics, 0.1), expected, atol=2e-3)


def test_batches_change_nothing(monkeypatch):
    counts, topics, _ = planted(60, 25)
    whole = fold_in(counts, topics, 0.1), perplexity(counts, topics, 0.1)
    monkeypatch.setattr(infer, "_WEIGHTS_PER_CALL", 300)
    assert (fold_in(counts, topics, 0.1) == whole[0]).all()
    assert perplexity(counts, topics, 0.1) == pytest.approx(whole[1])


def test_no_documents_have_no_mixtures():
    assert fold_in(sparse.csr_matrix((0, 4)), APART, 0.1).shape == (0, 2)


def test_uniform_topics_are_as_perplexing_as_the_vocabulary_is_large():
    assert perplexity(planted(30, 20)[0], np.full((3, 400), 1 / 400), 0.1) == pytest.approx(400)


def test_a_word_that_no_topic_has_is_not_left_out_of_perplexity():
    assert perplexity(sparse.csr_matrix([[50, 50, 0, 50]]), APART, 0.1) == np.inf


def test_scored_words_do_not_help_to_set_the_mixture():
    """A lone token is scored with the prior's mixture, which gives it one chance in two."""
    counts = sparse.csr_matrix(np.tile(np.eye(2), (50, 1)))
    assert perplexity(counts, np.eye(2), 0.1) == pytest.approx(2)


def test_perplexity_of_no_words_is_refused():
    with pytest.raises(UserError, match="too few words"):
        perplexity(sparse.csr_matrix((2, 4)), APART, 0.1)
