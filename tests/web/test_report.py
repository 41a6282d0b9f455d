from playwright.sync_api import expect

from stream_clda.engine.backend import FolderBackend
from tests.web.story import MARKUP, card, cli, model, posts_of, topic_about
from topics_schema.commands import Hide, Merge, Rename


def opened(page, state):
    file = state.with_name("report.html")
    finished = cli("report", "--state", state, "--out", file)
    assert finished.returncode == 0, finished.stderr
    page.context.set_offline(True)
    page.goto(file.as_uri())


def tab(page, name):
    page.locator("nav").get_by_text(name).click()


def test_the_report_works_offline_and_keeps_markup_as_text(page, client, own_state):
    subjects = ("volcano", "baking", "garden", "football")
    volcano, baking, garden, football = (topic_about(client, word) for word in subjects)
    FolderBackend(own_state).send(Rename(int(volcano["id"]), MARKUP))
    FolderBackend(own_state).send(Hide(int(baking["id"])))
    FolderBackend(own_state).send(Merge(int(garden["id"]), int(football["id"])))
    opened(page, own_state)
    expect(page.locator(".bar")).to_contain_text("seed 0")
    page.get_by_label("Previous window").click()
    page.locator(".card.new").get_by_text(MARKUP).click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".bars .point")).to_have_count(9)  # eight days and a gap
    tab(page, "Timeline")
    page.locator(".legend a").first.click()
    expect(card(page, "curves")).to_contain_text("Topics of one theme")
    page.get_by_role("link", name="Born").click()
    expect(card(page, "Lifespans").locator("tbody tr").first).to_contain_text("9 Mar 2024")
    tab(page, "Topics")
    expect(card(page, "topics")).to_contain_text("football")
    expect(page.locator(f"tr[data-key='{baking['id']}']")).to_have_count(0)
    page.locator(f"tr[data-key='{football['id']}'] a.topic").click()
    card(page, "Related topics").get_by_text(garden["label"]).click()
    expect(page.locator(".page-head")).to_contain_text("was merged into it")
    tab(page, "Settings")
    expect(card(page, "Model settings").locator("li", has_text="Window")).to_contain_text("1d")


def test_the_report_runs_no_script_but_its_own(page, own_state):
    opened(page, own_state)
    page.evaluate("markup => { document.body.innerHTML = markup }", MARKUP)
    page.wait_for_function("() => document.querySelector('img').complete")
    assert page.faults
    assert all("Content Security Policy" in fault for fault in page.faults)
    page.faults.clear()


def test_a_state_without_windows_has_every_page(page, tmp_path):
    opened(page, model(posts_of(1, ["garden", "baking"]), tmp_path / "state", "--window", "none"))
    expect(page.locator("h1")).to_have_text("All posts")
    tab(page, "Timeline")
    expect(page.locator("time-chart")).to_contain_text("All posts")
    card(page, "Lifespans").locator("a.topic").first.click()
    expect(card(page, "Typical posts").locator(".post").first).to_be_visible()


def test_a_file_that_cannot_be_written_is_explained(state, tmp_path):
    refused = cli("report", "--state", state, "--out", tmp_path)
    assert refused.returncode == 1
    assert "Choose another --out" in refused.stderr
