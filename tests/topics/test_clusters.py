"""Vectors, k-means, lasting ids and themes."""

from itertools import count

import numpy as np
import pytest

from stream_clda.topics import kmeans, themes
from stream_clda.topics.activity import Appearance
from stream_clda.topics.centroids import extended, joined
from stream_clda.topics.identity import inherit
from stream_clda.topics.method import Method
from stream_clda.topics.space import Space
from topics_schema.decisions import Centroid
from topics_schema.models import LocalTopic


def test_cosines_use_the_heaviest_words_and_no_phrase():
    rows = Space(3).rows([{"a": 4, "a_b": 3.5, "b": 3, "c": 1}, {"b": 2}, {"c": 1}])
    assert (rows @ rows.T).toarray()[0] == pytest.approx([1, 0.6, 0])


def test_usage_adds_up_a_word_over_all_topics():
    usage = Space(9).usage([{"a": 4, "b": 3}, {"b": 2, "c": 7}], 1)
    assert usage == [pytest.approx({"a": 4, "b": 5})]


def test_a_space_is_cluttered_only_by_terms_that_are_out_of_use():
    space, topics = Space(9), [{f"w{n}x{m}": 1.0 for m in range(300)} for n in range(100)]
    space.rows(topics)
    assert not space.cluttered
    for turn in "abc":
        space.forget_unused()
        space.rows([{turn + term: 1.0 for term in topic} for topic in topics])
    assert space.cluttered


def member(terms, spoken=(), tokens=10.0):
    local = LocalTopic(terms, [], 1.0, 5, 1.0, False, [], tokens)
    return Appearance(0, 5.0, tokens, local, dict.fromkeys(spoken, 2))


def test_a_centroid_fades_by_use_and_weighs_a_member_by_its_squared_cosine():
    old = Centroid({"gone": 80.0, "said_it": 40.0, "again": 10.0})
    new = member({"fresh": 0.8, "again": 0.6}, ["said"]), member({"gone2": 1.0})
    terms = extended(old, new, Space(9), Method()).terms
    assert list(terms) == ["gone", "said_it", "again", "gone2", "fresh"]
    assert list(terms.values()) == pytest.approx([48, 38, 9.5 + 0.3, 0.5, 0.4])
    twin = extended(Centroid({"a": 3.0, "b": 4.0}), [member({"b": 1.0})], Space(9), Method())
    assert twin.terms == pytest.approx({"b": 0.95 * 4 + 10 * 0.8**2, "a": 0.6 * 3})


def test_a_sum_keeps_its_heaviest_terms_and_the_earlier_of_equals():
    parts = [Centroid({"a": 3.0, "b": 1.0}), Centroid({"c": 5.0, "d": 3.0, "b": 1.0})]
    assert list(joined(parts, Space(9), Method(local_terms=1)).terms.items()) == [
        ("c", 5),
        ("a", 3),
    ]


@pytest.mark.parametrize("spread", [True, False])
def test_k_means_finds_the_clusters_and_their_error(spread):
    topics = [{name: 4, f"{name}{n}": 3} for name in "abc" for n in range(2)]
    points = kmeans.Points(Space(9).rows(topics), np.ones(6))
    found = kmeans.from_samples(points, 3, Method(spread=spread, restarts=10), seed=0)
    assert found.clusters[::2].tolist() == found.clusters[1::2].tolist()
    assert found.error == pytest.approx(6 * (1 - np.sqrt((1 + 0.64) / 2)))


def test_ids_go_where_most_weight_keeps_its_id():
    """Both clusters hold more of topic 7 than of any other, and the second also holds topic 8."""
    old, clusters = np.array([7, 7, 8]), np.array([0, 1, 1])
    assert inherit(old, clusters, np.array([5.0, 6, 4]), count(20)).ids.tolist() == [7, 8, 8]


def test_a_split_gets_a_fresh_id_and_a_merged_id_gets_a_successor():
    found = inherit(
        np.array([7, 7, 8, 9]), np.array([0, 1, 2, 2]), np.array([5.0, 1, 1, 3]), count(20)
    )
    assert found.ids.tolist() == [7, 20, 9, 9]
    assert (found.parents, found.successors) == ({20: 7}, {8: 9})


def families(number):
    return [{f"own{f}-{n}": 5, f"family{f}": 1} for f in range(number) for n in range(3)]


def test_twenty_themes_follow_shared_words_and_keep_their_numbers():
    first = themes.group(Space(9).rows(families(20)), [themes.NO_THEME] * 60, anew=True)
    assert first[::3] == first[1::3] == first[2::3]
    assert sorted(set(first)) == list(range(1, 21))
    for anew in (False, True):
        rows = Space(9).rows([{"new": 5, "family4": 1}, *families(20)])
        assert themes.group(rows, [themes.NO_THEME, *first], anew=anew) == [first[12], *first]


@pytest.mark.parametrize(("topics", "expected"), [(1, 1), (2, 1), (3, 2), (9, 5), (300, 20)])
@pytest.mark.parametrize("alike", [False, True])
def test_topics_that_are_equally_far_apart_still_fill_the_themes(topics, expected, alike):
    rows = Space(9).rows([{"same" if alike else f"own{n}": 1} for n in range(topics)])
    assert len(set(themes.group(rows, [themes.NO_THEME] * topics, anew=True))) == expected
