import gzip
import json
import tracemalloc
import zipfile
from compression import zstd

import pytest
import xlsxwriter

from stream_clda.errors import UserError
from tests.sources.reading import lines, problems, read

MB = 2**20
POST = {"id": "1", "time": "2020-03-01", "text": "hello"}


def nested(depth):
    return json.dumps(POST)[:-1] + ', "deep": ' + "[" * depth + "]" * depth + "}"


@pytest.mark.parametrize("name", ["posts.jsonl", "posts.json", "posts.csv"])
def test_a_record_over_the_limit_is_rejected_and_its_neighbours_are_kept(saved, name):
    posts = [POST, POST | {"text": "a" * 10 * MB}, POST | {"text": "b" * MB}]
    content = {
        "posts.jsonl": lines(*posts),
        "posts.json": json.dumps(posts, indent=1),
        "posts.csv": "id,time,text\n" + "".join(",".join(post.values()) + "\n" for post in posts),
    }
    batch = read(saved(content[name], name))
    assert [len(post.text) for post in batch.posts] == [5, MB]
    assert ["limit of 8 MB" in problem for problem in problems(batch)] == [True]


LONG_POSTS = [POST | {"id": str(number), "text": "a" * 100_000} for number in range(120)]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "wrapper",
    [
        {"anything": LONG_POSTS},
        {"anything": LONG_POSTS[:85]},
        {"users": [{"name": "ann"}], "messages": LONG_POSTS, "next": {"pages": [{}]}, "count": 1},
    ],
)
def test_the_limit_is_on_each_post_of_a_wrapper(saved, wrapper, indent):
    posts = wrapper.get("anything", LONG_POSTS)
    batch = read(saved(json.dumps(wrapper, indent=indent) + "\n" + lines(POST), "posts.json"))
    assert [post.id for post in batch.posts] == [post["id"] for post in [*posts, POST]]
    assert batch.rejected == []


@pytest.mark.parametrize(("lost", "kept"), [(2, 120), (500, 119)])
def test_a_large_wrapper_that_is_cut_off_says_so(saved, lost, kept):
    batch = read(saved(json.dumps({"posts": LONG_POSTS})[:-lost], "posts.json"))
    assert len(batch.posts) == kept
    assert ["the rest cannot be read" in problem for problem in problems(batch)] == [True]


@pytest.mark.parametrize("form", ["{}\n{}\n{}\n{}\n", "[\n{},\n{},\n{},\n{}\n]"])
def test_nesting_past_the_limit_is_rejected(saved, form):
    batch = read(saved(form.format(nested(199), nested(200), nested(100_000), nested(1))))
    assert len(batch.posts) == 2
    assert ["200 levels" in problem for problem in problems(batch)] == [True, True]


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
@pytest.mark.parametrize("start", [b'{"text": "', b'[{"text": "', b"time,text\n2020-03-01,"])
def test_a_gigabyte_on_one_line_is_refused_in_bounded_memory(saved, compress, start):
    path = saved(compress(start + b"a b " * 300_000) + compress(b"a" * MB) * 1024, "posts")
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="limit of 8 MB"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 80 * MB
    finally:
        tracemalloc.stop()


def test_a_sheet_with_a_far_away_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "posts.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD2000", "stray")
    with pytest.raises(UserError, match="20,000,000 cells"):
        read(tmp_path / "posts.xlsx")


def test_files_of_other_kinds_are_refused_with_the_cause(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("tweets.js", "")
    for path, cause in (
        (tmp_path / "archive.zip", "Unpack it"),
        (saved(b"\x89PNG\r\n" + bytes(range(256)) * 9, "image.png"), "not text"),
        (saved(b"PAR1 cut short", "posts.parquet"), "not a readable Parquet"),
        (saved(b"\x1f\x8b\x08 damaged", "posts.gz"), "damaged"),
    ):
        with pytest.raises(UserError, match=cause):
            read(path)
