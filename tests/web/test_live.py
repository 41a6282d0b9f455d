import json
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.web.story import card, model, posts_of, started


def test_a_new_window_arrives_without_losing_the_readers_place(own_state, own_url, page):
    page.set_viewport_size({"width": 1280, "height": 400})
    page.goto(own_url)
    key = page.locator("details.theme", has_text="football").first.get_attribute("data-key")
    theme = page.locator(f"details.theme[data-key='{key}']")
    theme.locator("summary").click()
    page.get_by_label("Search for a word").fill("half a wor")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    place = theme.bounding_box()["y"]
    model(posts_of(11, ["garden", "football", "baking", "comet"]), own_state)
    expect(page.locator("h1")).to_have_text("11 Mar 2024")
    expect(page.locator(".card.new")).to_contain_text("comet")
    expect(theme).to_have_attribute("open", "")
    expect(page.get_by_label("Search for a word")).to_have_value("half a wor")
    expect(page.get_by_label("Search for a word")).to_be_focused()
    assert page.evaluate("scrollY") > 0
    assert abs(theme.bounding_box()["y"] - place) < 60  # the new theme may come before it


def test_a_new_stream_says_what_it_waits_for_then_marks_provisional_figures(page, tmp_path):
    options = ["--window", "10y", "--local-topics", "3", "--lateness", "0s"]
    with started("run", "-", "--serve", "--state", tmp_path / "state", *options) as (writer, url):

        def send(time):
            for post in posts_of(1, ["garden", "football", "baking"]):
                print(json.dumps(post | {"time": time}), file=writer.stdin, flush=True)

        page.goto(url)
        expect(page.locator(".blank")).to_contain_text("Waiting for the first posts")
        send(datetime.now(UTC).isoformat())
        expect(page.locator(".blank")).to_contain_text("Posts in it so far: 360")
        send("2004-03-01T00:00:00Z")
        expect(card(page, "Open window")).to_contain_text("provisional")
        expect(card(page, "Open window")).to_contain_text("360 posts so far")
        page.goto("about:blank")


def test_the_demo_is_labelled_and_moves_and_its_page_outlasts_it(page, tmp_path):
    with started("demo", "--state", tmp_path / "state") as (writer, url):
        page.goto(url)
        expect(page.locator(".notice")).to_contain_text("Simulated stream")
        expect(card(page, "Themes")).to_be_visible()
        expect(page.locator("h1")).not_to_have_text(page.locator("h1").inner_text())
        expect(page.locator(".pulse")).to_have_text("Live")
        assert page.faults == []
        writer.kill()
        expect(page.locator(".pulse")).to_have_text("No answer")
        expect(card(page, "Themes")).to_be_visible()
        page.goto("about:blank")
        page.faults[:] = [fault for fault in page.faults if "net::ERR_" not in fault]
