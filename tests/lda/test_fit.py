import _thread
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from stream_clda.errors import UserError
from stream_clda.lda.fit import fit_lda
from tests.lda.corpus import match, planted


def bits(fit):
    return fit.topic_word.tobytes(), fit.doc_topic.tobytes(), fit.alpha.tobytes()


@pytest.mark.parametrize(("documents", "length"), [(3000, 12), (300, 200)])
def test_planted_topics_and_mixtures_are_recovered(documents, length):
    counts, topics, mixtures = planted(documents, length)
    fit = fit_lda(counts, 8)
    order, cosines = match(topics, fit.topic_word)
    assert cosines.min() > 0.97
    assert np.corrcoef(fit.doc_topic[:, order].ravel(), mixtures.ravel())[0, 1] > 0.85


def test_an_asymmetric_alpha_is_learned():
    alpha = np.array([0.8, 0.4, 0.2, 0.1])
    counts, topics, _ = planted(2000, 40, topics=4, alpha=alpha)
    fit = fit_lda(counts, 4)
    np.testing.assert_allclose(fit.alpha[match(topics, fit.topic_word)[0]], alpha, rtol=0.15)


def test_a_given_alpha_and_number_of_sweeps_are_kept():
    fit = fit_lda(planted(50, 10)[0], 3, alpha=0.3, sweeps=7)
    assert (fit.alpha.tolist(), fit.sweeps) == ([0.3] * 3, 7)


@pytest.mark.parametrize(("documents", "length"), [(2500, 10), (2100, 500)])
def test_the_result_is_the_same_on_any_number_of_threads(documents, length):
    counts = planted(documents, length)[0]
    assert len({bits(fit_lda(counts, 20, sweeps=25, threads=n)) for n in (1, 2, 3, 16)}) == 1


def test_fits_side_by_side_do_not_disturb_each_other():
    counts = planted(2500, 10)[0]

    def fit(seed):
        return bits(fit_lda(counts, 9, sweeps=30, seed=seed, threads=2))

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(fit, range(8)))
    assert together == list(map(fit, range(8)))
    assert len(set(together)) == 8


def test_how_the_counts_are_stored_does_not_matter():
    counts = planted(40, 30)[0]
    words = np.repeat(counts.indices, counts.data).reshape(40, 30)[:, ::-1].ravel()
    one_by_one = sparse.csr_matrix((np.ones(1200), words, np.arange(41) * 30), counts.shape)
    assert bits(fit_lda(one_by_one, 4)) == bits(fit_lda(counts, 4))
    assert one_by_one.nnz == 1200


@pytest.mark.parametrize(
    "counts",
    [
        np.zeros((0, 0)),
        np.zeros((3, 0)),
        np.zeros((3, 4)),
        np.ones((1, 1)),
        np.array([[0, 0, 0], [2, 0, 1], [0, 0, 0]]),
        np.full((1, 300), 100),
        np.ones((21_000, 1)),
        planted(300, 100)[0].toarray(),
    ],
    ids=lambda counts: str(counts.shape),
)
@pytest.mark.parametrize(("n_topics", "sweeps"), [(1, 1), (9, 2), (70, 20)])
def test_every_token_is_counted_once(counts, n_topics, sweeps):
    fit = fit_lda(sparse.csr_matrix(counts), n_topics, sweeps=sweeps, threads=2)
    assert fit.topic_word.shape == (n_topics, counts.shape[1])
    np.testing.assert_allclose(fit.topic_word.sum(axis=0), counts.sum(axis=0), rtol=1e-5)
    np.testing.assert_allclose(fit.doc_topic.sum(axis=1), counts.sum(axis=1), rtol=1e-5)
    assert (fit.topic_word >= 0).all() and (fit.alpha > 0).all()


@pytest.mark.parametrize("prior", [1e-9, 1e6])
def test_the_most_extreme_priors_still_spread_unrelated_tokens_evenly(prior):
    fit = fit_lda(sparse.identity(4000, format="csr"), 4, sweeps=20, alpha=prior, beta=prior)
    np.testing.assert_allclose(fit.doc_topic.sum(axis=0), 1000, rtol=0.1)


@pytest.mark.parametrize(
    ("counts", "settings", "reason"),
    [
        ([[1]], {"n_topics": 0}, "0 topics"),
        ([[1]], {"n_topics": 70_000}, "70,000 topics"),
        ([[1]], {"n_topics": 2, "sweeps": 0}, "0 sweeps"),
        ([[1]], {"n_topics": 2, "alpha": 0.0}, "prior of 0.0"),
        ([[1]], {"n_topics": 2, "beta": float("nan")}, "prior of nan"),
        ([[2**31]], {"n_topics": 2}, "not 2,147,483,648"),
        ([[2**24, 1]], {"n_topics": 2}, "over 16,777,216 tokens"),
        (np.ones((1, 100_000)), {"n_topics": 60_000}, "over 16 GB"),
    ],
)
def test_what_is_past_a_limit_is_refused(counts, settings, reason):
    with pytest.raises(UserError, match=reason):
        fit_lda(sparse.csr_matrix(counts), **settings)


def test_ctrl_c_ends_a_long_fit_and_its_threads():
    counts, threads = planted(2500, 100)[0], set(threading.enumerate())
    fit_lda(counts, 50, sweeps=1)
    ctrl_c = threading.Timer(0.5, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        fit_lda(counts, 50, sweeps=1_000_000, threads=2)
    ctrl_c.join()
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("sweeps", [2, 3, 40])
def test_a_start_decides_which_topic_is_which_and_leaves_no_trace_in_the_counts(sweeps):
    counts, topics, mixtures = planted(2500, 12, alpha=0.05)
    start = np.where(np.arange(2500) % 3, mixtures.argmax(axis=1), -1)
    fit = fit_lda(counts, 8, sweeps=sweeps, start=start, threads=2)
    assert match(topics, fit.topic_word)[0].tolist() == list(range(8))
    np.testing.assert_allclose(fit.doc_topic.sum(axis=1), 12, rtol=1e-5)


@pytest.mark.parametrize("start", [[0], [0, 3]])
def test_a_start_that_does_not_suit_the_counts_is_refused(start):
    with pytest.raises(ValueError, match="start needs"):
        fit_lda(sparse.identity(2, format="csr"), 3, start=np.array(start))
