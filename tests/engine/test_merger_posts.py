"""From posts to events, through real fits."""

import random

import pytest

from stream_clda.engine.fit import fit_segment
from stream_clda.sources import simulated, simulated_subjects
from tests.engine.merging import Stream, fitted, segment, texts, words
from topics_schema.settings import ModelSettings


@pytest.fixture
def stream(tmp_path):
    with Stream(tmp_path) as opened:
        yield opened


def town(window, subjects=("bus", "cake", "rain"), each=160):
    return [text for subject in subjects for text in texts(words(subject, 0, 20), each, window)]


def test_words_never_seen_before_lead_their_windows_topics(stream):
    stream.merge(fitted(0, town(0)).model)
    decision = stream.merge(fitted(1, town(1, ("vote", "snow"))).model)
    born = {event.words[0][:4] for event in decision.events if event.kind == "born"}
    assert born == {"vote", "snow"}
    assert len(stream.topics) == 5


@pytest.mark.parametrize("posts", [0, 1, 3])
def test_a_tiny_window_founds_nothing_and_does_not_become_now(stream, posts):
    stream.merge(fitted(0, town(0)).model)
    stream.merge(fitted(9, texts(words("odd", 0, 40), posts)).model)
    assert len(stream.topics) == 3
    assert stream.events(after=0) == []


def test_random_words_found_no_topic(stream):
    stream.merge(fitted(0, texts(words("aa", 0, 600) + words("bb", 0, 600), 600, length=8)).model)
    assert not stream.topics


def test_a_small_segment_of_one_subject_founds_one_topic(stream):
    stream.merge(fitted(0, texts(words("bus", 0, 10), 20)).model)
    assert [topic.activity.posts for topic in stream.topics.values()] == [20]


def test_a_post_repeated_5000_times_counts_in_volume_and_leaves_the_others_alone(stream):
    fit = fitted(0, town(0) + [" ".join(words("spam", 0, 8))] * 5000)
    stream.merge(fit.model)
    assert stream.topic("spam").activity.posts == 5000
    assert [stream.topic(name).activity.posts for name in ("bus", "cake", "rain")] == [160] * 3
    assert len(fit.model.topics[0].examples) == 1
    assert sum(topic.tokens for topic in fit.model.topics) <= 480 * 5 + 8.01


def test_a_bots_template_takes_one_topic(stream):
    template = " ".join(words("bot", 0, 7))
    bots = [f"{template} {name} {n}% https://t.co/{n}" for n, name in enumerate(words("z", 0, 600))]
    stream.merge(fitted(0, town(0) + bots * 3).model)
    assert len(stream.topics) == 4
    assert stream.topic("bot").activity.posts == 1800


@pytest.mark.parametrize("seed", range(4))
def test_a_subject_with_two_percent_of_the_posts_is_the_only_news(stream, seed):
    steady, visitor = simulated_subjects.STEADY, simulated_subjects.VISITING[seed]
    for window in range(5):
        shares = dict.fromkeys(steady, 0.98 / len(steady)) | {visitor: 0.02 * (window == 4)}
        posts = simulated.window_posts(shares, window, 1000, seed)
        decision = stream.merge(
            fit_segment(segment(window), 1, posts, ModelSettings(seed=seed)).model
        )
    assert stream.events(after=0) == [(4, "born")]
    own = {word for part in visitor.parts for phrase in part for word in phrase.split()}
    assert set("_".join(decision.events[0].words[:5]).split("_")) <= own


def test_a_fit_depends_on_the_seed_but_not_on_order_or_threads():
    posts = simulated.window_posts(dict.fromkeys(simulated_subjects.STEADY, 1), 0, 300)
    chance = random.Random(0)
    for post in posts:  # blur the subjects, so that the sampler has choices to make
        post.text += " " + " ".join(chance.sample(words("any", 0, 30), 4))
    first = fit_segment(segment(0), 1, posts, ModelSettings())
    assert fit_segment(segment(0), 1, posts[::-1], ModelSettings(), threads=3) == first
    assert fit_segment(segment(0), 1, posts, ModelSettings(seed=1)).model != first.model


def test_the_paper_preset_fits_every_post_and_word_and_calls_nothing_junk():
    lines = ["alpha beta gamma"] * 30 + texts(words("odd", 0, 200), 30)
    model = fitted(0, lines, preset="paper", local_topics=4, iterations=20).model
    assert len(model.topics) == 4
    assert not any(topic.junk for topic in model.topics)
    assert sum(topic.tokens for topic in model.topics) == pytest.approx(30 * 3 + 30 * 5)


def test_local_topics_that_get_no_word_are_left_out():
    lines = ["bus"] * 10 + ["cake"] * 10 + ["rain"] * 10 + ["snow"] * 10
    model = fitted(0, lines, preset="paper", local_topics=30, iterations=1).model
    assert 4 <= len(model.topics) < 30
    assert sum(topic.posts for topic in model.topics) == 40
