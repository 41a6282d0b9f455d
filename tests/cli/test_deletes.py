"""Deletes, edits, `forget` and retention."""

import pytest

from stream_clda.engine.excerpts import expire_excerpts
from stream_clda.engine.writer import Writer
from stream_clda.errors import UserError
from stream_clda.store.state import Store
from stream_clda.times import DAY, FOREVER, parse_time
from tests.support import (
    cli,
    cli_json,
    exports,
    model,
    posts_on,
    posts_over,
    status,
    table,
    topic_about,
)
from topics_schema.commands import Forget
from topics_schema.posts import Batch, Post, Rejection, Removal

SECRET = {"id": "s", "time": "2021-03-01T10:00:00Z", "text": "bread oven QZXJKVWYQZ", "author": "a"}


def shown_anywhere(state):
    bakery = topic_about(state, "bakery")["id"]
    seen = [
        *exports(state).values(),
        cli("topics", bakery, "--json", "--state", state).encode(),
        cli("search", "oven", "--json", "--state", state).encode(),
    ]
    return any(b"qzxjkvwyqz" in text.lower() for text in seen)


@pytest.mark.parametrize("notice", [{"id": "s"}, {"author": "a"}])
def test_a_deleted_post_leaves_no_trace_even_if_sent_again(tmp_path, notice):
    state = model(tmp_path / "state", [*posts_on(0), SECRET])
    assert shown_anywhere(state)
    model(state, [{"op": "delete"} | notice])
    model(state, [SECRET])
    assert not shown_anywhere(state)
    assert [status(state)[name] for name in ("modelled", "deleted", "ignored")] == [120, 2, 1]


def test_the_highest_version_of_a_post_wins_in_any_order(tmp_path):
    second = SECRET | {"op": "edit", "version": 2, "text": "bread crust"}
    first = SECRET | {"op": "edit", "version": 1, "text": "bread yeast"}
    state = model(tmp_path / "state", [*posts_on(0), SECRET, second, first])
    assert [row["text"] for row in table(state, "posts") if row["id"] == "s"] == ["bread crust"]
    assert status(state)["deleted"] == 2


def test_forget_removes_the_text_from_the_disk_too(tmp_path):
    def on_disk():
        files = [path for path in state.rglob("*") if path.is_file()]
        return any(b"qzxjkvwyqz" in path.read_bytes().lower() for path in files)

    state = model(tmp_path / "state", [*posts_on(0), SECRET])
    assert on_disk()
    cli("forget", "s", "--state", state)
    assert not shown_anywhere(state)
    assert not on_disk()
    assert table(state, "segments")[0]["posts"] == "120"


def test_forget_refuses_an_id_that_names_several_posts_or_none(tmp_path):
    state = model(tmp_path / "state", [*posts_on(0), SECRET, SECRET | {"text": "other loaf"}])
    with pytest.raises(UserError, match="names 2 posts"):
        cli("forget", "0-0-1", "s", "--state", state)
    with pytest.raises(UserError, match="No stored post"):
        cli("forget", "nobody", "--state", state)
    assert status(state)["deleted"] == 0


def test_retention_drops_old_text_and_keeps_the_history(tmp_path):
    state = model(tmp_path / "state", posts_over(6), "--retention", "2d")
    whole = exports(model(tmp_path / "whole", posts_over(6)))
    assert {row["time"][:10] for row in table(state, "posts")} == {"2021-03-05", "2021-03-06"}
    kept = exports(state)
    assert all(kept[name] == whole[name] for name in whole if name != "posts.csv")
    model(state, posts_on(0, each=1, seed=1) + posts_on(5, each=1, seed=1))
    assert (status(state)["rejected"], status(state)["modelled"]) == (3, 723)


def fit_under_way(writer, day):
    """The fit of a window that has just got the secret post."""
    writer.segmenter.add(Batch([Post("s", parse_time(day), SECRET["text"])]), "test")
    [segment] = writer.segmenter.due(FOREVER)
    return writer.fit(segment)


@pytest.mark.parametrize("day", ["2021-03-01", "2021-03-02"])
def test_a_fit_that_forget_overtook_does_not_bring_the_words_back(tmp_path, day):
    with Store(model(tmp_path / "state", posts_on(0)), writable=True) as store:
        writer = Writer(store)
        writer.segmenter.add(Batch([Post("other", parse_time(day), "bread crust")]), "test")
        fitted = fit_under_way(writer, day)
        writer.execute(Forget(["s"]))
        writer.merge([fitted])
        assert store.word_index.count(fitted.model.segment, "qzxjkvwyqz") == 0


def test_a_fit_that_a_delete_and_retention_overtook_leaves_the_sealed_window_alone(tmp_path):
    with Store(model(tmp_path / "state", posts_on(0)), writable=True) as store:
        writer = Writer(store)
        fitted = fit_under_way(writer, "2021-03-01")
        writer.segmenter.add(Batch(removals=[Removal(id="s")]), "test")
        writer.segmenter.seal(FOREVER)
        writer.merge([fitted])
        assert writer.segmenter.due(FOREVER) == []
        assert store.log.models[fitted.model.segment].posts == 120


def test_a_rejection_loses_its_excerpt_once_retention_has_passed(tmp_path):
    with Store(tmp_path, writable=True) as store:
        for day in range(5):
            with store.transaction():
                store.rejections.put(day, Rejection("feed", "line", "broken", f"day {day}"))
            expire_excerpts(store, day + 1, day * DAY, 2 * DAY)
        kept = [(item.reason, item.excerpt) for item in store.rejections.scan()]
    assert kept == [("broken", excerpt) for excerpt in ("", "", "", "day 3", "day 4")]


@pytest.mark.parametrize(("retention", "excerpts"), [("0s", 0), ("1d", 1), ("off", 1)])
def test_a_run_applies_retention_to_its_rejections(tmp_path, retention, excerpts):
    posts = [*posts_on(0), SECRET | {"time": "soon"}]
    state = model(tmp_path / "state", posts, "--retention", retention)
    assert str(cli_json("rejected", "--state", state)).count("QZXJKVWYQZ") == excerpts
