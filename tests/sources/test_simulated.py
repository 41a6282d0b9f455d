from collections import Counter
from itertools import islice

import pytest

from stream_clda import times
from stream_clda.sources import simulated
from stream_clda.sources.simulated import START, SimulatedSource, simulate
from stream_clda.sources.simulated_story import happenings, shares
from stream_clda.sources.simulated_subjects import FESTIVAL, MILL_BUILT, STEADY, VISITING
from stream_clda.text.tokens import tokenise


def posts_of(batches):
    return [post for batch in batches for post in batch.posts]


def named_shares(window):
    return Counter({subject.name: share for subject, share in shares(window).items()})


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only while the source sleeps."""
    now = [START + 100 * times.HOUR]
    monkeypatch.setattr(times, "now", lambda: sum(now))
    monkeypatch.setattr(simulated.time, "sleep", lambda s: now.append(round(s * times.SECOND)))
    return now


def test_posts_follow_their_subjects_shares_in_each_window():
    posts = simulate({STEADY[0]: [1, 0, 0.2], STEADY[1]: [0, 0, 0.8]}, posts_per_window=2000)
    tally = Counter(((post.time - START) // times.HOUR, post.fields["subject"]) for post in posts)
    assert tally.keys() == {(0, "buses"), (2, "buses"), (2, "football")}
    assert tally[0, "buses"] == 2000
    assert tally[2, "buses"] == pytest.approx(400, abs=60)


def test_subjects_share_no_word():
    subjects = [*STEADY, *VISITING, MILL_BUILT, FESTIVAL]
    texts = [" ".join(post.text for post in simulate({each: [1]}, 200)) for each in subjects]
    assert (tokenise(texts).counts() > 0).sum(axis=0).max() == 1


def test_the_seed_alone_decides_the_posts():
    first, again, other = (posts_of(SimulatedSource(seed, 3, 50).batches()) for seed in (1, 1, 2))
    assert first == again
    assert [post.text for post in first] != [post.text for post in other]
    assert len({post.id for post in first}) == 150


def test_a_finished_source_has_nothing_more():
    source = SimulatedSource(windows=2, posts_per_window=10)
    *_, last = source.batches()
    assert not source.live
    assert list(source.batches(last.position)) == []


def test_a_live_source_resumes_inside_a_window(clock):
    source = SimulatedSource(posts_per_window=40, seconds_per_window=1)
    before = list(islice(source.batches(), 6))
    after = list(islice(source.batches(before[-1].position), 6))
    assert posts_of(before + after) == posts_of(SimulatedSource(0, 3, 40).batches())


def test_a_live_source_is_paced_after_its_head_start(clock):
    batches = SimulatedSource(posts_per_window=40, seconds_per_window=2, head_start=3).batches()
    assert len(posts_of(islice(batches, 3))) == 120
    assert sum(clock[1:]) == 0
    assert len(posts_of(islice(batches, 16))) == 80
    assert sum(clock[1:]) == 4 * times.SECOND


def test_a_live_source_never_passes_the_clock(clock):
    for batch in islice(SimulatedSource(windows=None, posts_per_window=4).batches(), 120):
        assert batch.posts[-1].time <= times.now()
    assert times.now() > START + 104 * times.HOUR


def test_the_story_matches_the_shares():
    seen = set(named_shares(0))
    for window in range(1, 200):
        before, now, told = named_shares(window - 1), named_shares(window), happenings(window)
        for name in now.keys() - before.keys():
            parted = told.get("festival") == "splits" and name.startswith("festival ")
            assert parted or told[name] == ("returns" if name in seen else "appears")
        for name, what in told.items():
            assert what != "surges" or now[name] > 2.5 * before[name]
            assert what != "fades" or now[name] < 0.7 * before[name]
            assert what != "drifts" or now[name] > 0
        seen |= now.keys()


@pytest.mark.parametrize("first", [0, 720])
def test_everything_keeps_happening(first):
    kinds = {what for window in range(first, first + 36) for what in happenings(window).values()}
    assert kinds >= {"drifts", "splits", "surges", "fades", "returns"}


def test_the_drifting_subject_changes_its_words_by_degrees():
    mills = [next(each for each in shares(w) if each.name == "old mill") for w in range(25)]
    phrases = [{phrase for part in mill.parts for phrase in part} for mill in mills]
    assert max(len(phrases[w + 1] - phrases[w]) for w in range(24)) == 1
    assert not phrases[0] & phrases[24]
