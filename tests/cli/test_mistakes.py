"""Commands as people mistype them, and what a second try then gives."""

import os
import subprocess
from pathlib import Path

import pytest

from stream_clda.errors import UserError
from stream_clda.store.state import Store
from stream_clda.webhook import cursor_file, last_delivered, save_delivered
from tests.support import (
    COMMAND,
    cli,
    cli_json,
    model,
    posts_on,
    process,
    running,
    status,
    table,
    topic_about,
    write_posts,
)

PADDING = " " * 600  # so that a few thousand rows fill more than one batch


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("header", "usual", "last", "fix", "day"),
    [
        ("date", ["25/04/2020", "03/04/2020"], "04/25/2020", "--date-order month-first", "03-04"),
        (
            "created,date",
            ["2020-04-01,2020-04-02"] * 2,
            "2020-04-01,2020-04-25",
            "--time-field date",
            "04-02",
        ),
    ],
)
def test_a_doubt_in_the_last_row_stores_nothing(tmp_path, header, usual, last, fix, day):
    times = [usual[0], *[usual[1]] * 3000, last]
    rows = [f"{n},{time},fresh bread{PADDING}\n" for n, time in enumerate(times)]
    (tmp_path / "posts.csv").write_text(f"id,{header},text\n" + "".join(rows))
    with pytest.raises(UserError, match=fix.split()[0]):
        cli("run", "posts.csv", "--window", "1d")
    cli("run", "posts.csv", "--window", "1d", *fix.split())
    assert status("clda-state")["received"] == 3002
    starts = [row["start"][:10] for row in table("clda-state", "segments")]
    assert starts == [f"2020-{day}", "2020-04-25"]


def test_a_file_that_cannot_be_read_stops_a_run_before_the_others_are_stored(tmp_path):
    write_posts(tmp_path / "a.jsonl", posts_on(0))
    (tmp_path / "b.csv").write_text("date,text\n03/04/2020,bread\n")
    with pytest.raises(UserError, match="--date-order"):
        cli("run", "a.jsonl", "b.csv", "--window", "1d")
    assert status("clda-state")["received"] == 0


def test_a_first_run_with_no_usable_post_leaves_nothing_to_the_corrected_one(tmp_path):
    posts = [post | {"text": "123", "remark": post["text"]} for post in posts_on(0)]
    with pytest.raises(UserError, match="--text-field"):
        model(tmp_path / "state", posts)
    state = model(tmp_path / "state", posts, "--text-field", "remark", "--window", "1w")
    assert (status(state)["received"], status(state)["modelled"]) == (120, 120)
    with pytest.raises(UserError, match="no usable post"):
        model(state, [], "--window", "1w")
    assert status(model(state, posts_on(1), "--window", "1w"))["modelled"] == 240


def test_reading_a_file_again_another_way_is_warned_of(tmp_path, caplog):
    (tmp_path / "posts.csv").write_text("date,text\n03/04/2020,bread\n")
    for order, warned in [("day-first", False), ("day-first", False), ("month-first", True)]:
        cli("run", "posts.csv", "--date-order", order)
        assert ("stored twice" in caplog.text) == warned


@pytest.mark.parametrize("inputs", [["."], ["*"], ["**/*.json*"], ["clda-state", "posts.jsonl"]])
def test_a_state_inside_the_input_folder_is_not_read(tmp_path, inputs):
    write_posts(tmp_path / "posts.jsonl", posts_on(0))
    Store(tmp_path / "clda-state", writable=True).close()
    cli("run", *inputs)
    assert status("clda-state")["received"] == 120


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "state", "--state", "other"], "is a state"),
        (["run", "state.jsonl", "--state", "state.jsonl"], "A file is in the way"),
        (["run", "state.jsonl", "--dry-run", "--encoding", "utf-16"], "it is not utf-16"),
        (["run", "state.jsonl", "--stop-words", "caf\udce9"], "not UTF-8"),
        (["rename", "1", "caf\udce9", "--state", "state"], "not UTF-8"),
        (["replay", "--state", "state", "--into", "new", "--segment-by", "sbject"], "sbject"),
    ],
)
def test_a_mistake_is_named(tmp_path, arguments, cause):
    model(tmp_path / "state", posts_on(0))
    with pytest.raises(UserError, match=cause):
        cli(*arguments)


def test_the_settings_file_uses_the_names_of_options(tmp_path):
    model(tmp_path / "clda-state", posts_on(0) + posts_on(1))
    settings = 'format = "jsonl"\nfrom = 2021-03-02\nwebhook = "http://127.0.0.1:1/"'
    (tmp_path / "stream-clda.toml").write_text(settings)
    cli("export", "--out", "tables")
    assert (tmp_path / "tables" / "posts.jsonl").exists()
    cli("replay", "--into", "again")
    assert status("again")["received"] == 120


def test_a_configured_value_never_becomes_an_argument(tmp_path, monkeypatch):
    model(tmp_path / "clda-state", posts_on(0))
    monkeypatch.setenv("STREAM_CLDA_TOPIC", "1")
    assert len(cli_json("topics")) == 3
    (tmp_path / "stream-clda.toml").write_text("all = true")
    with pytest.raises(UserError, match="Give --all to the command"):
        cli("recluster")


def test_a_dry_run_of_a_silent_stream_ends():
    with running("run", "-", "--dry-run") as child:
        assert child.wait(60) == 1
        assert "no usable post" in child.stderr.read()


def test_letters_that_the_output_cannot_hold_are_replaced(tmp_path):
    state = model(tmp_path / "clda-state", posts_on(0))
    cli("rename", topic_about(state, "bakery")["id"], "パン shop")
    assert "?? shop" in process("topics", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout


def test_output_that_nobody_takes_gives_no_traceback(tmp_path, monkeypatch):
    model(tmp_path / "clda-state", posts_on(0))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed, Path("/dev/full").open("w") as full:
        for output, said in (closed, b""), (full, b"Error: No space left on device\n"):
            ended = subprocess.run([*COMMAND, "topics"], stdout=output, stderr=subprocess.PIPE)
            assert (ended.returncode, ended.stderr) == (1, said)


def test_a_table_on_standard_input_is_pointed_to_its_name():
    ended = process("run", "-", input="date,text\n2020-03-01,bread\n")
    assert "For any other format, give the file's name" in ended.stderr


def test_a_field_with_a_value_for_each_post_is_warned_of(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("stream_clda.engine.embedded._MANY_SEGMENTS", 3)
    model(tmp_path / "few", posts_on(0), "--segment-by", "subject")
    assert "fewer values" not in caplog.text
    model(tmp_path / "many", posts_on(0, each=2), "--segment-by", "id")
    assert "6 segments hold under 10 posts" in caplog.text


def test_a_replay_of_simulated_posts_is_marked_and_real_ones_replace_it(tmp_path):
    state = model(tmp_path / "clda-state", posts_on(0))
    with Store(state, writable=True) as store, store.transaction():
        store.simulated.put((), True)
    cli("replay", "--into", "again")
    cursor = cursor_file(tmp_path / "again", "https://example.org/")
    save_delivered(cursor, "9-0")
    assert status(model(tmp_path / "again", posts_on(1)))["received"] == 120
    assert last_delivered(cursor) == (0, 0)
