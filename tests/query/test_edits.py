import pytest

from stream_clda.errors import UserError
from tests.query.test_export import assert_adds_up
from tests.support import cli, cli_json, exports, model, posts_on, table, topic_about


def by_id(state, *options):
    return {topic["id"]: topic for topic in cli_json("topics", "--state", state, *options)}


def inferred(state, text):
    [mixture] = cli_json("infer", "--text", text, "--state", state)
    return {link["id"]: link["weight"] for link in mixture["topics"]}


def test_a_label_shows_everywhere(own_state):
    storm = topic_about(own_state, "storm")["id"]
    cli("rename", storm, "Bad weather", "--state", own_state)
    assert by_id(own_state)[storm]["label"] == "Bad weather"
    assert by_id(own_state, "--at", "2021-03-05")[storm]["label"] == "Bad weather"
    for command in (["topics"], ["events"], ["search", "flood"], ["infer", "--text", "flood"]):
        assert "Bad weather" in cli(*command, "--state", own_state)
    for name in ("global_topics", "events"):
        assert {r["label"] for r in table(own_state, name) if r["topic"] == storm} == {
            "Bad weather"
        }


def test_a_hidden_topic_leaves_the_lists_and_stays_in_the_tables(own_state):
    before, storm = by_id(own_state), topic_about(own_state, "storm")["id"]
    cli("hide", storm, "--state", own_state)
    assert by_id(own_state, "--all")[storm] == before.pop(storm) | {"hidden": True}
    assert by_id(own_state) == before
    assert storm not in {event["topic"] for event in cli_json("events", "--state", own_state)}
    assert inferred(own_state, "flood thunder gale") == {}
    assert list(inferred(own_state, "flood thunder bread oven").values()) == [
        pytest.approx(0.5, 0.1)
    ]
    assert [r["topic"] for r in table(own_state, "global_topics") if r["hidden"] == "true"] == [
        storm
    ]
    assert_adds_up(own_state)


def test_merged_topics_count_as_one(own_state):
    storm, garden = topic_about(own_state, "storm"), topic_about(own_state, "garden")
    cli("merge", storm["id"], garden["id"], "--state", own_state)
    topics = by_id(own_state)
    assert storm["id"] not in topics
    assert topics[garden["id"]]["posts"] == storm["posts"] + garden["posts"]
    assert topics[garden["id"]]["share"] == pytest.approx(storm["share"] + garden["share"])
    assert cli_json("topics", storm["id"], "--state", own_state)["id"] == garden["id"]
    assert inferred(own_state, "flood gale tomato soil") == {garden["id"]: pytest.approx(1)}
    assert storm["id"] not in {row["topic"] for row in table(own_state, "local_topics")}
    assert_adds_up(own_state)


def test_a_merged_topic_peaks_where_its_parts_together_do(tmp_path):
    sizes = [{"garden": 90, "bakery": 20}, {"garden": 70, "bakery": 70}]
    posts = [
        post
        for day, each in enumerate(sizes)
        for name, size in (each | {"railway": 60}).items()
        for post in posts_on(day, [name], each=size, seed=name)
    ]
    state = model(tmp_path / "state", posts, "--local-topics", "3")
    garden, bakery = topic_about(state, "garden"), topic_about(state, "bakery")
    assert garden["peak"] == "2021-03-01T00:00:00Z"
    cli("merge", bakery["id"], garden["id"], "--state", state)
    assert by_id(state)[garden["id"]]["peak"] == "2021-03-02T00:00:00Z"


def test_a_merge_into_a_later_topic_leaves_the_past_readable(own_state):
    storm, garden = topic_about(own_state, "storm"), topic_about(own_state, "garden")
    before = by_id(own_state, "--at", "2021-03-03")
    cli("merge", garden["id"], storm["id"], "--state", own_state)
    assert by_id(own_state, "--at", "2021-03-03") == before


def test_undoing_every_edit_restores_the_exports(own_state):
    before = exports(own_state)
    first, second, third, *_ = by_id(own_state)
    for edit in (["rename", first, "Mine"], ["merge", first, second], ["hide", third]):
        cli(*edit, "--state", own_state)
    for _ in range(3):
        assert exports(own_state) != before
        cli("undo", "--state", own_state)
    assert exports(own_state) == before
    with pytest.raises(UserError, match="no edit to undo"):
        cli("undo", "--state", own_state)


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_edits_last_through_refits_and_reclustering(own_state, options):
    names = ("garden", "railway", "bakery", "storm")
    garden, railway, bakery, storm = (topic_about(own_state, name)["id"] for name in names)
    for edit in (["rename", garden, "Mine"], ["hide", railway], ["merge", storm, bakery]):
        cli(*edit, "--state", own_state)
    model(own_state, [post for day in (3, 4, 5) for post in posts_on(day, names, seed=2)])
    cli("recluster", *options, "--state", own_state)
    topics = by_id(own_state)
    assert topics[garden]["label"] == "Mine" and not {railway, storm} & topics.keys()
    assert topics[bakery]["share"] == pytest.approx(0.5, abs=0.05)
    assert_adds_up(own_state)
    cli("undo", "--state", own_state)
    assert by_id(own_state)[storm]["posts"] == pytest.approx(200, abs=8)
