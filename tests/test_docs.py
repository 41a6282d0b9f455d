"""The manual's examples run, and its links lead somewhere."""

import gzip
import re
import shlex
from pathlib import Path

import pytest

from tests.support import cli, posts_over, write_posts

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Commands on these pages need only posts.jsonl. Elsewhere, only their options are checked.
SELF_CONTAINED = {"README.md", "settings.md", "replay.md", "exports.md", "evaluation.md"}
ENDLESS_OR_REMOTE = re.compile(r"serve|demo|bluesky|mastodon|--broker|--webhook")


def blocks(page, *languages):
    pattern = rf"^```(?:{'|'.join(languages)})\n(.*?)^```"
    return re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh", "bash", "console")).replace("\\\n", " ").splitlines()
    found = (re.search(r"\bstream-clda ([^|>&]*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ap.dat").write_text("2 0:1 1:2\n1 1:3\n")
    (tmp_path / "docword.kos.txt.gz").write_bytes(gzip.compress(b"2\n2\n2\n1 1 1\n2 2 3\n"))
    for name in ("vocab.txt", "vocab.kos.txt"):
        (tmp_path / name).write_text("bread\ntrain\n")
    return write_posts(tmp_path / "posts.jsonl", posts_over(5)).parent


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_work(page, folder):
    examples = commands(page)
    if examples[0][0] != "run" and page.name in SELF_CONTAINED:
        cli("run", "posts.jsonl", "--window", "1d")
    for arguments in examples:
        if page.name in SELF_CONTAINED and not ENDLESS_OR_REMOTE.search(" ".join(arguments)):
            cli(*arguments)
        else:
            assert "Usage:" in cli(*arguments, "--help")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, folder):
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
