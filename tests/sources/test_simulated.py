from collections import Counter
from itertools import islice, pairwise

import pytest

from stream_clda import times
from stream_clda.sources import simulated
from stream_clda.sources.simulated import START, SimulatedSource, window_posts
from stream_clda.sources.simulated_story import shares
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
    mix = {STEADY[0]: 0.2, STEADY[1]: 0.8}
    posts = window_posts({STEADY[0]: 1}, 0, 2000) + window_posts(mix, 2, 2000)
    tally = Counter(((post.time - START) // times.HOUR, post.fields["subject"]) for post in posts)
    assert tally.keys() == {(0, "buses"), (2, "buses"), (2, "football")}
    assert tally[0, "buses"] == 2000
    assert tally[2, "buses"] == pytest.approx(400, abs=60)


def test_subjects_share_no_word():
    subjects = [*STEADY, *VISITING, MILL_BUILT, FESTIVAL]
    texts = [" ".join(post.text for post in window_posts({one: 1}, 0, 200)) for one in subjects]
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
    source = SimulatedSource(posts_per_window=40, seconds_per_window=1, head_start=0)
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


@pytest.mark.parametrize("first", [0, 720])
def test_subjects_keep_surging_splitting_fading_and_returning(first):
    story = [named_shares(window) for window in range(first, first + 36)]
    steps = [(old, new, name) for old, new in pairwise(story) for name in old | new]
    assert any(new[name] > 2.5 * old[name] > 0 for old, new, name in steps)
    assert any(0 < new[name] < 0.6 * old[name] for old, new, name in steps)
    assert story[14]["festival"] and not story[15]["festival"]
    assert sum(name.startswith("festival ") for name in story[15]) == 2
    arrivals = Counter(name for old, new, name in steps if not old[name])
    assert max(arrivals.values()) == 2


def test_the_drifting_subject_changes_its_words_by_degrees():
    mills = [next(each for each in shares(w) if each.name == "old mill") for w in range(25)]
    phrases = [{phrase for part in mill.parts for phrase in part} for mill in mills]
    assert max(len(phrases[w + 1] - phrases[w]) for w in range(24)) == 1
    assert not phrases[0] & phrases[24]
