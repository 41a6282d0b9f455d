"""The paper's pairing of two models' topics."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_clda.errors import UserError
from stream_clda.evaluation.matching import match
from tests.support import SUBJECTS, cli, cli_json, model, posts_over, topic_about

TOPICS = st.lists(st.sets(st.sampled_from("abcdefgh")), max_size=6)


def test_the_closest_pair_goes_first_even_if_another_pairing_sums_higher():
    first, second = [set("abcd"), set("abcxy")], [set("abcde"), set("dz")]
    assert match(first, second) == [(0, 0, pytest.approx(4 / 5), pytest.approx(8 / 9))]


@given(TOPICS, TOPICS)
def test_pairing_agrees_with_the_plain_procedure(first, second):
    free = [(a, b) for a, x in enumerate(first) for b, y in enumerate(second) if x & y]
    for a, b, jaccard, dice in match(first, second):
        indexes = {(i, j): len(first[i] & second[j]) / len(first[i] | second[j]) for i, j in free}
        assert jaccard == indexes[a, b] == max(indexes.values())
        shared = len(first[a] & second[b])
        assert dice == pytest.approx(2 * shared / (len(first[a]) + len(second[b])))
        free = [(i, j) for i, j in free if i != a and j != b]
    assert not free


@pytest.fixture
def states(tmp_path):
    options = "--local-topics", "2"
    first = model(tmp_path / "a", posts_over(2, subjects=("garden", "railway")), *options)
    return first, model(tmp_path / "b", posts_over(2, subjects=("storm", "garden")), *options)


def test_a_shared_subject_is_paired_and_the_others_are_listed(states):
    first, second = states
    found = cli_json("compare", second, "--state", first)
    [pair] = found["pairs"]
    assert pair["a"]["id"] == topic_about(first, "garden")["id"]
    assert pair["b"]["id"] == topic_about(second, "garden")["id"]
    assert set(pair["shared"]) == set(SUBJECTS["garden"].split())
    assert pair["jaccard"] == pair["dice"] == found["mean_jaccard"] == found["mean_dice"] == 1
    assert [topic["id"] for topic in found["only_a"]] == [topic_about(first, "railway")["id"]]
    assert [topic["id"] for topic in found["only_b"]] == [topic_about(second, "storm")["id"]]


def test_a_comparison_follows_the_users_edits(states):
    first, second = states
    cli("rename", topic_about(first, "garden")["id"], "Allotments [red]", "--state", first)
    cli("hide", topic_about(first, "railway")["id"], "--state", first)
    text = cli("compare", second, "--state", first)
    assert "Allotments [red]" in text
    assert "Pairs: 1. Unmatched: 0 and 1." in text


def test_a_folder_with_no_state_is_refused_and_left_alone(tmp_path):
    with pytest.raises(UserError, match=r"no state in .*typo to compare with"):
        cli("compare", tmp_path / "typo", "--state", tmp_path)
    assert not list(tmp_path.iterdir())
