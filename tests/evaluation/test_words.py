"""NPMI, diversity and stability, against values worked out by hand."""

from math import log
from types import SimpleNamespace

import pytest

from stream_clda.evaluation.words import Usage, diversity, stability
from stream_clda.text.tokens import tokenise

FRUIT = ["apple", "pear", "plum", "fig", "lime"]
TOOLS = ["hammer", "chisel", "wrench", "pliers", "drill"]


def usage(*segments):
    return Usage([tokenise([" ".join(post) for post in posts]) for posts in segments])


def topic(words, posts=1):
    return SimpleNamespace(words=list(words), posts=posts)


def test_npmi_is_one_for_words_that_never_part_and_minus_one_for_those_that_never_meet():
    counted = usage([FRUIT] * 3, [TOOLS] * 5)
    assert counted.mean_npmi([FRUIT, TOOLS]) == pytest.approx(1)
    assert counted.mean_npmi([FRUIT[:3] + TOOLS[:2]]) == pytest.approx((4 - 6) / 10)
    assert usage([FRUIT] * 3).mean_npmi([FRUIT]) == 1


def test_npmi_counts_posts_over_all_segments_and_not_repeats_of_a_word():
    counted = usage([FRUIT + FRUIT] * 2 + [["apple"]] * 3, [FRUIT, *[TOOLS] * 4])
    with_apple = log(0.3 / (0.6 * 0.3)) / -log(0.3)
    assert counted.mean_npmi([FRUIT]) == pytest.approx((4 * with_apple + 6) / 10)


def test_two_words_of_one_phrase_are_no_pair():
    counted = usage([FRUIT] * 3 + [TOOLS] * 3)
    terms = ["apple_pear_plum", "hammer", "chisel"]
    assert counted.mean_npmi([terms]) == pytest.approx((1 - 6) / 7)
    assert counted.mean_npmi([["_".join(FRUIT)]]) is None


def test_a_topic_of_rare_words_scores_minus_one_unless_all_are_so():
    counted = usage([FRUIT] * 3 + [TOOLS] * 2)
    assert counted.mean_npmi([FRUIT, TOOLS]) == pytest.approx(0)
    assert counted.mean_npmi([TOOLS]) is None
    assert usage().mean_npmi([FRUIT]) is None


def test_diversity_looks_at_ten_words_of_each_topic():
    assert diversity([topic("abcdefghijXY"), topic("abcklmnopqXY")]) == 17 / 20
    assert diversity([]) is None


def test_stability_weighs_best_matches_by_posts_in_both_directions():
    first = [topic("abcdefghij", 30), topic("klmnopqrst", 10)]
    second = [topic("abcdefghkl", 5)]
    forth, back = (30 * 0.8 + 10 * 0.2) / 40, 0.8
    assert stability(first, second) == pytest.approx((forth + back) / 2)
    assert stability(first, []) == 0
    assert stability([], []) is None
