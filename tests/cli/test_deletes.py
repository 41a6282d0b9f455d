"""Deletes, edits, `forget` and retention."""

import pytest

from stream_clda.errors import UserError
from tests.support import cli, exports, model, posts_on, posts_over, status, table, topic_about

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
