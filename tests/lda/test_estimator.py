import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from stream_clda.errors import UserError
from stream_clda.lda.estimator import LDA
from tests.lda.corpus import planted

COUNTS = planted(200, 30, topics=4)[0]
TEXTS = ["rain wind storm cloud", "goal match team league"] * 20


def test_it_is_a_step_of_a_pipeline():
    pipeline = make_pipeline(CountVectorizer(), LDA(2), LogisticRegression())
    pipeline.fit(TEXTS, ["weather", "sport"] * 20)
    assert pipeline.predict(["team goal", "storm"]).tolist() == ["sport", "weather"]


def test_it_ends_a_pipeline():
    pipeline = make_pipeline(CountVectorizer(), LDA(2)).fit(TEXTS)
    assert sorted(pipeline.transform(TEXTS[:2]).argmax(axis=1)) == [0, 1]
    assert pipeline.get_feature_names_out().tolist() == ["lda0", "lda1"]


def test_a_grid_search_finds_the_planted_number_of_topics():
    search = GridSearchCV(LDA(), {"n_components": [1, 2, 4]}, cv=2).fit(COUNTS)
    assert search.best_params_ == {"n_components": 4}


def test_clones_and_pickles_behave_like_the_original():
    lda = LDA(4, max_iter=20, doc_topic_prior=0.2, random_state=5, n_jobs=-1).fit(COUNTS)
    assert not hasattr(clone(lda), "components_")
    assert (clone(lda).fit_transform(COUNTS) == lda.transform(COUNTS)).all()
    assert (pickle.loads(pickle.dumps(lda)).transform(COUNTS) == lda.transform(COUNTS)).all()


def test_components_are_counts_plus_the_prior():
    lda = LDA(1, topic_word_prior=0.5).fit([[1, 0, 2], [3, 0, 0]])
    assert lda.components_.tolist() == [[4.5, 0.5, 2.5]]


@pytest.mark.parametrize(
    "counts",
    [COUNTS.toarray(), sparse.coo_array(COUNTS, dtype=float), pd.DataFrame(COUNTS.toarray())],
)
def test_any_kind_of_matrix_gives_the_same_topics(counts):
    expected = LDA(4, max_iter=5).fit(COUNTS).components_
    assert (LDA(4, max_iter=5).fit(counts).components_ == expected).all()


@pytest.mark.parametrize("seed", [None, np.random.RandomState(0), np.random.default_rng(0)])
def test_a_generator_or_no_seed_gives_a_new_fit_each_time(seed):
    lda = LDA(4, max_iter=2, random_state=seed)
    assert (lda.fit(COUNTS).components_ != lda.fit(COUNTS).components_).any()


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda: LDA().fit(TEXTS), "not a matrix of numbers"),
        (lambda: LDA().fit([1, 2]), "1 dimensions"),
        (lambda: LDA().fit([[1, -1]]), "holds -1"),
        (lambda: LDA().fit([[0.25]]), "holds 0.25"),
        (lambda: LDA().fit([[np.nan]]), "holds nan"),
        (lambda: LDA().fit([[np.inf]]), "holds inf"),
        (lambda: LDA().fit([[0, 0]]), "no word"),
        (lambda: LDA(2.5).fit(COUNTS), "n_components is 2.5"),
        (lambda: LDA(0).fit(COUNTS), "0 topics"),
        (lambda: LDA(doc_topic_prior="auto").fit(COUNTS), "doc_topic_prior is 'auto'"),
        (lambda: LDA(random_state=-1).fit(COUNTS), "random_state is -1"),
        (lambda: LDA(n_jobs=0).fit(COUNTS), "n_jobs is 0"),
        (lambda: LDA().set_params(topics=3), "no parameter topics"),
        (lambda: LDA().transform(COUNTS), "not fitted"),
        (lambda: LDA().fit([[1, 2]]).transform([[1]]), "1 words, but the model has 2"),
    ],
)
def test_a_mistake_is_explained(use, reason):
    with pytest.raises(ValueError, match=reason) as raised:
        use()
    assert isinstance(raised.value, UserError)
