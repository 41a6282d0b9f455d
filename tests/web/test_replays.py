import time

import httpx
import pytest
from msgspec import Raw
from playwright.sync_api import expect

from stream_clda.engine.backend import FolderBackend
from stream_clda.store.state import Store
from stream_clda.store.table import Table
from tests.web.story import (
    LONG_ID,
    MARKUP,
    POSTS_A_SUBJECT,
    REPEATED,
    VOLCANO_DAYS,
    card,
    model,
    posts_of,
    served,
)
from topics_schema.commands import Forget


@pytest.fixture
def own_client(own_url):
    with httpx.Client(base_url=own_url, timeout=60, trust_env=False) as client:
        yield client


def test_a_range_is_replayed_compared_opened_and_deleted(own_url, own_state, page):
    page.goto(f"{own_url}/#/replay")
    form = card(page, "Model again")
    form.locator("[name=end]").select_option(label="4 Mar 2024")
    form.get_by_label("Window").fill("2d")
    form.get_by_label("Seed").fill("7")
    form.get_by_text("Start replay").click()
    expect(card(page, "Replays")).to_contain_text("Window 2d · Seed 7")
    expect(card(page, "Replays").locator(".badge")).to_have_text("done")
    page.get_by_role("link", name="Compare").click()
    expect(card(page, "Only in the live run")).to_contain_text("volcano")
    pair = card(page, "Pairs").locator("tr", has_text="football").first
    pair.locator("a.topic").last.click()
    expect(page.locator(".notice")).to_contain_text("This is replay 1")
    expect(page.locator("h1")).to_contain_text("football")
    expect(card(page, "Edit")).to_have_count(0)
    page.goto(f"{own_url}/#/search?q=quokka&run=1")
    expect(page.locator(".post")).to_have_count(1)
    FolderBackend(own_state).send(Forget([LONG_ID]))
    page.reload()
    expect(card(page, "Nothing found")).to_be_visible()
    page.get_by_text("Back to the live run").click()
    page.get_by_label("Delete replay 1").click()
    expect(card(page, "Replays")).to_have_count(0)
    assert not (own_state / "replays" / "1").exists()


def replayed(client, **request):
    run = client.post("/api/replays", json=request).json()["run"]
    while (job := client.get("/api/replays").json()[0]["job"])["state"] == "running":
        time.sleep(0.1)
    assert job["state"] == "done", job
    return run


def found(client, words, **options):
    posts = client.get("/api/search", params={"q": words, "limit": 200, **options}).json()["posts"]
    return posts["total"], {post["text"] for post in posts["items"]}


def test_a_replay_keeps_no_word_of_a_post_that_was_forgotten(own_client, own_state):
    def on_disk():
        files = [path for path in own_state.rglob("*") if path.is_file()]
        return any(b"quokka" in path.read_bytes() for path in files)

    run = replayed(own_client, end="2024-03-03")
    assert found(own_client, "quokka", run=run) == (1, {f"=quokka {MARKUP}"})
    FolderBackend(own_state).send(Forget([LONG_ID]))
    assert found(own_client, "quokka", run=run) == (0, set())
    assert not on_disk()


def test_posts_that_expire_leave_a_replay(own_client, own_state):
    run = replayed(own_client, end="2024-03-03")
    model(posts_of(11, ["garden"]), own_state, "--retention", "2d")
    assert found(own_client, "zeppelin", run=run) == (0, set())
    largest = own_client.get("/api/topics", params={"run": run}).json()[0]["id"]
    assert own_client.get(f"/api/topics/{largest}/posts", params={"run": run}).json()["items"] == []


@pytest.mark.parametrize("window", ["6h", "1w", "none"])
def test_a_replay_with_other_windows_finds_the_same_posts_and_stores_none(
    own_client, own_state, window
):
    run = replayed(own_client, window=window)
    assert found(own_client, "zeppelin", run=run) == (7, {f"{REPEATED} zeppelin"})
    assert found(own_client, "volcano", run=run)[0] == len(VOLCANO_DAYS) * POSTS_A_SUBJECT
    assert found(own_client, "volcano", run=run, group="north")[0] == POSTS_A_SUBJECT
    with Store(own_state / "replays" / str(run) / "state") as store:
        records = b"".join(Table(store.database, b"", Raw).scan())
    assert b"football" in records  # a topic's word
    assert b"=quokka" not in records and REPEATED.encode() not in records


def test_replays_are_bounded(own_client):
    def start(**request):
        return own_client.post("/api/replays", json=request)

    assert start(iterations=2001).status_code == 422
    assert "not a length of time" in start(window="often").json()["detail"]
    assert "no modelled window" in start(start="2025").json()["detail"]
    assert start().json()["run"] == 1
    assert "A replay is running" in start().json()["detail"]
    assert own_client.delete("/api/replays/1").status_code == 200
    assert start().json()["run"] == 2


def test_replays_that_were_cut_short_say_so_and_count_towards_the_limit(own_state):
    with served(own_state) as url:
        httpx.post(f"{url}/api/replays", json={}, timeout=60, trust_env=False)
    job = (own_state / "replays/1/job.json").read_bytes()
    for run in range(2, 9):
        (own_state / f"replays/{run}").mkdir()
        (own_state / f"replays/{run}/job.json").write_bytes(job)
    with (
        served(own_state) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):
        assert client.get("/api/replays").json()[-1]["job"]["error"] == "It was stopped."
        assert "up to 8 replays" in client.post("/api/replays", json={}).json()["detail"]
