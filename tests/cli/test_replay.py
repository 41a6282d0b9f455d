import pytest

from stream_clda.errors import UserError
from tests.support import cli, cli_json, exports, model, posts_on, posts_over, status, table


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    posts = posts_over(6) + posts_on(4, ["storm"], seed=1)
    return model(tmp_path_factory.mktemp("replay") / "state", posts, "--seed", 3)


@pytest.mark.parametrize("pace", [(), ("--speed", 500_000)])
def test_a_replay_of_everything_gives_the_same_exports(tmp_path, state, pace):
    before = exports(state)
    cli("replay", "--state", state, "--into", tmp_path / "again", *pace)
    assert exports(tmp_path / "again") == before == exports(state)


def test_a_range_replays_with_other_settings(tmp_path, state):
    span = ("--from", "2021-03-02", "--to", "2021-03-03T12:00")
    settings = ("--window", "1w", "--segment-by", "subject")
    cli("replay", "--state", state, "--into", tmp_path / "part", *span, *settings)
    segments = [(row["group"], row["posts"]) for row in table(tmp_path / "part", "segments")]
    assert segments == [("bakery", "60"), ("garden", "60"), ("railway", "60")]


@pytest.mark.parametrize("notice", [{"id": "gone"}, {"author": "ann"}])
def test_a_deleted_post_stays_deleted_in_a_replay(tmp_path, notice):
    post = {"id": "gone", "time": "2021-03-01T10:00:00Z", "text": "bread oven", "author": "ann"}
    old = model(tmp_path / "old", [*posts_on(0), post])
    model(old, [{"op": "delete"} | notice])
    cli("replay", "--state", old, "--into", tmp_path / "new")
    counts = status(model(tmp_path / "new", [post]))
    assert (counts["modelled"], counts["deleted"]) == (120, 1)


def test_a_replay_never_writes_into_a_model(tmp_path, state):
    with pytest.raises(UserError, match="another folder"):
        cli("replay", "--state", state, "--into", state)
    with pytest.raises(UserError, match="holds a state already"):
        cli("replay", "--state", state, "--into", model(tmp_path / "other", posts_on(0)))
    with pytest.raises(UserError, match="no stored posts in that range"):
        cli("replay", "--state", state, "--into", tmp_path / "new", "--from", "2022")


def test_topics_at_a_time_are_those_known_then(state):
    assert len(cli_json("topics", "--state", state, "--at", "2021-03-05")) == 3
    assert len(cli_json("topics", "--state", state, "--at", "2021-03-06")) == 4
