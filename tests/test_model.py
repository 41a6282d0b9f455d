import inspect
import json
import subprocess
import sys
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import stream_clda
from stream_clda import CLDA, UserError
from stream_clda.query import mixture_table
from tests.support import SUBJECTS, exports, model, posts_on, posts_over, write_posts

POSTS = posts_over(2)
SETTINGS = {"window": "1d", "local_topics": 3}


def topic_of(clda, subject):
    [topic] = [
        row["topic"]
        for row in clda.topics().to_dicts()
        if row["words"].split()[0] in SUBJECTS[subject]
    ]
    return topic


@pytest.fixture(scope="module")
def fitted():
    """Shared, so no test changes it."""
    return CLDA(**SETTINGS).fit(POSTS)


@pytest.fixture
def named(tmp_path):
    return CLDA(state=tmp_path / "state", **SETTINGS).fit(POSTS)


INPUTS = {
    "polars": lambda _: pl.DataFrame(POSTS),
    "polars times": lambda _: pl.DataFrame(POSTS).with_columns(
        pl.col("time").str.to_datetime(time_zone="UTC").dt.convert_time_zone("Asia/Tokyo")
    ),
    "lazy": lambda _: pl.LazyFrame(POSTS),
    "pandas": lambda _: pd.DataFrame(POSTS),
    "pandas index": lambda _: (
        pd.DataFrame(POSTS).assign(time=lambda f: pd.to_datetime(f["time"])).set_index("time")
    ),
    "generator": lambda _: (post for post in POSTS),
    "path": lambda folder: write_posts(folder / "posts.jsonl", POSTS),
    "path as text": lambda folder: str(write_posts(folder / "posts.jsonl", POSTS)),
    "paths as text": lambda folder: [str(write_posts(folder / "posts.jsonl", POSTS))],
    "paths": lambda folder: [write_posts(folder / f"{n}.jsonl", POSTS[n::2]) for n in (0, 1)],
}


@pytest.mark.parametrize("kind", INPUTS)
def test_every_kind_of_input_gives_one_model_even_when_fitted_twice(fitted, tmp_path, kind):
    for _ in range(2):
        clda = CLDA(state=tmp_path / "state", **SETTINGS).fit(INPUTS[kind](tmp_path))
        assert exports(clda.state) == exports(fitted.state)
    clda.fit(INPUTS[kind](tmp_path), overwrite=True)
    assert exports(clda.state) == exports(fitted.state)


@pytest.mark.parametrize("kind", sorted(INPUTS.keys() - {"path as text", "paths as text"}))
def test_transform_reads_what_fit_reads(fitted, tmp_path, kind):
    topics = {name: topic_of(fitted, name) for name in ("garden", "railway", "bakery")}
    found = fitted.transform(INPUTS[kind](tmp_path)).select("id", "topic")
    assert dict(found.rows()) == {post["id"]: topics[post["subject"]] for post in POSTS}


def test_the_command_line_gives_the_same_model(fitted, tmp_path):
    assert exports(model(tmp_path / "state", POSTS, "--local-topics", "3")) == exports(fitted.state)


def test_frames_have_typed_columns(fitted):
    assert fitted.topics()["posts"].to_list() == [80, 80, 80]
    sums = fitted.prevalence().group_by("start").agg(pl.col("share").sum()).sort("start")
    assert sums.rows() == [(datetime(2021, 3, d, tzinfo=UTC), pytest.approx(1)) for d in (1, 2)]
    assert fitted.events().schema["time"] == pl.Datetime("us", "UTC")
    assert fitted.segments()["tokens"].to_list() == [600, 600]
    assert (len(fitted.local_topics()), len(fitted.posts())) == (6, 240)
    assert fitted.status()["modelled"] == 240
    for at in ("2021-03-02", date(2021, 3, 2), datetime(2021, 3, 2, 9), pd.Timestamp("2021-03-02")):
        assert fitted.topics(at)["posts"].to_list() == [40, 40, 40]


def test_partial_fit_adds_posts_and_keeps_ids(named):
    garden = topic_of(named, "garden")
    named.partial_fit(iter(posts_on(2, ["garden", "storm", "bakery"]))).partial_fit(POSTS)
    again = CLDA.open(named.state).partial_fit(pl.DataFrame(posts_on(3)))
    assert again.topic(garden)["posts"] == 160
    assert again.topic(topic_of(again, "storm"))["first_seen"] == "2021-03-03T00:00:00Z"
    assert (again.status()["modelled"], again.status()["duplicates"]) == (480, 240)


def test_fitting_again_with_more_posts_keeps_the_edits(named):
    garden = topic_of(named, "garden")
    named.rename(garden, "Mine")
    again = CLDA(state=named.state, **SETTINGS).fit(posts_over(3))
    assert (again.topic(garden)["label"], again.topic(garden)["posts"]) == ("Mine", 120)


def test_fit_drops_no_post_unasked(named):
    before = exports(named.state)
    with pytest.raises(UserError, match=r"not in this data \(1\).*overwrite=True"):
        named.fit(POSTS[1:] + POSTS[1:] + posts_on(5))
    with pytest.raises(UserError, match=r"--window 1d.*overwrite=True"):
        CLDA(state=named.state, window="1w").fit(POSTS)
    assert exports(named.state) == before
    weekly = CLDA(state=named.state, window="1w").fit(posts_on(5), overwrite=True)
    assert weekly.segments().select("end", "posts").rows() == [
        (datetime(2021, 3, 8, tzinfo=UTC), 120)
    ]


def failing_late():
    yield from POSTS
    raise UserError("the connection dropped")


UNUSABLE = {
    "nothing": list,
    "no path": lambda: "no-such-file.jsonl",
    "a number": lambda: 5,
    "no text": lambda: [{"id": 1, "time": "2021-03-01"}],
    "no time": lambda: pl.DataFrame({"text": ["tomato compost"]}),
    "no word": lambda: [{"time": "2021-03-01", "text": "the https://example.org"}],
    "a late failure": failing_late,
}


def test_unusable_data_overwrites_nothing(named):
    before = exports(named.state), named.status()
    for data in UNUSABLE.values():
        with pytest.raises(UserError):
            named.fit(data(), overwrite=True)
        assert (exports(named.state), named.status()) == before


def test_a_failed_first_fit_does_not_stand_in_the_way(tmp_path):
    for name, data in UNUSABLE.items():
        with pytest.raises(UserError):
            CLDA(state=tmp_path / name, window="1w").fit(data())
        assert len(CLDA(state=tmp_path / name, **SETTINGS).fit(POSTS).posts()) == 240


def test_a_model_with_no_named_state_is_fitted_afresh_and_leaves_no_files():
    clda = CLDA(**SETTINGS).fit(POSTS).fit(posts_on(5))
    assert clda.status()["received"] == 120
    folder = clda.state
    del clda
    assert not folder.exists()


def test_fields_can_be_named():
    frame = pl.DataFrame(POSTS).rename({"text": "a", "time": "b", "id": "c"})
    clda = CLDA(text_field="a", time_field="b", id_field="c", segment_by="subject").fit(frame)
    assert set(clda.segments()["group"]) == {"garden", "railway", "bakery"}
    assert clda.transform(frame.select("a", "c"))["id"].equals(frame["c"])


def test_a_list_of_words_can_be_one_string():
    clda = CLDA(keywords="oven, soil", stop_words="bread").fit(POSTS)
    wanted = [post for post in POSTS if {"oven", "soil"} & set(post["text"].split())]
    assert clda.status()["modelled"] == len(wanted)
    assert clda.search("bread")["posts"]["total"] == 0


def test_a_list_of_paths_takes_globs_and_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for n, name in enumerate(["a1", "a2", "b"]):
        write_posts(tmp_path / f"{name}.jsonl", POSTS[n::3])
    assert len(CLDA(**SETTINGS).fit(["~/a*.jsonl", "~/b.jsonl"]).posts()) == 240
    with pytest.raises(UserError, match=r"no file or folder .*c\.jsonl"):
        CLDA(**SETTINGS).fit(["~/b.jsonl", "~/c.jsonl"])


def test_a_misspelt_date_order_is_refused():
    with pytest.raises(UserError, match="month-first"):
        CLDA(date_order="dayfirst")


def test_numpy_values_serve_as_ids_and_flags(named):
    garden = np.int64(topic_of(named, "garden"))
    assert named.transform("tomato soil", topics=garden)[f"topic_{garden}"].to_list() == [1]
    named.hide(garden, np.True_)
    named.recluster(everything=1)
    assert str(garden) not in named.topics()["topic"]


def test_strings_are_posts_when_there_are_no_windows(tmp_path):
    texts = [post["text"] for post in POSTS]
    assert sorted(CLDA(window="none").fit(texts).posts()["text"]) == sorted(texts)
    path = str(write_posts(tmp_path / "posts.jsonl", POSTS))
    assert CLDA(window="none").fit([path]).posts()["text"].to_list() == [path]


@pytest.mark.parametrize("kind", [list, tuple, iter, pl.Series, pd.Series, np.array])
def test_transform_gives_a_row_for_each_text(fitted, kind):
    garden, bakery = topic_of(fitted, "garden"), topic_of(fitted, "bakery")
    found = fitted.transform(kind(["tomato soil weeds bread", "", None, "zeppelin", "oven"]))
    assert found["topic"].to_list() == [garden, None, None, None, bakery]
    assert found["label"][4] == fitted.topic(bakery)["label"]
    assert found["weight"].to_list() == pytest.approx([0.75, 0, 0, 0, 1], abs=0.02)
    assert found[f"topic_{bakery}"].to_list() == pytest.approx([0.25, 0, 0, 0, 1], abs=0.02)


def test_transform_sums_the_topics_that_have_no_column(fitted, monkeypatch):
    bakery = topic_of(fitted, "bakery")
    [row] = fitted.transform("tomato train weeds bread", topics=[bakery]).to_dicts()
    assert list(row) == ["id", "topic", "label", "weight", f"topic_{bakery}", "other"]
    assert row["other"] == pytest.approx(0.75, abs=0.02)
    assert fitted.transform([]).schema == fitted.transform("oven").schema
    monkeypatch.setattr(mixture_table, "MOST_COLUMNS", 2)
    assert fitted.transform("tomato train bread")["other"][0] == pytest.approx(1 / 3, abs=0.02)


def test_edits_show_in_the_frames(named):
    garden, railway, bakery = (topic_of(named, name) for name in ("garden", "railway", "bakery"))
    named.merge(int(garden), bakery)
    named.hide(railway)
    named.recluster(everything=True)
    assert named.topics().select("topic", "posts").rows() == [(bakery, 160)]
    assert named.transform("tomato bread train train").drop("label").to_dicts() == [
        pytest.approx(
            {"id": "0", "topic": bakery, "weight": 0.5, f"topic_{bakery}": 0.5, "other": 0},
            abs=0.02,
        )
    ]
    named.undo(bakery)
    assert set(named.topics()["topic"]) == {garden, bakery}


def test_plots_show_the_shares_and_keep_a_label_as_text(named):
    garden = topic_of(named, "garden")
    named.rename(garden, "<b>Mine</b>")
    shares = named.prevalence().filter(topic=garden)["share"].to_list()
    [curve] = named.plot_timeline([garden]).data
    assert (curve.name, list(curve.y)) == (
        "&lt;b&gt;Mine&lt;/b&gt;",
        pytest.approx(shares, abs=1e-4),
    )
    assert len(named.plot_timeline().data) == 3
    assert set(named.plot_topic(garden).data[0].y) >= set(SUBJECTS["garden"].split())


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: CLDA(windows="1d"), "not a model setting"),
        (lambda _: CLDA(window="soon"), "not a length of time"),
        (lambda _: CLDA(threads=0), "1 or more"),
        (lambda _: CLDA().topics(), r"Call fit\(data\) first"),
        (lambda _: CLDA().undo(), r"Call fit\(data\) first"),
        (lambda _: CLDA.open("no-such-state"), "There is no state"),
        (lambda clda: clda.hide("garden"), "not a topic's id"),
        (lambda clda: clda.transform("oven", topics=[99]), "There is no topic"),
        (lambda clda: clda.transform([["oven", "bread"]]), "as one string"),
        (lambda clda: clda.search("oven", limit=-1), "1 or more"),
        (lambda clda: clda.export("out", format="xls"), "not a format"),
        (lambda clda: clda.plot_timeline(by="group"), "topic.*theme"),
    ],
)
def test_a_mistake_names_its_fix(fitted, mistake, message):
    with pytest.raises(UserError, match=message):
        mistake(fitted)


def test_importing_the_package_loads_no_heavy_library():
    code = "import json, stream_clda, sys; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert "stream_clda" in loaded and not {"numpy", "polars"} & set(loaded)


@pytest.mark.parametrize("name", ["CLDA", "LDA"])
def test_editors_can_read_each_public_signature(name):
    public = getattr(stream_clda, name)
    for method_name, method in inspect.getmembers(public, inspect.isfunction):
        assert "self" in inspect.signature(method).parameters, method_name
