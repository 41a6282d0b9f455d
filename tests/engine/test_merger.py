"""Ids, life events and reclustering, on local topics written by hand."""

import pytest
from msgspec import msgpack, structs

from stream_clda.engine.settings import resolve
from stream_clda.errors import UserError
from tests.engine.merging import HOUR, Stream, about, local, words, written
from topics_schema.commands import Recluster, Rename, Undo


@pytest.fixture
def stream(tmp_path):
    with Stream(tmp_path) as opened:
        yield opened


def test_ids_and_history_last_through_a_new_subject_and_a_restart(stream):
    stream.merge(about(0, bus=300, cake=200, rain=100))
    stream.merge(about(1, vote=400, rain=100, cake=200, bus=300))
    stream.restart()
    stream.merge(about(2, cake=200, vote=400, bus=300, rain=100))
    found = [stream.topic(subject) for subject in ("bus", "cake", "rain", "vote")]
    assert [(t.id, t.activity.posts) for t in found] == [(1, 900), (2, 600), (3, 300), (4, 800)]
    assert stream.events(after=0) == [(1, "born")]


@pytest.mark.parametrize("back", [4, 24, 60])
def test_a_subject_returns_under_its_id_after_any_silence(stream, back):
    stream.merge(about(0, bus=300, rain=100))
    for window in range(1, back):
        stream.merge(about(window, bus=300))
    assert stream.topic("rain").state == "dormant"
    stream.restart()
    stream.merge(about(back, bus=300, rain=100))
    assert stream.topic("rain").activity.posts == 200
    assert stream.events(2) == [(0, "born"), (1, "fading"), (3, "dormant"), (back, "returned")]


def test_a_drifting_subject_keeps_its_id_and_its_words_follow(stream):
    for window in range(40):
        stream.merge(written(window, [local(words("mill", window, 10)), local(words("bus"))]))
    assert stream.topic("mill").id == 1
    assert len(set(list(stream.topic("mill").words)[:10]) & set(words("mill", 39, 10))) >= 6
    assert stream.events(after=0) == []


def test_a_refit_keeps_ids_replaces_counts_and_repeats_no_event(stream):
    for window in range(3):
        stream.merge(about(window, bus=900, rain=100))
    for posts in (500, 600):
        stream.merge(about(3, rain=posts, bus=1000 - posts))
    assert (stream.topic("rain").id, stream.topic("rain").activity.posts) == (2, 900)
    assert stream.events(2) == [(0, "born"), (3, "surging")]


def test_a_surge_gives_its_evidence_and_a_busier_window_is_none(stream):
    for window, scale in enumerate([1, 1, 1, 5]):
        stream.merge(about(window, bus=900 * scale, rain=100 * scale))
    assert stream.events(after=0) == []
    [event] = stream.merge(about(4, bus=700, rain=300)).events
    assert (event.kind, event.topic, event.time) == ("surging", 2, 4 * HOUR)
    wanted = {"posts": 300, "share": 0.3, "usual_share": 0.1, "ratio": 3, "words_up": 10}
    assert wanted.items() <= event.evidence.items()


def test_a_subject_that_the_fit_misses_or_finds_while_its_words_stay_is_no_news(stream):
    both = about(0, bus=300, rain=100).uses
    for window, seen in enumerate([0, 1, 0, 0, 0, 0, 1]):
        model = about(window, bus=300, rain=100) if seen else about(window, bus=400)
        stream.merge(structs.replace(model, uses=both))
    assert stream.topic("rain").state == "active"
    assert stream.events(after=0) == []


def test_a_subject_that_comes_and_goes_stops_being_announced(stream):
    for window in range(16):
        stream.merge(about(window, bus=300) if window % 2 else about(window, bus=300, rain=100))
    assert stream.events(2, after=4) == []


def blend(window):
    mixed = {
        word: weight / 2 for s in ("song", "food") for word, weight in local(words(s))[0].items()
    }
    return written(window, [(mixed, 200, False), local(words("bus"))])


def test_a_subject_that_branches_is_split(stream):
    for window in range(12):
        stream.merge(blend(window) if window < 5 else about(window, song=100, food=100, bus=100))
    song, food = stream.topic("song"), stream.topic("food")
    assert {(song.id, song.parent), (food.id, food.parent)} == {(1, None), (3, 1)}
    assert stream.events(after=0) == [(7, "split")]


@pytest.mark.parametrize("renamed", [False, True])
def test_subjects_that_blend_are_merged_unless_a_user_edited_one(stream, renamed):
    stream.merge(about(0, song=100, food=100, bus=100))
    if renamed:
        stream.execute(Rename(2, "Stalls"))
    for window in range(1, 4):
        stream.merge(blend(window))
    assert stream.store.log.topics[2].successor == (None if renamed else 1)
    assert stream.topics[1].activity.posts == (700 if renamed else 800)


def test_an_edit_follows_a_merged_id_and_an_unknown_id_is_refused(stream):
    for window in range(4):
        stream.merge(blend(window) if window else about(0, song=100, food=100, bus=100))
    assert stream.execute(Rename(2, " The  fair ")).edits == [Rename(1, "The fair")]
    assert stream.execute(Undo()).edits == []
    with pytest.raises(UserError, match="no topic 9"):
        stream.execute(Rename(9, "Nothing"))


def test_junk_joins_a_topic_but_founds_none(stream):
    parts = [local(words("noise"), junk=True), local(words("bus"), junk=True), local(words("bus"))]
    [membership] = stream.merge(written(0, parts)).memberships
    assert [member.topic for member in membership.members] == [None, 1, 1]


def test_a_topic_that_loses_its_posts_is_withdrawn_and_its_id_is_not_reused(stream):
    stream.merge(about(0, bus=300, rain=100))
    stream.merge(about(0, bus=300))
    stream.merge(about(1, bus=300, rain=100))
    assert stream.store.log.topics[2].state == "withdrawn"
    assert stream.topic("rain").id == 3


def test_a_late_window_from_before_the_horizon_joins_its_topics_and_does_not_become_now(stream):
    for window in range(1, 41):
        stream.merge(about(window, bus=300, rain=100) if window == 1 else about(window, bus=300))
    stream.merge(about(0, bus=50, rain=70))
    rain = stream.topic("rain")
    assert (rain.id, rain.state, rain.activity.posts) == (2, "dormant", 170)
    assert (rain.activity.first_seen, stream.store.log.state.time) == (0, 41 * HOUR)


def changing(window):
    return written(window, [local(words(f"s{(window + n) // 3}x")) for n in range(0, 12, 3)])


def test_decisions_stay_the_same_size_while_the_vocabulary_changes(stream):
    sizes = [len(msgpack.encode(stream.merge(changing(window)))) for window in range(180)]
    assert len(stream.topics) == 63
    assert len(stream.store.log.state.live) <= 13
    assert sum(sizes[144:]) < 1.1 * sum(sizes[48:84])


def test_restarts_change_no_decision(tmp_path):
    with Stream(tmp_path / "a") as steady, Stream(tmp_path / "b") as restarted:
        for window in range(32):
            assert steady.merge(changing(window)) == restarted.merge(changing(window))
            if window % 3 == 0:
                restarted.restart()


def test_the_paper_preset_gives_the_plain_mean_of_each_of_k_clusters(tmp_path):
    with Stream(tmp_path, resolve({"preset": "paper", "global_topics": 2})) as stream:
        stream.merge(written(0, [({"aa": 0.8, "bb": 0.2}, 900, False), ({"xx": 1.0}, 5, False)]))
        stream.merge(written(1, [({"aa": 0.4, "cc": 0.6}, 10, False), ({"xx": 1.0}, 5, False)]))
        stream.append(stream.merger.finish())
        assert [list(topic.words.items()) for topic in stream.topics.values()] == [
            [("aa", 0.6), ("cc", 0.3), ("bb", 0.1)],
            [("xx", 1.0)],
        ]


def test_a_fixed_count_makes_room_for_a_new_subject(tmp_path):
    with Stream(tmp_path, resolve({"global_topics": 2})) as stream:
        stream.merge(written(0, [local(words("bus")), local(words("bus", 1))]))
        assert len(stream.topics) == 2
        stream.merge(about(1, bus=100, rain=100))
        stream.execute(Recluster(everything=True))
        assert [stream.topic(name).activity.posts for name in ("bus", "rain")] == [300, 100]


def test_a_subject_that_is_new_in_several_groups_of_a_window_is_one_topic(stream):
    stream.merge(*(written(0, [local(words("bus")), local(words(name))], name) for name in "abc"))
    assert sorted(topic.activity.posts for topic in stream.topics.values()) == [100, 100, 100, 300]


@pytest.mark.parametrize("news", [False, True])
def test_a_small_topic_joins_a_distant_one_unless_its_words_are_new(stream, news):
    """It shares one word, and their cosine is 0.22."""
    small = written(1, [local(["rainqaa", "rainqab", "busqaa", *words("rain", 2, 9)], 8)])
    first = about(0, bus=400)
    usual = small.topics[0].words
    small = structs.replace(small, uses=dict.fromkeys(usual, 4))
    stream.merge(first if news else structs.replace(first, uses=dict.fromkeys(usual, 200)))
    stream.merge(small)
    assert len(stream.topics) == (2 if news else 1)
