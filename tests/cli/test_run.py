"""Files, as `run` meets them."""

import gzip
from datetime import UTC, datetime

import pytest

from stream_clda.errors import UserError
from tests.support import (
    SUBJECTS,
    cli,
    cli_json,
    lines,
    model,
    posts_on,
    posts_over,
    process,
    status,
    table,
    topic_about,
    write_posts,
)


def test_a_gzipped_file_gives_its_subjects_as_topics(tmp_path):
    path = tmp_path / "posts.jsonl.gz"
    path.write_bytes(gzip.compress(lines(posts_over(3)).encode()))
    printed = cli("run", path, "--state", tmp_path / "state", "--window", "1d")
    for subject in ("garden", "railway", "bakery"):
        topic = topic_about(tmp_path / "state", subject)
        assert set(topic["words"][:8]) <= set(SUBJECTS[subject].split())
        assert topic["share"] == pytest.approx(1 / 3, abs=0.04)
        assert topic["words"][0] in printed


def test_bad_lines_are_rejected_with_their_place_and_the_rest_is_modelled(tmp_path):
    path, state = tmp_path / "posts.jsonl", tmp_path / "state"
    bad = [{"id": "a", "time": "2021-03-01"}, {"id": "b", "time": "soon", "text": "bread"}]
    path.write_text(lines(posts_on(0)) + "{broken\n" + lines(bad) + '{"id": "c", "ti')
    result = process("run", path, "--state", state)
    assert result.returncode == 0
    assert all(f"posts.jsonl, line {line}: " in result.stderr for line in range(121, 125))
    assert (status(state)["modelled"], status(state)["rejected"]) == (120, 4)


@pytest.mark.parametrize(
    ("posts", "cause"),
    [
        ([], "empty"),
        ([{"id": "1", "time": "whenever", "text": "bread"}], "time"),
        ([{"id": "1", "time": "2021-03-01", "text": "the of https://example.org"}], "stop words"),
    ],
)
def test_an_input_with_no_usable_post_fails_and_says_why(tmp_path, posts, cause):
    with pytest.raises(UserError, match=cause):
        model(tmp_path / "state", posts)


def test_a_mistake_exits_with_its_cause_and_makes_no_state(tmp_path):
    result = process("run", "missing.jsonl", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: There is no file")
    assert not list(tmp_path.iterdir())


def test_posts_without_a_word_count_as_empty(tmp_path):
    texts = ["", "https://example.org/page", "and then there were", "@someone 123"]
    empty = [{"id": f"e{n}", "time": "2021-03-01", "text": text} for n, text in enumerate(texts)]
    state = model(tmp_path / "state", posts_on(0) + empty)
    assert (status(state)["modelled"], status(state)["empty"]) == (120, 4)
    assert [row["topic"] for row in table(state, "posts") if row["id"][0] == "e"] == [""] * 4


def test_ids_come_back_intact_and_rounded_ones_lose_no_post(tmp_path):
    ids = ["1234567890123456789", "007", *["5.70306E+17"] * 118]
    posts = [post | {"id": id_} for post, id_ in zip(posts_on(0), ids, strict=True)]
    assert [row["id"] for row in table(model(tmp_path / "state", posts), "posts")] == ids


def test_a_late_post_is_counted_in_its_own_window_and_ids_last(tmp_path):
    state = model(tmp_path / "state", posts_over(3))
    before = topic_about(state, "garden")["id"]
    model(state, posts_on(0, ["garden"], each=5, seed=1))
    assert [row["posts"] for row in table(state, "segments")] == ["125", "120", "120"]
    assert topic_about(state, "garden")["id"] == before


def test_a_gap_of_centuries_and_tiny_windows_cost_nothing(tmp_path):
    old = posts_on(0, start=datetime(1790, 1, 8, tzinfo=UTC))
    stray = posts_on(400, ["storm"], each=1)
    state = model(tmp_path / "state", stray + posts_on(0) + old)
    starts = [row["start"][:10] for row in table(state, "segments")]
    assert starts == ["1790-01-08", "2021-03-01", "2022-04-05"]
    assert len(cli_json("topics", "--state", state)) == 3
    assert topic_about(state, "garden")["share"] > 0.3


def test_segments_by_a_field_need_no_time(tmp_path):
    posts = [{"text": post["text"], "shop": post["subject"]} for post in posts_on(0)]
    state = model(tmp_path / "state", posts, "--window", "none", "--segment-by", "shop")
    segments = [(row["group"], row["posts"]) for row in table(state, "segments")]
    assert segments == [("bakery", "40"), ("garden", "40"), ("railway", "40")]


@pytest.mark.parametrize("start", ["samples", "lda"])
def test_the_paper_preset_gives_exactly_k_topics(tmp_path, start):
    options = ("--preset", "paper", "--local-topics", 6, "--global-topics", 3)
    state = model(tmp_path / "state", posts_over(5), *options, "--kmeans-start", start)
    assert len(cli_json("topics", "--state", state)) == 3
    for subject in ("garden", "railway", "bakery"):
        assert topic_about(state, subject)["posts"] == pytest.approx(200, abs=10)
    assert all(row["topic"] for row in table(state, "local_topics"))


def test_a_conflicting_setting_is_refused_and_a_missing_one_is_remembered(tmp_path):
    state = model(tmp_path / "state", posts_on(0), "--seed", 5)
    with pytest.raises(UserError, match="replay"):
        model(state, posts_on(1), "--window", "1h")
    cli("run", f"{state}.jsonl", "--state", state)
    assert [row["posts"] for row in table(state, "segments")] == ["120", "120"]
    assert status(state)["settings"]["seed"] == 5


def test_an_option_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stream-clda.toml").write_text(
        'state = "here"\nwindow = "1w"\nseed = 1\nlocal-topics = 4\nstop_words = ["oven", "soil"]'
    )
    monkeypatch.setenv("STREAM_CLDA_SEED", "2")
    monkeypatch.setenv("STREAM_CLDA_WINDOW", "1y")
    cli("run", write_posts(tmp_path / "posts.jsonl", posts_on(0)), "--window", "1d")
    settings = status(tmp_path / "here")["settings"]
    assert (settings["window"], settings["seed"], settings["local_topics"]) == ("1d", 2, 4)
    assert "oven" not in topic_about("here", "bakery")["words"]


def test_a_misspelt_name_in_the_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stream-clda.toml").write_text('windw = "1d"')
    with pytest.raises(UserError, match="windw"):
        cli("status")


def test_a_dry_run_shows_the_input_and_saves_nothing(tmp_path):
    posts = [{"id": "x", "time": "2021-03-01", "text": "The \x1b[2JBREAD &amp; ovens"}]
    path = write_posts(tmp_path / "posts.jsonl", posts + posts_over(2))
    shown = cli("run", path, "--dry-run", "--window", "1d", "--state", tmp_path / "state")
    assert "241 posts" in shown
    assert ["2021-03-01T00:00:00Z", "121"] in [line.split() for line in shown.splitlines()]
    assert "ovens\n" in shown
    assert "\x1b" not in shown
    assert not (tmp_path / "state").exists()


def test_the_demo_never_mixes_with_real_posts(tmp_path):
    state = tmp_path / "state"
    assert "born" in cli("demo", "--no-serve", "--state", state) + cli("events", "--state", state)
    assert status(model(state, posts_on(0)))["received"] == 120
    cli("demo", "--no-serve", "--state", state)
    assert status(state)["received"] == 120


def test_only_a_first_run_says_that_it_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "code"))
    path = write_posts(tmp_path / "posts.jsonl", posts_over(2))
    for state, notices in (("first", 1), ("second", 0)):
        assert process("run", path, "--state", tmp_path / state).stderr.count("Compil") == notices
