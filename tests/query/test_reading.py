import os
import re
import sys

import httpx
import pytest
from rich.cells import cell_len

from stream_clda import CLDA
from stream_clda.cli.layout import print_table
from stream_clda.engine.backend import FolderBackend
from stream_clda.errors import UserError
from stream_clda.query.now import now
from stream_clda.query.topics import list_topics
from stream_clda.query.view import View
from stream_clda.store.state import Store
from stream_clda.web.server import serve_in_background
from tests.query.conftest import story
from tests.support import (
    SUBJECTS,
    cli,
    cli_json,
    model,
    posts_on,
    posts_over,
    process,
    table,
    topic_about,
)

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_a_topic_has_the_same_id_and_figures_everywhere(state):
    storm = topic_about(state, "storm")
    assert storm["share"] == pytest.approx(40 / 160, abs=0.03)
    assert storm["posts"] == pytest.approx(80, abs=3)
    assert storm["first_seen"] == "2021-03-04T00:00:00Z"
    detail = cli_json("topics", storm["id"], "--state", state)
    assert storm.items() <= detail.items()
    with serve_in_background(FolderBackend(state), "127.0.0.1", 0) as url:
        listed = httpx.get(f"{url.rstrip('/')}/api/topics", trust_env=False, timeout=60).json()
    assert listed == cli_json("topics", "--state", state)
    python = CLDA.open(state)
    assert python.topic(storm["id"]) == detail
    figures = [str(storm[name]) for name in ("label", "state", "posts", "share")]
    for rows in (table(state, "global_topics"), python.topics().to_dicts()):
        [row] = [row for row in rows if row["topic"] == storm["id"]]
        assert [str(row[name]) for name in ("label", "state", "posts", "share")] == figures
        assert row["words"].split() == storm["words"]
    shares = [row["share"] for row in table(state, "prevalence") if row["topic"] == storm["id"]]
    assert float(shares[-1]) == storm["share"]
    line = rf"^ *{storm['id']} +{storm['share']:.1%} +{storm['posts']} +{storm['state']} "
    assert re.search(line, cli("topics", "--state", state), re.MULTILINE)


def test_at_shows_only_what_was_known_then(state):
    storm = topic_about(state, "storm")["id"]
    early = cli_json("topics", "--at", "2021-03-04T12:00", "--state", state)
    assert not {topic["words"][0] for topic in early} & set(SUBJECTS["storm"].split())
    assert {topic["last_seen"] for topic in early} == {"2021-03-03T00:00:00Z"}
    assert sum(topic["posts"] for topic in early) == pytest.approx(360, abs=20)
    with pytest.raises(UserError, match="at that time"):
        cli("topics", storm, "--at", "2021-03-04", "--state", state)
    then = cli_json("topics", storm, "--at", "2021-03-05", "--state", state)
    assert (then["state"], then["posts"]) == ("new", pytest.approx(40, abs=2))
    events = cli_json("events", "--at", "2021-03-04", "--state", state)
    assert storm not in {event["topic"] for event in events}
    assert (
        cli_json("search", "flood", "--at", "2021-03-04", "--state", state)["posts"]["total"] == 0
    )


def test_at_before_after_and_beside_the_history(state):
    assert cli_json("topics", "--at", "1969", "--state", state) == []
    assert "No window had closed" in cli("topics", "--at", "1969", "--state", state)
    assert cli("topics", "--at", "9999", "--state", state) == cli("topics", "--state", state)
    with pytest.raises(UserError, match="not a time"):
        cli("topics", "--at", "yesterday", "--state", state)


def test_a_topic_that_late_posts_founded_is_news_in_their_window(tmp_path):
    state = model(tmp_path / "state", posts_over(4), "--local-topics", "4")
    model(state, posts_on(1, ["storm"], seed=1))
    with Store(state) as store:
        news = now(View(store), "2021-03-02")
    assert [each.topic.id for each in news.new] == [topic_about(state, "storm")["id"]]


def test_events_can_be_chosen_by_kind_and_topic(state):
    storm = topic_about(state, "storm")["id"]
    [born] = cli_json("events", "--kind", "born", "--topic", storm, "--state", state)
    assert (born["topic"], born["time"]) == (storm, "2021-03-04T00:00:00Z")
    assert re.search(rf"2021-03-04 +born +{storm} ", cli("events", "--state", state))
    with pytest.raises(UserError, match="Choose among born"):
        cli("events", "--kind", "birth", "--state", state)


@pytest.mark.parametrize("name", ["999", "0", "garden", "1" * 40, ""])
def test_an_unknown_topic_is_refused(state, name):
    with pytest.raises(UserError, match="There is no topic"):
        cli("topics", name, "--state", state)


@pytest.mark.parametrize("query", ["tomato compost", "The TOMATO of the compost", "tomato_compost"])
def test_a_search_counts_the_posts_with_all_of_its_words(state, query):
    wanted = [post for post in story() if {"tomato", "compost"} <= set(post["text"].split())]
    found = cli_json("search", query, "--state", state)
    assert (found["words"], found["posts"]["total"]) == (["compost", "tomato"], len(wanted))
    assert found["topics"][0]["id"] == topic_about(state, "garden")["id"]


def test_a_search_keeps_a_stop_word_only_if_most_posts_do(tmp_path):
    texts = [("the war on the compost", "en")] * 5 + [("the compost heap", "en")] * 3
    posts = [
        post | {"text": text, "lang": lang}
        for post, (text, lang) in zip(posts_on(0), [*texts, ("the banda", "es")], strict=False)
    ]
    state = model(tmp_path / "state", posts, "--stop-words", "heap")
    totals = {"the war compost": 5, "the compost heap": 8, "compost zeppelin": 0, "on a": 0, "": 0}
    for query, total in totals.items():
        assert cli_json("search", query, "--state", state)["posts"]["total"] == total


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    nasty = "\x1b]0;title\x07\x1b[2J\x9b31m\r\x08\u202e [bold]kept[/bold]"
    posts = [post | {"text": post["text"] + nasty, "side": nasty} for post in posts_on(0)]
    state = model(
        tmp_path / "state", [*posts, {"text": nasty, "time": nasty}], "--segment-by", "side"
    )
    topic = cli_json("topics", "--state", state)[0]["id"]
    cli("rename", topic, nasty, "--state", state)
    commands = [["topics"], ["topics", topic], ["search", "kept"], ["infer", "--text", nasty]]
    for command in [*commands, ["rejected"], ["events"], ["status"], ["search", "\x1b[2Jzzz"]]:
        text = cli(*command, "--state", state)
        assert command not in commands or "[bold]kept[/bold]" in text
        assert not CONTROLS.search(text + cli(*command, "--json", "--state", state))


def test_a_table_wraps_to_fit_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_table(
        ("ID", "Words"), [("1", "tomato compost seedling trowel mulch"), ("200", "地震" * 10)]
    )
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == [" ID  Words", "  1  tomato compost seedling", "     trowel mulch"]
    assert max(map(cell_len, lines)) <= 30 and "".join(lines).count("震") == 10


def test_an_empty_state_says_so(tmp_path):
    state = tmp_path / "state"
    with pytest.raises(UserError, match="There is no state"):
        cli("topics", "--state", state)
    Store(state, writable=True).close()
    assert cli("topics", "--state", state) == "Waiting for the first posts.\n"
    assert cli("events", "--state", state) == "No events.\n"
    assert re.match(r"received +0\n", cli("status", "--state", state))
    assert "No modelled post" in cli("search", "the tomato", "--state", state)
    for command in ("topics", "events", "rejected"):
        assert cli_json(command, "--state", state) == []
    assert cli_json("infer", "--text", "tomato", "--state", state)[0]["topic"] is None


def test_an_open_reader_sees_the_model_that_replaced_its_own(tmp_path):
    python = CLDA(window="1d", state=tmp_path / "state").fit(posts_on(0))
    with Store(python.state) as reader:
        assert "flood" not in str(list_topics(View(reader)))
        python.fit(posts_on(0, subjects=["garden", "railway", "storm"]), overwrite=True)
        reader.database.catch_up()
        assert "flood" in str(list_topics(View(reader)))


def test_topics_starts_without_the_heavy_libraries(state):
    result = process("topics", "--state", state, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "rocksdict" in imported
    assert not imported & {"numpy", "polars", "scipy", "numba", "plotly", "rich.console"}
