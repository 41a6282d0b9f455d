import httpx
import pytest
from playwright.sync_api import expect

from stream_clda.engine.backend import FolderBackend
from tests.web.story import LONG_ID, card, served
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
    expect(card(page, "posts")).to_contain_text("There are no stored posts here")
    page.get_by_text("Back to the live run").click()
    page.get_by_label("Delete replay 1").click()
    expect(card(page, "Replays")).to_have_count(0)
    assert not (own_state / "replays" / "1").exists()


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
