import csv
import io
import json
from collections import Counter
from datetime import datetime

import polars as pl
import pytest

from stream_clda.engine.segmenter import Segmenter
from stream_clda.errors import UserError
from stream_clda.query import tables
from stream_clda.store.state import Store
from stream_clda.times import parse_time
from tests.query.conftest import story
from tests.support import cli, cli_json, exports, model, posts_on, posts_over, table, topic_about
from topics_schema.posts import Batch, Post, Removal

COLUMNS = {
    "segments": "segment start end group posts tokens",
    "local_topics": "segment local topic share words",
    "global_topics": "topic label theme state first_seen last_seen posts words",
    "prevalence": "segment start topic share posts",
    "events": "time kind topic related",
    "posts": "id time segment topic weight text",
}


def summed(rows, key, value):
    sums = Counter()
    for row in rows:
        sums[row[key]] += float(row[value])
    return sums


def written(state, folder, file_format):
    cli("export", "--state", state, "--out", folder, "--format", file_format)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_adds_up(state):
    prevalence, segments = table(state, "prevalence"), table(state, "segments")
    assert summed(prevalence, "segment", "share") == pytest.approx(
        {row["segment"]: 1 for row in segments}
    )
    assert summed(prevalence, "segment", "posts") == summed(segments, "segment", "posts")
    led = Counter(row["topic"] for row in table(state, "posts"))
    assert +summed(prevalence, "topic", "posts") == led
    del led[""]
    assert +summed(table(state, "global_topics"), "topic", "posts") == led


def test_each_table_starts_with_its_promised_columns(state):
    for name, columns in COLUMNS.items():
        assert list(table(state, name)[0])[: len(columns.split())] == columns.split()


def test_shares_add_up_to_one_and_the_tables_agree_on_counts(state):
    assert [row["posts"] for row in table(state, "segments")] == ["120", "121", "120", "160", "160"]
    assert_adds_up(state)


def test_each_post_is_listed_in_time_order_under_its_subject(state):
    rows = table(state, "posts")
    posts = sorted(story(), key=lambda post: (datetime.fromisoformat(post["time"]), post["id"]))
    assert [(row["id"], row["text"]) for row in rows] == [(p["id"], p["text"]) for p in posts]
    topics = {name: topic_about(state, name)["id"] for name in ("garden", "railway", "storm")}
    pairs = [(row, topics[p["subject"]]) for row, p in zip(rows, posts, strict=True)
             if p.get("subject") in topics]  # fmt: skip
    assert sum(row["topic"] == topic for row, topic in pairs) > 0.9 * len(pairs)
    [empty] = [row for row in rows if row["id"] == "007"]
    assert (empty["time"], empty["topic"], empty["weight"]) == ("2021-03-02T05:00:00Z", "", "")


def test_posts_that_came_or_went_since_the_fit_leave_the_others_their_topics(own_state):
    before = {row["id"]: row for row in table(own_state, "posts")}
    late = Post("late", parse_time("2021-03-01T00:00:01Z"), "tomato compost")
    with Store(own_state, writable=True) as store:
        Segmenter(store).add(Batch([late], [Removal(id="0-0-7")]), "test")
    after = {row["id"]: row for row in table(own_state, "posts")}
    assert after.pop("late")["topic"] == ""
    del before["0-0-7"]
    assert after == before


@pytest.mark.parametrize("file_format", ["csv", "parquet", "jsonl"])
def test_the_same_posts_in_another_order_give_the_same_bytes(state, tmp_path, file_format):
    other = model(tmp_path / "other", story()[::-1], "--local-topics", "4", "--threads", "1")
    first = written(state, tmp_path / "first", file_format)
    assert sorted(first) == sorted(f"{name}.{file_format}" for name in COLUMNS)
    assert written(other, tmp_path / "second", file_format) == first


def test_the_formats_hold_the_same_rows_however_the_tables_are_cut(state, tmp_path, monkeypatch):
    whole = exports(state)
    monkeypatch.setattr(tables, "_FRAME_ROWS", 7)
    assert exports(state) == whole
    lines = written(state, tmp_path / "jsonl", "jsonl")
    written(state, tmp_path / "par[q]uet*", "parquet")
    for name in COLUMNS:
        frame = pl.read_parquet(tmp_path / "par[q]uet*" / f"{name}.parquet", glob=False)
        assert frame.to_dicts() == list(map(json.loads, lines[f"{name}.jsonl"].splitlines()))
        from_csv = pl.read_csv(whole[f"{name}.csv"], schema=frame.schema)
        assert from_csv.to_dicts() == frame.to_dicts()


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    starts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "\n=1", " =1", "＝1"]
    posts = [
        post | {"id": f"{start}#", "text": f"{start} {post['text']};=2", "side": "=A1"}
        for start, post in zip(starts, posts_on(0, seed=1), strict=False)
    ]
    plain = [post | {"side": "-5"} for post in posts_on(0)]
    state = model(tmp_path / "state", posts + plain, "--segment-by", "side")
    cli("rename", topic_about(state, "garden")["id"], "=cmd()", "--state", state)
    for content in exports(state).values():
        cells = [cell for row in csv.reader(io.StringIO(content.decode(), "")) for cell in row]
        assert {c for c in cells if c.lstrip().startswith(tuple("=+-@＝"))} <= {"-5"}
    assert {"'" + post["text"] for post in posts} <= {r["text"] for r in table(state, "posts")}
    assert {row["group"] for row in table(state, "segments")} == {"-5", "'=A1"}
    exact = map(json.loads, written(state, tmp_path / "out", "jsonl")["posts.jsonl"].splitlines())
    assert {row["text"] for row in exact} == {post["text"] for post in posts + plain}


def test_groups_and_shards_are_segments_of_their_own(tmp_path):
    posts = [post | {"side": side} for n, side in enumerate("ab") for post in posts_over(2, seed=n)]
    state = model(tmp_path / "state", posts, "--segment-by", "side", "--shards", "2")
    segments = table(state, "segments")
    assert [row["segment"] for row in segments] == [
        f"2021-03-0{day}T00:00:00Z/{side}/{shard}"
        for day in "12"
        for side in "ab"
        for shard in "01"
    ]
    assert summed(segments, "group", "posts") == {"a": 240, "b": 240}
    assert_adds_up(state)
    assert topic_about(state, "garden")["share"] == pytest.approx(1 / 3, abs=0.06)


def test_a_state_with_no_windows_has_no_times(tmp_path):
    posts = [{"id": post["id"], "text": post["text"]} for post in posts_on(0)]
    state = model(tmp_path / "state", posts, "--window", "none")
    [segment] = table(state, "segments")
    assert (segment["segment"], segment["start"], segment["end"]) == ("all", "", "")
    assert {row["time"] for row in table(state, "posts")} == {""}
    assert_adds_up(state)
    garden = topic_about(state, "garden")
    assert garden["first_seen"] is None
    assert cli("topics", "--state", state).startswith("All: 120 posts")
    for command in (["topics", garden["id"]], ["events"], ["status"], ["search", "tomato"]):
        assert "None" not in cli(*command, "--state", state)


@pytest.mark.parametrize(
    ("midnight", "start", "end"),
    [
        ("2021-03-14T05:00:00Z", "2021-03-14T00:00:00-05:00", "2021-03-15T00:00:00-04:00"),
        ("1945-01-06T04:00:00Z", "1945-01-06T00:00:00-04:00", "1945-01-07T00:00:00-04:00"),
        ("1790-01-08T04:56:02Z", "1790-01-08T00:00:00-04:56:02", "1790-01-09T00:00:00-04:56:02"),
    ],
)
def test_times_are_those_of_the_zone_in_any_century(tmp_path, midnight, start, end):
    posts = posts_over(2, start=datetime.fromisoformat(midnight))
    state = model(tmp_path / "state", posts, "--timezone", "America/New_York")
    first = table(state, "segments")[0]
    assert (first["segment"], first["start"], first["end"]) == (start, start, end)
    assert table(state, "posts")[0]["time"] == start
    assert topic_about(state, "garden")["first_seen"] == start
    assert table(state, "global_topics")[0]["first_seen"] == start
    assert cli_json("topics", "--at", end[:10], "--state", state)[0]["last_seen"] == start
    assert cli("topics", "--state", state, "--at", end).startswith(f"Window {start[:10]}:")


@pytest.mark.parametrize("file_format", ["csv", "parquet", "jsonl"])
def test_an_empty_state_gives_empty_tables(tmp_path, file_format):
    Store(tmp_path / "state", writable=True).close()
    files = written(tmp_path / "state", tmp_path / "out", file_format)
    for name, columns in COLUMNS.items():
        content = files[f"{name}.{file_format}"]
        if file_format == "jsonl":
            assert content == b""
        else:
            frame = getattr(pl, f"read_{file_format}")(content)
            assert frame.is_empty() and set(columns.split()) <= set(frame.columns)


def test_a_file_in_place_of_the_folder_is_refused_and_kept(state, tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(UserError, match="Cannot write to"):
        cli("export", "--state", state, "--out", tmp_path / "out")
    assert (tmp_path / "out").read_text() == "mine"
