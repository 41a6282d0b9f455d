import os
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.story import model, served, story

expect.set_options(timeout=60_000)  # a busy machine, or a first fit that has to compile


@pytest.fixture(scope="package")
def state(tmp_path_factory):
    """Shared, so no test changes it."""
    return model(story(), tmp_path_factory.mktemp("web") / "state", "--segment-by", "side")


@pytest.fixture(scope="package")
def url(state):
    with served(state) as address:
        yield address


@pytest.fixture(scope="package")
def client(url):
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def own_state(state, tmp_path):
    return shutil.copytree(state, tmp_path / "state")


@pytest.fixture
def own_url(own_state):
    with served(own_state) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    """Playwright holds this thread's event loop, which tests in other modules need."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails its test on a console error, on markup that ran, or on a request to another host."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, faults = context.new_page(), []
        local = ("http://127.0.0.1:", "file:", "blob:", "data:")
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
        page.faults = faults
        yield page
        assert page.evaluate("window.hacked") is None
        assert faults == []
