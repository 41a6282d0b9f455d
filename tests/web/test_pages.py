"""Every screen in a real browser. The `page` fixture fails a test on any console error."""

import csv
import re
from itertools import islice

import pytest
from playwright.sync_api import expect

from tests.web.story import LONG_ID, MARKUP, card, model, posts_of, served, topic_about


@pytest.fixture(scope="module")
def volcano(client):
    return topic_about(client, "volcano")


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_label(button).click()
    return download.value.path()


def rows_of(page, button):
    with downloaded(page, button).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def point_at(page, bar):
    """Plotly lays a sheet over its bars, so the mouse goes by position."""
    bar.scroll_into_view_if_needed()
    box = bar.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*middle)
    expect(page.locator(".hovertext")).to_be_visible()
    return middle


def test_now_shows_a_birth_without_loading_the_chart_library(page, url, volcano):
    page.goto(url)
    expect(page.locator("h1")).to_have_text("10 Mar 2024")
    expect(card(page, "Earlier news").locator("li").first).to_contain_text("9 Mar 2024")
    page.get_by_label("Previous window").click()
    news = page.locator(".card.new .highlight", has_text=volcano["label"])
    expect(news.locator("blockquote")).to_contain_text("volcano")
    expect(news.locator(".sparkline")).to_be_visible()
    assert page.evaluate("window.Plotly") is None
    count = news.get_by_role("link", name=re.compile(r"\d+ posts"))
    promised = count.inner_text()
    count.click()
    expect(card(page, "posts").locator("h2")).to_have_text(promised)


def test_it_works_by_keyboard(page, url):
    page.goto(url)
    page.locator("summary.theme-row").first.focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(card(page, "Words")).to_be_visible()
    expect(page.locator("main")).to_be_focused()
    page.keyboard.type("/zeppelin\n")
    expect(page.locator(".post")).to_have_count(1)
    expect(page.locator(".post")).to_contain_text("×7 alike")
    expect(page.locator("mark")).to_have_text("zeppelin")


def test_the_timeline_has_gaps_zooms_and_downloads(page, url):
    page.goto(f"{url}/#/timeline?measure=posts")
    expect(page.locator(".bars").first).to_be_visible()
    rows = rows_of(page, "Download timeline as CSV")
    assert {row["posts"] for row in rows if row["start"].startswith("2024-03-05")} == {""}
    assert downloaded(page, "Download timeline as PNG").read_bytes().startswith(b"\x89PNG")
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.55 * box["width"], box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.99 * box["width"], box["y"] + 100, steps=3)
    page.mouse.up()
    expect(card(page, "curves")).to_contain_text("7 Mar 2024 to 10 Mar 2024")
    page.reload()
    expect(card(page, "curves")).to_contain_text("7 Mar 2024 to 10 Mar 2024")
    page.get_by_text("Zoom out").click()
    expect(card(page, "curves")).to_contain_text("1 Mar 2024 to 10 Mar 2024")


def test_lifespans_sort_and_groups_stand_side_by_side(page, url):
    page.goto(f"{url}/#/timeline")
    first = card(page, "Lifespans").locator("tbody tr").first
    expect(first.locator("td").nth(2)).to_have_text("1 Mar 2024")
    page.get_by_role("link", name="Born").click()
    expect(first.locator("td").nth(2)).to_have_text("9 Mar 2024")
    expect(card(page, "By side").locator("th b")).to_have_text(["north", MARKUP])


def test_a_topic_keeps_its_colour_and_a_bar_opens_its_posts(page, url, volcano):
    page.goto(f"{url}/#/topics?filter=volcano")
    link = page.locator(f"a.topic[href$='/{volcano['id']}']")
    colour = link.locator(".dot").evaluate("dot => getComputedStyle(dot).backgroundColor")
    link.click()
    bar = card(page, "Over time").locator(".point path").last
    expect(bar).to_have_css("fill", colour)
    expect(card(page, "Local topics").locator("td b")).to_have_text(["10 Mar 2024", "9 Mar 2024"])
    page.mouse.click(*point_at(page, bar))
    expect(page.locator(".page-head")).to_contain_text("10 Mar 2024. The most typical")
    word = page.locator(".word", has_text="volcano").first
    expect(word).to_have_css("box-shadow", re.compile(re.escape(colour)))
    first = page.locator(".post").first.get_attribute("data-key")
    page.get_by_label("Next page").click()
    expect(page.locator(".post").first).not_to_have_attribute("data-key", first)


def test_a_post_stays_text_on_the_page_and_in_a_spreadsheet(page, url):
    page.goto(f"{url}/#/search?q=quokka")
    expect(page.locator(".post > p")).to_have_text(f"=quokka {MARKUP}")
    expect(page.get_by_text("Original")).to_have_attribute("href", "https://example.org/1")
    [row] = rows_of(page, "Download posts as CSV")
    assert (row["id"], row["text"]) == (LONG_ID, f"'=quokka {MARKUP}")


def test_a_pasted_text_gets_its_topics(page, url):
    page.goto(f"{url}/#/search?q=nowhere")
    expect(card(page, "Nothing found")).to_be_visible()
    page.get_by_label("Text").fill("Lava and ash from the crater: the volcano's eruption")
    page.get_by_text("Find its topics").click()
    expect(card(page, "Its topics").locator("li").first).to_contain_text("volcano")


def test_a_rename_stays_text_in_a_chart_and_edits_can_be_undone(own_url, volcano, page):
    page.goto(f"{own_url}/#/topic/{volcano['id']}")
    page.get_by_label("New label").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(MARKUP)
    point_at(page, card(page, "Over time").locator(".point path").last)
    expect(page.locator(".hovertext")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Hide", exact=True).click()
    expect(page.locator(".page-head .badge")).to_have_text("hidden")
    page.get_by_role("button", name="Undo hide").click()
    expect(page.locator(".page-head .badge")).not_to_have_text("hidden")
    page.get_by_label("Merge into").select_option(index=2)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".page-head")).to_contain_text(f"Topic {volcano['id']} was merged into it")
    page.locator("#toast").get_by_text("Undo", exact=True).click()
    expect(page.locator("h1")).to_have_text(MARKUP)


def test_the_slider_shows_what_was_known_then(page, url):
    page.goto(f"{url}/#/replay")
    expect(card(page, "Themes")).to_contain_text("volcano")
    page.get_by_label("Time").fill("5")
    expect(page.locator(".player h2")).to_have_text("8 Mar 2024")
    expect(card(page, "Themes")).not_to_contain_text("volcano")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".player h2")).to_have_text("10 Mar 2024")
    page.get_by_role("link", name="Topics", exact=True).click()
    expect(page.locator(".notice")).to_contain_text("As it was known on 11 Mar 2024")


def test_a_topic_shows_its_own_group_among_many_larger_ones(page, tmp_path):
    posts = [post | {"side": f"big-{n}"} for n in range(1, 13) for post in posts_of(n, ["garden"])]
    posts += [post | {"side": "small"} for post in islice(posts_of(1, ["comet"]), 80)]
    state = model(posts, tmp_path / "state", "--window", "none", "--segment-by", "side")
    with served(state) as url:
        page.goto(f"{url}/#/topics")
        page.locator("tr", has_text="comet").locator("a.topic").first.click()
        expect(card(page, "By side").locator("li a")).to_have_text(["small"])
        page.goto("about:blank")


def test_health_gives_the_rejected_record_and_its_reason(page, url):
    page.goto(f"{url}/#/health")
    expect(card(page, "Rejected records").locator("tbody tr")).to_contain_text(["time"])
    expect(card(page, "items").locator("tr", has_text="Rejected").locator(".number")).to_have_text(
        "1"
    )


def test_a_wrong_address_says_why(page, url):
    page.goto(f"{url}/#/topic/999")
    expect(page.locator(".blank")).to_contain_text("There is no topic '999'")
    assert "404" in page.faults.pop()
    page.goto(f"{url}/#/constructor")
    expect(page.locator(".blank")).to_contain_text("There is no such page")


def test_every_page_fits_a_dark_phone(page, url, volcano):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    topical = [f"{name}/{volcano['id']}" for name in ("topic", "posts")]
    for path in ["now", "timeline", "topics", *topical, "search", "replay", "health"]:
        page.goto(f"{url}/#/{path}?q=garden")
        expect(page.locator(f"main > [data-key='{path}'] .card:not(.blank)").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
