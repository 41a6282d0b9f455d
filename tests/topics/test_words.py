"""Shown words, labels, word counts, edits and mixtures."""

import numpy as np
import pytest

from stream_clda.errors import UserError
from stream_clda.topics.edits import Overlay, edited
from stream_clda.topics.labels import label_for, shown_words
from stream_clda.topics.mixer import Mixer
from stream_clda.topics.talk import Talk
from stream_clda.topics.terms import heaviest_columns
from topics_schema.commands import Hide, Merge, Rename, Undo
from topics_schema.decisions import Centroid
from topics_schema.posts import Post


@pytest.mark.parametrize(("relevance", "first"), [(1.0, "today"), (0.6, "census")])
def test_relevance_puts_a_topics_own_word_before_everyones(relevance, first):
    assert (
        shown_words({"today": 3, "census": 2}, {"today": 100, "census": 2}, relevance)[0] == first
    )


def test_a_phrase_stands_for_its_words_only_if_it_is_most_of_their_use():
    terms = {"court": 10, "supreme": 8, "supreme_court": 7, "day": 6, "care": 5, "day_care": 1}
    assert shown_words(terms, terms, 1.0) == ["supreme_court", "day", "care"]


def test_a_label_skips_a_words_other_forms_and_grows_until_it_is_distinct():
    words = ["vaccine", "vaccines", "trial", "doses", "pfizer"]
    assert label_for(words, set()) == "vaccine, trial, doses"
    assert label_for(words, {"vaccine, trial, doses"}) == "vaccine, trial, doses, pfizer"


@pytest.mark.parametrize(
    ("now", "before", "rose"), [(100, 100, 1), (70, 100, 0), (4, 2, 0), (3, 0, 1), (2, 0, 0)]
)
def test_a_word_rises_only_by_a_large_factor_and_beyond_chance(now, before, rose):
    later, earlier = Talk(1000, [{"word": now}]), Talk(2000, [{"word": before}])
    assert later.commoner(["word"], earlier) == rose


def test_edits_follow_merges_and_are_undone_by_topic():
    edits = []
    for command in (Hide(3), Merge(1, 2), Rename(1, "Both"), Undo(3)):
        edits = edited(edits, command, int)
    overlay = Overlay(edits)
    assert (overlay.labels, overlay.hidden, overlay.target(1)) == ({2: "Both"}, set(), 2)
    with pytest.raises(UserError, match="one topic already"):
        edited(edits, Merge(2, 1), int)


def test_a_mixture_follows_known_words_and_is_zero_without_any():
    centroids = [Centroid({"train": 3, "ticket": 1}), Centroid({"bread": 2, "oven": 2})]
    posts = [Post("", 0, text) for text in ("train ticket train bread", "unheard")]
    weights = Mixer(centroids, [4, 9], ()).weights(posts)
    assert weights.ravel() == pytest.approx([0.75, 0.25, 0, 0], abs=0.02)


@pytest.mark.parametrize("count", [1, 10, 500])
def test_tied_weights_go_to_the_first_columns_on_any_processor(count):
    weights = np.random.default_rng(0).integers(0, 40, (20, 300)).astype(np.float32)
    expected = np.sort(np.argsort(-weights, kind="stable")[:, :count])
    assert heaviest_columns(weights, count).tolist() == expected.tolist()
