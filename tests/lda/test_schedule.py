from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from stream_clda.lda.schedule import plan


@st.composite
def corpora(draw):
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    documents, words = draw(st.integers(1, 300)), draw(st.integers(1, 500))
    lengths = random.integers(0, draw(st.sampled_from([3, 20, 300])), documents)
    lengths[0] += 1
    chances = random.dirichlet(np.full(words, 0.3))
    return sparse.csr_matrix(random.multinomial(lengths, chances))


def tokens(schedule, first_step, end_step):
    span = slice(schedule.steps[first_step], schedule.steps[end_step])
    return schedule.docs[span] // schedule.width, schedule.words[span] // schedule.width


quickly = settings(max_examples=40, deadline=None, derandomize=True)


@quickly
@given(corpora(), st.sampled_from([3, 50, 200]))
def test_every_token_is_scheduled_once_in_the_block_that_owns_its_counts(counts, n_topics):
    schedule = plan(counts, n_topics)
    scheduled = np.zeros(counts.shape, int)
    for doc_part, word_part in np.ndindex(schedule.blocks.shape[:2]):
        docs, words = tokens(schedule, *schedule.blocks[doc_part, word_part, ::2])
        np.add.at(scheduled, (docs, words), 1)
        assert (np.searchsorted(schedule.doc_parts, docs, "right") - 1 == doc_part).all()
        assert (np.searchsorted(schedule.word_parts, words, "right") - 1 == word_part).all()
    assert (scheduled[schedule.doc_rows][:, schedule.word_rows] == counts.toarray()).all()


@quickly
@given(corpora())
def test_a_step_hides_little_of_any_document_or_word_from_a_draw(counts):
    schedule = plan(counts, 20)
    sizes = [Counter(rows.tolist()) for rows in tokens(schedule, 0, -1)]
    for step in range(len(schedule.steps) - 1):
        for rows, size in zip(tokens(schedule, step, step + 1), sizes, strict=True):
            assert all(n - 1 <= size[row] / 16 for row, n in Counter(rows.tolist()).items())


@quickly
@given(corpora())
def test_a_bundle_comes_from_one_document(counts):
    schedule = plan(counts, 20)
    for first, end, _ in schedule.blocks.reshape(-1, 3):
        docs = tokens(schedule, first, end)[0].reshape(-1, 4)
        assert (docs == docs[:, :1]).all()


def test_a_tiny_corpus_takes_one_token_a_step():
    assert (np.diff(plan(sparse.csr_matrix(np.ones((5, 51), int)), 4).steps) == 1).all()
