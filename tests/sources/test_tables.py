import csv
import io
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from stream_clda.errors import UserError
from stream_clda.sources.bag_of_words import read_ldac, read_uci
from stream_clda.sources.source import ReadOptions
from stream_clda.sources.tables import open_table
from tests.sources.reading import essentials, joined, micros, problems, read
from topics_schema.posts import NO_TIME

HEADER = ["Tweet ID", "Created At", "Text"]
ROWS = [
    ["007", "2020-03-01 12:00:00", 'Café prices, "again"; it’s up'],
    ["1212162042230181889", "2020-03-14 23:59:59", "two\nlines | here"],
    ["3", "2020-04-02 00:00:00", "über alles \\ größer"],
]
EXPECTED = [(name, micros(when + "Z"), text) for name, when, text in ROWS]


def table(rows=(HEADER, *ROWS), **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


FORMS = {
    **{f"delimiter {mark!r}": table(delimiter=mark) for mark in ",;\t|"},
    **{name: table().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "CRLF": table().replace("\n", "\r\n"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "blank rows": table([[], HEADER, ["", "", ""], *ROWS, [], [" "]]),
    "title": table([["Text export of May"], ["Date:", "2020-05-01"], [], HEADER, *ROWS]),
    "Excel's hint": "sep=;\n" + table(delimiter=";"),
    "two files joined": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "trailing delimiters": table([HEADER, *([*row, "", ""] for row in ROWS)]),
    "no header": table(ROWS, delimiter="|"),
    "split date": table(
        [["id", "Date", "Time", "text"], *([a, *b.split(), c] for a, b, c in ROWS)]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_same_posts(saved, form):
    batch = read(saved(FORMS[form], "export.csv"))
    assert (essentials(batch), batch.rejected) == (EXPECTED, [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_an_accent_late_in_a_long_file_is_read(saved, encoding):
    rows = [HEADER, *[["1", "2020-03-01", "plain\n" * 200]] * 2000, *ROWS]
    batch = read(saved(table(rows).encode(encoding), "posts.csv"))
    assert (len(batch.posts), essentials(batch)[-3:]) == (2003, EXPECTED)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("déjà vu", "20°C", "Ångström", "“Zoë’s” naïve idea…")),
        ("Привет, как дела у вас сегодня", "cp1251"),
        ("Zażółć gęślą jaźń, proszę pana", "cp1250"),
        ("今日は天気がいいですね", "shift_jis"),
    ],
)
def test_a_few_accents_are_western_and_other_scripts_are_not(saved, text, encoding):
    path = saved(f"date,text\n2020-03-01,{text}\n".encode(encoding), "posts.csv")
    assert read(path).posts[0].text == text


@pytest.mark.parametrize("written", ["5 min", "03/04/2020"])
def test_a_time_that_is_not_needed_costs_no_post(saved, written):
    path = saved(f"time,text\n{written},bread\n2020-03-01,oven\n", "posts.csv")
    times = [post.time for post in read(path, time_required=False).posts]
    assert times == [NO_TIME, micros("2020-03-01T00:00:00Z")]


@pytest.mark.parametrize("custom", [{}, {"escapechar": "\\", "doublequote": False}])
def test_a_backslash_escapes_only_in_a_file_that_needs_it(saved, custom):
    texts = ['she said \\"hi\\", twice', 'a "quote", and C:\\new']
    rows = [["date", "text"], *(["2020-03-01", text] for text in texts)]
    assert [post.text for post in read(saved(table(rows, **custom), "posts.csv")).posts] == texts


@pytest.mark.parametrize(
    ("header", "cells", "option", "day"),
    [
        ("Year,Month,Day", "2020,3,4", None, "03-04"),
        ("day,month,year", "4.0,3.0,2020.0", "year+month+day", "03-04"),
        ("year,month,day", "2020,March,Monday", None, "03-01"),
        ("year,month", "2020,12", None, "12-01"),
        ("year,month", "2020,", None, "01-01"),
        ("year,month", "2020,12", "year", "01-01"),
    ],
)
def test_a_year_is_joined_with_its_month_and_day(saved, header, cells, option, day):
    path = saved(f"{header},text\n{cells},bread\n", "posts.csv")
    assert read(path, time_field=option).posts[0].time == micros(f"2020-{day}T00:00:00Z")


def test_one_damaged_byte_does_not_change_the_encoding(saved):
    batch = read(saved(table().encode() + b"4,2020-03-01,cut \xe2 and \0\n", "posts.csv"))
    assert essentials(batch)[:3] == EXPECTED
    assert batch.posts[3].text == "cut \ufffd and \0"


def test_a_named_encoding_is_not_second_guessed(saved):
    path = saved("date,text\n2020-03-01,café\n".encode() + b"2020-03-01,cut \xe2\x80\n", "a.csv")
    assert [post.text for post in read(path, encoding="utf-8").posts] == ["café", "cut \ufffd"]


def test_a_stray_quote_or_cell_costs_one_row(saved):
    text = table([["text", "date"], ["a\nb", "2020-03-01"]])
    text += '"open,2020-03-01\nc,2020-03-01\n"d, e",2020-03-01\n"Hi" she said,2020-03-01\n'
    batch = read(saved(text + 'f,g,2020-03-01\nh,never\n"cut', "posts.csv"))
    assert [post.text for post in batch.posts] == ["a\nb", "c", "d, e", '"Hi" she said']
    assert problems(batch) == [
        "line 4: a quote in it is not closed properly",
        "line 8: it has 3 cells, and the table has 2 columns",
        "line 9: its time 'never' cannot be read",
        "line 10: a quote in it is not closed properly",
    ]


def test_rounded_ids_stay_as_they_are_and_lose_no_row(saved):
    rows = [HEADER, *(["5.70306E+17", "24-02-2015 11.35", text] for text in "ab")]
    when = micros("2015-02-24T11:35:00Z")
    assert essentials(read(saved(table(rows), "a.csv"))) == [("5.70306E+17", when, t) for t in "ab"]


def dated(*dates):
    return table([["date", "text"], *([written, "a"] for written in dates)])


@pytest.mark.parametrize(("last", "first"), [("25/04/2020", "04-03"), ("04/25/2020", "03-04")])
def test_the_last_row_can_settle_the_order_of_day_and_month(saved, last, first):
    batch = read(saved(dated(*["03/04/2020"] * 21_000, last), "posts.csv"))
    assert {post.time for post in batch.posts[:-1]} == {micros(f"2020-{first}T00:00:00Z")}


@pytest.mark.parametrize("dates", [["03/04/2020"], ["03/04/2020", "25/04/2020", "04/25/2020"]])
def test_an_order_that_cannot_be_known_needs_an_option(saved, dates):
    path = saved(dated(*dates), "posts.csv")
    with pytest.raises(UserError, match="--date-order"):
        read(path)
    batch = read(path, date_order="day-first")
    assert batch.posts[0].time == micros("2020-04-03T00:00:00Z")
    assert len(batch.rejected) == dates.count("04/25/2020")


@pytest.mark.parametrize(
    "fields",
    [
        {"date": "43891", "hour": "12:00"},
        {"Date": "2020-03-01 00:00:00", "Time": "1899-12-31 12:00:00"},
        {"date": 43891, "time": "0.500"},
        {"date": "1 March 2020", "time": "12 PM"},
        {"date": "2020-03-01", "time": "2020-03-01T12:00:00Z"},
        {"date": "2020-03-01 12:00", "read_time": 1500},
        {"date": "2020-03-01 12:00", "video_time": "3:45"},
        {"created_at": "2020-03-01 12:00", "date": "2020-03-01", "hour": 12},
    ],
)
def test_a_date_and_a_separate_time_of_day(fields):
    [post] = read_table([fields | {"text": "a"}]).posts
    assert post.time == micros("2020-03-01T12:00:00Z")


def test_columns_that_cannot_be_told_apart_need_an_option(saved):
    path = saved(table([[*row, "more words of prose"] for row in ROWS]), "posts.csv")
    with pytest.raises(UserError, match=r"no header.*--text-field"):
        read(path)
    assert essentials(read(path, text_field="3")) == EXPECTED
    with pytest.raises(UserError, match=r"no time field among 'id', 'when', 'text'.*--time-field"):
        read(saved(table([["id", "when", "text"], *ROWS]), "posts.csv"))


def test_a_workbook_gives_the_posts_of_each_sheet(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "posts.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Notes").write("A1", "Exported for the study")
        sheet = book.add_worksheet("Posts")
        sheet.write("B2", "A title")
        rows = [[a, datetime.fromisoformat(b), c] for a, b, c in ROWS]
        for number, row in enumerate([HEADER, *rows, [4, 1583064000, 2024], [5, "never", "a"]], 3):
            sheet.write_row(number, 1, row)
    batch = read(tmp_path / "posts.xlsx")
    assert essentials(batch) == [*EXPECTED, ("4", 1583064000 * 10**6, "2024")]
    assert problems(batch) == ["sheet Posts, row 9: its time 'never' cannot be read"]
    assert "'Notes' is skipped" in caplog.text


def dicts():
    times = [datetime.fromisoformat(when).replace(tzinfo=UTC) for _, when, _ in ROWS]
    more = {"day_seen": date(2020, 5, 1), "score": float("nan"), "tags": ["a"]}
    return [
        {"id": row[0], "time": when, "text": row[2]} | more
        for row, when in zip(ROWS, times, strict=True)
    ]


def read_table(data, **options):
    return joined(open_table(data, ReadOptions(**options)).batches())


@pytest.mark.parametrize(
    "make",
    [
        *(list, iter, pl.DataFrame, pl.LazyFrame, pd.DataFrame),
        lambda rows: pd.DataFrame(rows).set_index("time"),
        lambda rows: pl.DataFrame(rows).with_columns(pl.col("time").dt.convert_time_zone("Japan")),
    ],
)
def test_frames_and_dicts_give_the_same_posts_and_stay_unchanged(make):
    batch = read_table(make(rows := dicts()))
    assert essentials(batch) == EXPECTED
    assert batch.posts[0].fields == {"day_seen": "2020-05-01", "score": None, "tags": ["a"]}
    assert "text" in rows[0]


def test_parquet_keeps_its_types(tmp_path):
    columns = {"id": [2**63 - 1, 2], "date": [date(2020, 3, 1), None], "time": [time(12), None]}
    columns |= {"text": ["a", "b"], "price": [Decimal("1.5")] * 2, "at": [{"on": date.min}] * 2}
    pl.DataFrame(columns).write_parquet(tmp_path / "[a].parquet")
    batch = read(tmp_path / "[a].parquet")
    assert essentials(batch) == [(str(2**63 - 1), micros("2020-03-01T12:00:00Z"), "a")]
    assert batch.posts[0].fields == {"time": "12:00:00", "price": "1.5", "at": {"on": "0001-01-01"}}
    assert problems(batch) == ["row 2: it has no time"]


def test_simple_dicts_are_mended_in_a_copy():
    rows = [{"id": 1, "time": "2020-03-01", "text": "half \ud83d", "big": 2**70}]
    [post] = read_table(rows).posts
    assert (post.text, post.fields) == ("half \ufffd", {"big": str(2**70)})
    assert len(rows[0]) == 4


def test_numpy_values_and_missing_ones():
    row = {"id": np.int64(5), "time": np.datetime64("2020-03-01T12:00", "ns"), "text": np.str_("a")}
    batch = read_table([row, row | {"time": pd.NaT}])
    assert essentials(batch) == [("5", micros("2020-03-01T12:00:00Z"), "a")]
    assert problems(batch) == ["item 2: it has no time"]


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pl.Series])
def test_plain_strings_are_texts_with_no_time(make):
    found = read_table(make(["a", "", "a"]), time_required=False).posts
    assert [(post.time, post.text) for post in found] == [
        (NO_TIME, text) for text in ("a", "", "a")
    ]
    assert len({post.id for post in found}) == 3


def test_bag_of_words_files(saved):
    vocabulary = saved("ant\r\nbee\r\ncat\r\n", "words.txt")
    for reader, text in ((read_ldac, "2 2:5 0:1\n0\n"), (read_uci, "2\n3\n2\n1 1 1\n1 3 5\n")):
        counts, words = reader(saved(text, "counts"), vocabulary)
        assert (counts.toarray().tolist(), words) == ([[1, 0, 5], [0, 0, 0]], ["ant", "bee", "cat"])


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_ldac, "1 0:1\n2 0:1\n", "line 2"),
        (read_ldac, "1 0:-1\n", "line 1"),
        (read_ldac, "1 7:1\n", "has only 1"),
        (read_uci, "1\n1\n2\n1 1 1\n", "as many entries"),
        (read_uci, "1\n1\n1\n1 0 1\n", "outside"),
        (read_uci, "1\n1\n1\n1 a 1\n", "line 4"),
    ],
)
def test_a_broken_bag_of_words_file_is_refused(saved, reader, text, cause):
    with pytest.raises(UserError, match=cause):
        reader(saved(text, "counts"), saved("ant\n", "words.txt"))
