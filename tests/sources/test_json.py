import gzip
import json
import logging
import subprocess
import sys
import time
from compression import bz2, lzma, zstd
from itertools import islice

import pytest
from msgspec import msgpack

from stream_clda.errors import UserError
from stream_clda.sources.inputs import open_inputs
from stream_clda.sources.source import ReadOptions
from tests.sources.reading import essentials, joined, lines, micros, problems, read, source_of
from topics_schema.posts import NO_TIME, Post, Removal

NOON = "2020-03-01T12:00:00Z"
POSTS = [
    {"id": "007", "time": NOON, "text": "café prices are up – again"},
    {"id": 1212162042230181889, "time": NOON, "text": "two\nlines"},
]
EXPECTED = [
    ("007", 1583064000 * 10**6, "café prices are up – again"),
    ("1212162042230181889", 1583064000 * 10**6, "two\nlines"),
]
LINES = "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in POSTS)


def post(**fields):
    return {"id": "1", "time": NOON, "text": "hello"} | fields


def long_window_zstd(data):
    stream = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return stream.compress(data) + stream.flush()


FORMS = {
    "lines": LINES,
    "no last line break": LINES.strip(),
    "CRLF and blank lines": LINES.replace("\n", "\r\n \r\n"),
    "BOM": LINES.encode("utf-8-sig"),
    "UTF-16": LINES.encode("utf-16"),
    "Windows-1252": LINES.encode("cp1252"),
    "gzip": gzip.compress(LINES.encode()),
    "bzip2": bz2.compress(LINES.encode()),
    "xz": lzma.compress(LINES.encode()),
    "zstd in two frames": b"".join(map(zstd.compress, LINES.encode().splitlines(True))),
    "zstd with a long window": long_window_zstd(LINES.encode()),
    "array": json.dumps(POSTS),
    "indented array": json.dumps(POSTS, indent=2),
    "an array a line": lines(POSTS[:1], POSTS[1:]),
    "indented objects": "".join(json.dumps(post, indent=2) for post in POSTS),
    "wrapper": json.dumps({"count": 2, "posts": POSTS}),
    "indented wrapper": json.dumps({"anything": POSTS}, indent=1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_posts_whatever_the_file_is_called(saved, form):
    batch = read(saved(FORMS[form], "export"))
    assert (essentials(batch), batch.rejected, batch.ignored) == (EXPECTED, [], 0)


def test_a_bad_line_is_rejected_with_its_file_line_and_reason(saved):
    bad = [{"id": "2", "time": NOON}, post(time="soon"), post(time=None), post(text=None), 5]
    path = saved(lines(post(), *bad, post(time=time.time() + 90_000), post(id="9")) + '\n{"id": "1')
    batch = read(path)
    assert [post.id for post in batch.posts] == ["1", "9"]
    assert {rejection.source for rejection in batch.rejected} == {str(path)}
    assert problems(batch) == [
        "line 2: it has no text field among 'id', 'time'. Name it with --text-field",
        "line 3: its time 'soon' cannot be read",
        "line 4: it has no time",
        "line 5: it has no text",
        "line 6: it is not an object with fields",
        "line 7: its time is more than a day ahead of the clock",
        "line 10: it is not valid JSON (Unterminated string starting at column 8)",
    ]
    assert batch.rejected[-1].excerpt == '{"id": "1'


def test_a_broken_element_of_an_indented_array_costs_only_itself(saved):
    text = json.dumps([post(id=name) for name in "abc"], indent=2).replace('"b"', "b")
    batch = read(saved(text, "posts.json"))
    assert [post.id for post in batch.posts] == ["a", "c"]
    assert [rejection.place for rejection in batch.rejected] == ["line 7"]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_array_that_is_cut_off_keeps_every_whole_element(saved, indent):
    posts = [post(id=str(n), text="é" * 300) for n in range(5000)]
    batch = read(saved(json.dumps(posts, indent=indent, ensure_ascii=False)[:-50], "posts.json"))
    assert essentials(batch) == [(str(n), micros(NOON), "é" * 300) for n in range(4999)]
    assert len(batch.rejected) == 1


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_a_cut_off_archive_keeps_its_start_and_says_so(saved, compress):
    packed = compress(lines(*(post(id=str(n**3)) for n in range(20_000))).encode())
    batch = read(saved(packed[: len(packed) // 2]))
    assert 5000 < len(batch.posts) < 15_000
    assert "cut off or damaged" in batch.rejected[-1].reason


def test_other_fields_are_kept_without_a_second_copy_of_the_text(saved):
    record = post(full_text="hello there, in full and at length", lang="en", author=7, tags=["a"])
    record["text"] = "hello there, in full a…"
    assert read(saved(lines(record))).posts == [
        Post("1", micros(NOON), record["full_text"], {"tags": ["a"]}, "en", "7")
    ]


def test_odd_values_are_made_safe_to_store(saved):
    record = post(id=10**30, text="half \ud83d pair", big=2**70, score=float("nan"))
    [stored] = msgpack.decode(msgpack.encode(read(saved(lines(record))).posts), type=list[Post])
    assert (stored.id, stored.text) == (str(10**30), "half \ufffd pair")
    assert stored.fields == {"big": str(2**70), "score": None}


def test_the_fields_are_found_in_any_case_and_reported_once(saved, caplog):
    record = {"Post ID": "1", "createdAt": NOON, "updated_at": 5, "TITLE": "a", "Body": "b"}
    with caplog.at_level(logging.INFO):
        batch = read(saved(lines(record, record | {"more": 1})))
    assert essentials(batch) == [("1", micros(NOON), "a\n\nb")] * 2
    [message] = caplog.messages
    assert message.endswith(
        "text from 'TITLE' and 'Body', time from 'createdAt', id from 'Post ID'"
    )


def test_options_name_nested_fields(saved):
    record = {"Doc": {"words": "hello", "key": 5}, "on": "2020-03-01", "at": "12:00", "u": {"x": 1}}
    options = {"text_field": "doc.words", "id_field": "doc.key", "time_field": "on+at"}
    [found] = read(saved(lines(record)), group_field="U.x", **options).posts
    assert (found.id, found.time, found.text) == ("5", micros(NOON), "hello")
    assert found.fields["U.x"] == 1
    assert "hello" not in str(found.fields)


def test_two_candidate_times_that_disagree_need_an_option(saved):
    path = saved(lines({"text": "a", "created_at": NOON, "timestamp": 1700000000}))
    with pytest.raises(UserError, match=r"'created_at' and 'timestamp'.*--time-field"):
        read(path)
    assert read(path, time_field="timestamp").posts[0].time == 1700000000 * 10**6
    agreeing = saved(lines({"text": "a", "created_at": NOON, "date": "2020-03-01"}))
    assert read(agreeing).posts[0].time == micros(NOON)


def test_a_group_field_must_be_in_some_post(saved):
    path = saved(lines(*[post()] * 30_000, post(Party="D")))
    assert read(path, group_field="party").posts[-1].fields["party"] == "D"
    with pytest.raises(UserError, match="'parti'"):
        next(source_of(path, group_field="parti").batches())


def test_posts_without_ids_get_distinct_lasting_ones_across_a_resume(saved):
    source = source_of(saved(lines(*[{"time": NOON, "text": f"a{n % 7}"} for n in range(50_000)])))
    ids = [post.id for post in joined(source.batches()).posts]
    assert len(set(ids)) == 50_000
    first = next(source.batches())
    assert len(first.posts) <= 20_000
    assert [post.id for post in first.posts + joined(source.batches(first.position)).posts] == ids
    reordered = saved(lines({"time": NOON, "text": "a1"}, {"time": NOON, "text": "a0"}), "b.jsonl")
    assert [post.id for post in read(reordered).posts] == [ids[1], ids[0]]


def test_a_key_changes_with_the_file_and_with_the_options(saved):
    path = saved(LINES)
    keys = {source_of(path).key, source_of(path).key, source_of(path, text_field="id").key}
    assert len(keys | {source_of(saved(LINES * 2)).key}) == 3


def test_plain_edits_and_deletes(saved):
    edits = post(op="edit", version=2), post(op="edit"), post(op="edit", version=3, time="2999")
    deletes = {"op": "delete", "id": 4}, {"op": "delete", "author": "ann"}, {"op": "delete"}
    batch = read(saved(lines(*edits, *deletes)))
    assert batch.posts == [Post("1", micros(NOON), "hello", version=2)]
    assert batch.removals == [Removal("1", below=2), Removal("4"), Removal(author="ann")]
    assert (batch.ignored, [r.place for r in batch.rejected]) == (2, ["line 2", "line 3", "line 6"])


def test_filtered_posts_count_as_ignored(saved):
    texts = {"AI news": "en-US", "said so": "en", "#ai hoy": "es", "東京のAI": None, "東京都": "en"}
    path = saved(lines(*(post(text=text, lang=lang) for text, lang in texts.items())))
    batch = read(path, languages=("en",), keywords=("ai", "京"))
    assert ([post.text for post in batch.posts], batch.ignored) == (
        ["AI news", "東京のAI", "東京都"],
        2,
    )


def test_texts_need_no_time_when_none_is_required(saved):
    texts = ["Good content, good time", "one, two, three", '"Quoted" too']
    for path in (
        saved("\n\n".join(texts), "texts.txt"),
        saved(lines(*({"text": t} for t in texts))),
    ):
        found = read(path, time_required=False).posts
        assert [(post.time, post.text) for post in found] == [(NO_TIME, text) for text in texts]
    with pytest.raises(UserError, match="--window none"):
        read(path.with_name("texts.txt"))


def test_folders_and_globs_give_each_data_file_once(saved, tmp_path):
    for name in ("a.jsonl", "in/b.csv", "in/tweets.js", "in/like.js", "README.txt", ".c.json"):
        saved("", name)
    sources = open_inputs([str(tmp_path), str(tmp_path / "**/*.csv")], ReadOptions())
    names = ("a.jsonl", "in/b.csv", "in/tweets.js")
    assert [source.name for source in sources] == [str(tmp_path / name) for name in names]
    with pytest.raises(UserError, match="no file or folder"):
        open_inputs([str(tmp_path / "*.tsv")], ReadOptions())


def test_standard_input_gives_a_post_before_it_ends_and_imports_little():
    program = """
import sys
from tests.sources.reading import source_of
for batch in source_of("-").batches():
    heavy = {"aiohttp", "chardet", "clevercsv", "polars", "numpy"} & set(sys.modules)
    print([post.id for post in batch.posts], [r.place for r in batch.rejected], *heavy, flush=True)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as child:
        child.stdin.write(lines(post()) + '{"cut')
        child.stdin.flush()
        assert list(islice(child.stdout, 1)) == ["['1'] []\n"]
        assert child.communicate()[0] == "[] ['line 2']\n"


def test_lines_that_were_copied_out_of_an_array_are_read(saved):
    batch = read(saved('{"time": "2020-03-01", "text": "a"},\n{"time": "2020-03-01",\n', "a.jsonl"))
    assert ([post.text for post in batch.posts], len(batch.rejected)) == (["a"], 1)
