import json
from itertools import islice

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from stream_clda.engine.backend import FolderBackend
from tests.web.story import (
    DAYS,
    LONG_ID,
    POSTS_A_SUBJECT,
    VOLCANO_DAYS,
    cli,
    model,
    posts_of,
    served,
    topic_about,
)
from topics_schema.commands import Merge, Undo

POSTS = POSTS_A_SUBJECT * (3 * len(DAYS) + len(VOLCANO_DAYS)) + 8


def test_topics_are_those_of_the_command_line(client, state):
    printed = json.loads(cli("topics", "--json", "--state", state).stdout)
    assert client.get("/api/topics").json() == printed
    assert client.get("/api/topics?offset=1&limit=2").json() == printed[1:3]


def test_metrics_hold_the_counts_and_the_watermark(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}
    assert values["stream_clda_received_total",] == POSTS + 1
    assert values["stream_clda_rejections_total",] == 1
    assert values["stream_clda_items", "modelled"] == POSTS
    assert values["stream_clda_pending_segments",] == 0
    assert values["stream_clda_watermark_timestamp_seconds",] == 1710115200  # 2024-03-11


def test_paging_reaches_every_post_once(client):
    path = f"/api/topics/{topic_about(client, 'volcano')['id']}/posts"
    posts, offset = [], 0
    while offset is not None:
        page = client.get(path, params={"offset": offset, "limit": 50}).json()
        posts, offset = posts + page["items"], page["next_offset"]
    assert len({post["id"] for post in posts}) == len(posts) > 50
    assert sum(post["repeats"] for post in posts) == page["total"]


def test_a_themes_sparkline_is_its_line_in_the_timeline(client):
    sparklines = client.get("/api/now").json()["theme_sparklines"]
    series = client.get("/api/timeline").json()["series"]
    lines = {each["id"]: [share for share in each["share"] if share is not None] for each in series}
    assert sparklines == lines


def test_joined_windows_keep_their_posts_and_their_gap(client):
    whole, joined = (client.get(f"/api/timeline?points={points}").json() for points in (8, 5))
    assert (whole["run_length"], joined["run_length"]) == (1, 2)
    days = [(window["start"][8:10], window["posts"]) for window in joined["windows"]]
    assert days == [("01", 728), ("03", 720), ("05", 0), ("07", 720), ("09", 960)]
    assert joined["series"][0]["posts"][0] == sum(whole["series"][0]["posts"][:2])


def test_the_largest_topic_of_a_range_is_the_largest_there(tmp_path):
    posts = [post for day in (1, 2, 3) for post in posts_of(day, ["garden", "baking"])]
    posts += [*posts_of(4, ["comet"]), *islice(posts_of(4, ["garden"]), 40)]
    with served(model(posts, tmp_path / "state")) as url:
        address = f"{url}/api/timeline?by=topic&start=2024-03-04&limit=1"
        [largest] = httpx.get(address, timeout=60, trust_env=False).json()["series"]
    assert "comet" in largest["label"]


def test_a_long_id_is_text(client):
    [post] = client.get("/api/search?q=quokka").json()["posts"]["items"]
    assert post["id"] == LONG_ID


def test_the_past_does_not_know_a_later_topic(client):
    path = f"/api/topics/{topic_about(client, 'volcano')['id']}"
    assert client.get(path, params={"at": "2024-03-09"}).status_code == 404
    assert client.get(path, params={"at": "2024-03-10"}).status_code == 200


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/api/topics/999", 404, "no topic '999'"),
        ("/api/topics/x", 422, "path.id"),
        ("/api/topics?at=soon", 400, "'soon' is not a time"),
        ("/api/now?window=2024-03-05", 404, "No modelled window"),
        ("/api/events?limit=0", 422, "query.limit"),
        ("/api/status?run=3", 404, "no replay 3"),
    ],
)
def test_a_bad_parameter_gets_its_reason(client, path, status, reason):
    answer = client.get(path)
    assert answer.status_code == status
    assert reason in answer.json()["detail"]


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0000"])
@pytest.mark.parametrize("path", ["now?at", "now?window", "timeline?start", "timeline?end"])
def test_the_ends_of_the_calendar_break_nothing(client, path, time):
    route, name = path.split("?")
    assert client.get(f"/api/{route}", params={name: time}).status_code < 500


@pytest.mark.parametrize("body", [b'{"text": "\\ud800 garden"}', b"[" * 100_000, b"\xff", b""])
def test_a_malformed_body_is_refused(client, body):
    answer = client.post("/api/infer", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code in (400, 422)


def test_the_writers_refusal_reaches_the_caller(own_url):
    answer = httpx.post(f"{own_url}/api/undo", timeout=60, trust_env=False)
    assert answer.status_code == 400
    assert "undo" in answer.json()["detail"]


def test_a_running_server_agrees_with_a_new_one_as_the_state_changes(own_state, own_url):
    def answers(url):
        paths = ["timeline?by=topic", "events", "timeline?at=2024-03-04", "events?at=2024-03-04"]
        return [
            httpx.get(f"{url}/api/{path}", timeout=60, trust_env=False).json() for path in paths
        ]

    first = answers(own_url)
    kept, merged = (int(series["id"]) for series in first[0]["series"][:2])
    model([*posts_of(2, ["comet"]), *posts_of(11, ["garden", "comet"])], own_state)
    grown = answers(own_url)
    FolderBackend(own_state).send(Merge(merged, kept))
    with served(own_state) as url:
        assert first != grown != answers(own_url) == answers(url)
    FolderBackend(own_state).send(Undo())
    assert answers(own_url) == grown
