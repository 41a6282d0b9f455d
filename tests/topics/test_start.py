"""What the sampler is given: documents without repeats, in groups around anchor words."""

import numpy as np
import pytest

from stream_clda.text.tokens import tokenise
from stream_clda.topics.anchors import NO_GROUP, anchor_groups
from stream_clda.topics.corpus import NO_DOCUMENT, corpus_of
from stream_clda.topics.method import Method
from stream_clda.topics.plan import plan_topics
from tests.engine.merging import texts, words


def corpus(lines, **method):
    tokens = tokenise(lines)
    return corpus_of(tokens, tokens.counts(), Method(**method))


def test_copies_and_cut_reposts_are_one_document_and_other_posts_are_not():
    whole = words("news", 0, 12)
    half_shared = whole[:6] + words("other", 0, 6)
    found = corpus([" ".join(post) for post in (whole, whole[::-1], whole[:11], half_shared, [])])
    assert found.documents.tolist() == [0, 0, 0, 1, NO_DOCUMENT]
    assert found.copies.tolist() == [3, 1]
    assert found.originals.tolist() == [0, 0, 2, 3, 4]


def test_without_filters_every_post_is_a_document():
    assert corpus(["red apple"] * 3, filters=False).counts.toarray().tolist() == [[1, 1]] * 3


def test_a_small_subject_gets_a_group_of_its_own():
    sizes = {"bus": 500, "cake": 300, "rain": 20}
    lines = [text for name, size in sizes.items() for text in texts(words(name, 0, 25), size, 0, 7)]
    found = corpus(lines)
    groups, count = anchor_groups(found.counts, 3, 3)
    by_subject = np.split(groups[found.documents], [500, 800])
    assert count == 3
    assert sorted(tuple(set(part.tolist())) for part in by_subject) == [(0,), (1,), (2,)]


def test_random_words_give_hardly_any_group():
    groups, count = anchor_groups(corpus(texts(words("any", 0, 600), 300)).counts, 10, 20)
    assert count <= 3
    assert np.mean(groups == NO_GROUP) > 0.8


def test_long_documents_are_grouped_by_their_telling_words():
    filler = " ".join(words("the", 0, 50))
    subjects = [
        text for name in ("bus", "cake", "rain") for text in texts(words(name, 0, 90), 30, 0, 40)
    ]
    found = corpus([f"{filler} {text}" for text in subjects], filters=False)
    groups, _ = anchor_groups(found.counts, 3, 3)
    assert sorted(tuple(set(part.tolist())) for part in np.split(groups, 3)) == [(0,), (1,), (2,)]


@pytest.mark.parametrize(("asked", "least", "most"), [(None, 20, 26), (7, 7, 7)])
def test_many_clear_subjects_raise_l_unless_it_is_given(asked, least, most):
    found = corpus([text for name in words("s", 0, 20) for text in texts(words(name, 0, 14), 40)])
    assert found.suitable_topics <= 13
    assert least <= plan_topics(found, asked, Method()).topics <= most
