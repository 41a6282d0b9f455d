"""`evaluate` on whole states."""

import json

import pytest

from stream_clda.errors import UserError
from stream_clda.evaluation import sample
from stream_clda.store.state import Store
from tests.support import SUBJECTS, cli, cli_json, model, posts_on, posts_over

FIGURES = ("perplexity", "unigram_perplexity", "npmi", "diversity", "stability")


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    """Four subjects of ten words each, which share none."""
    posts = posts_over(3, subjects=SUBJECTS, each=100)
    return model(tmp_path_factory.mktemp("evaluated") / "state", posts, "--local-topics", "4")


def evaluated(state, *options):
    output = cli("evaluate", "--state", state, "--json", *options)
    return json.loads(output, parse_constant=pytest.fail)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_planted_subjects_get_the_scores_that_follow_from_how_they_were_made(state):
    found = evaluated(state)
    assert found["unigram_perplexity"] == pytest.approx(40, rel=0.1)
    assert 10 < found["perplexity"] < 16  # 10 if the seen half always told the subject
    # A word is in 1/8 of the posts, and a pair of one subject in 1/18.
    assert found["npmi"] == pytest.approx(0.4389, abs=0.02)
    assert (found["topics"], found["diversity"], found["stability"]) == (4, 1, 1)
    assert found["sample"]["posts"] == found["sample"]["total_posts"] == 1200
    assert f"{found['perplexity']:.1f}" in cli("evaluate", "--state", state)


def test_it_changes_nothing_and_threads_do_not_change_it(state):
    before = files(state)
    assert evaluated(state, "--threads", 1) == evaluated(state, "--threads", 3)
    assert files(state) == before


def test_it_works_while_a_writer_holds_the_state(tmp_path):
    state = model(tmp_path / "state", posts_on(0))
    alone = evaluated(state)
    with Store(state, writable=True):
        assert evaluated(state) == alone


def test_a_sweep_finds_the_planted_numbers_and_replay_takes_its_advice(state, tmp_path):
    sweep = evaluated(state, "--try-local", "2,4,auto", "--try-global", "2,4")["sweep"]
    local = {trial["local_topics"]: trial for trial in sweep["local_trials"]}
    assert list(local) == [None, 2, 4]
    assert local[2]["perplexity"] > 1.4 * local[4]["perplexity"]
    assert not local[2]["recommended"]
    assert [trial["found"] for trial in sweep["global_trials"] if trial["recommended"]] == [4]
    cli("replay", "--state", state, "--into", tmp_path / "new", *sweep["options"])
    assert len(cli_json("topics", "--state", tmp_path / "new")) == 4


def test_the_advice_suits_a_state_whose_start_needs_a_fixed_number(tmp_path):
    state = model(tmp_path / "state", posts_on(0), "--global-topics", "2", "--kmeans-start", "lda")
    options = evaluated(state, "--try-local", "3", "--try-global", "1")["sweep"]["options"]
    cli("replay", "--state", state, "--into", tmp_path / "new", *options)
    assert cli_json("status", "--state", tmp_path / "new")["settings"]["global_topics"] is None


def test_any_value_to_try_starts_a_sweep(state):
    assert (
        evaluated(state, "--try-local", "auto")["sweep"]["local_trials"][0]["local_topics"] is None
    )


def test_a_sweep_picks_its_own_values(state):
    text = cli("evaluate", "--state", state, "--sweep")
    assert text.count("recommended") == 2
    assert "replay --into NEW_DIR --local-topics" in text


@pytest.mark.parametrize("values", ["0", "ten", "1001", ",".join(["2"] * 21)])
def test_a_wrong_value_to_try_is_refused(state, values):
    with pytest.raises(UserError, match="--try-local"):
        cli("evaluate", "--state", state, "--try-local", values)


@pytest.mark.parametrize("copies", [1, 500])
def test_one_text_cannot_be_scored_and_a_note_says_so(tmp_path, copies):
    posts = [post | {"text": "fresh bread"} for post in posts_on(0, ["bakery"], copies)]
    found = evaluated(model(tmp_path / "state", posts), "--sweep")
    assert found["perplexity"] is found["npmi"] is found["sweep"] is None
    assert "Perplexity cannot be measured, nor a sweep run" in found["notes"][0]
    assert "NPMI" in found["notes"][1]


def test_a_state_with_no_fit_has_no_figure(tmp_path):
    Store(tmp_path, writable=True).close()
    found = evaluated(tmp_path, "--sweep")
    assert [found[name] for name in FIGURES] == [None] * 5
    assert "no window has been fitted" in cli("evaluate", "--state", tmp_path)


def test_text_dropped_by_retention_is_reported_and_the_rest_is_scored(tmp_path):
    found = evaluated(model(tmp_path / "state", posts_over(4), "--retention", "1d"))
    assert (found["sample"]["posts"], found["sample"]["total_posts"]) == (120, 480)
    assert "dropped the text of 3 of the 4 segments" in found["notes"][0]
    assert None not in [found[name] for name in FIGURES]


def test_a_large_state_gives_a_seeded_sample_within_the_limit(state):
    with Store(state) as store:
        first, again, other = (sample.draw_sample(store, seed, 1800) for seed in (1, 1, 2))
    assert first == again
    assert first.parts != other.parts
    assert [len(part.posts) for part in first.parts] == [100] * 3  # each weighs 5 tokens and 1
    assert first.cut
    assert not any(part.model for part in first.parts)


def test_many_segments_are_sampled_and_a_note_says_so(state, monkeypatch):
    monkeypatch.setattr(sample, "MOST_SEGMENTS", 2)
    found = evaluated(state)
    assert (found["sample"]["segments"], found["sample"]["posts"]) == (2, 800)
    assert "come from a sample" in found["notes"][0]
