import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_clda.engine.settings import confirm, resolve
from stream_clda.engine.survey import Survey
from stream_clda.engine.watermark import Watermark
from stream_clda.engine.windows import Windows, suitable_window
from stream_clda.errors import UserError
from stream_clda.times import DAY, HOUR, MINUTE, SECOND, parse_time, to_iso
from topics_schema.posts import NO_TIME, Batch, Post

NEW_YORK = "America/New_York"


@pytest.mark.parametrize(
    ("size", "zone", "time", "start", "end"),
    [
        ("1d", "UTC", "2020-02-29T23:59:59Z", "2020-02-29T00:00:00Z", "2020-03-01T00:00:00Z"),
        ("1d", "UTC", "2020-03-01T00:00:00Z", "2020-03-01T00:00:00Z", "2020-03-02T00:00:00Z"),
        ("1mo", "UTC", "2020-03-01T01:00+02:00", "2020-02-01T00:00:00Z", "2020-03-01T00:00:00Z"),
        ("1mo", NEW_YORK, "2020-04-01T03:00Z", "2020-03-01T05:00:00Z", "2020-04-01T04:00:00Z"),
        ("1d", NEW_YORK, "2020-03-08T12:00Z", "2020-03-08T05:00:00Z", "2020-03-09T04:00:00Z"),
        ("1h", NEW_YORK, "2020-11-01T06:30Z", "2020-11-01T06:00:00Z", "2020-11-01T07:00:00Z"),
        ("1h", "Asia/Kolkata", "2020-01-01T00:10Z", "2019-12-31T23:30:00Z", "2020-01-01T00:30:00Z"),
        ("1w", "UTC", "2021-01-03T12:00Z", "2020-12-28T00:00:00Z", "2021-01-04T00:00:00Z"),
        ("1y", "UTC", "1790-01-08", "1790-01-01T00:00:00Z", "1791-01-01T00:00:00Z"),
        ("3mo", "UTC", "1969-12-31", "1969-10-01T00:00:00Z", "1970-01-01T00:00:00Z"),
    ],
)
def test_windows_follow_the_calendar_of_their_zone(size, zone, time, start, end):
    assert tuple(map(to_iso, Windows(size, zone).around(parse_time(time)))) == (start, end)


@given(
    st.sampled_from(["7m", "15m", "1h", "6h", "1d", "1w", "1mo", "1y"]),
    st.sampled_from(["UTC", NEW_YORK, "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia"]),
    st.sampled_from(["1883-11-18", "2011-12-30", "2017-10-15", "2018-02-18", "2020-11-01"]),
    st.integers(-DAY, DAY),
)
def test_windows_tile_time_without_gaps_or_overlaps(size, zone, day, offset):
    windows, time = Windows(size, zone), parse_time(day) + offset
    start, end = windows.around(time)
    assert start <= time < end
    assert windows.around(start) == windows.around(end - 1) == (start, end)
    assert windows.around(end)[0] == end


def test_a_file_gets_a_window_that_suits_its_span_and_volume():
    year, day = range(0, 365 * DAY, HOUR), range(0, DAY, MINUTE)
    assert suitable_window(year, 4_000_000) == "1mo"
    assert suitable_window(year, 100_000_000) == "1w"
    assert suitable_window(day, 10_000_000) == "1h"
    assert suitable_window([*day, -9000 * DAY], 10_000_000) == "1h"


def at(*times):
    return [Post("1", time, "text") for time in times]


def test_a_stray_post_does_not_move_the_watermark():
    clock = 1000 * DAY
    watermark = Watermark(5 * SECOND, clock)
    watermark.observe(at(DAY), clock)
    assert watermark.at(clock) == NO_TIME
    watermark.observe(at(DAY, 900 * DAY, DAY), clock)
    assert watermark.at(clock) == DAY - 5 * SECOND


def test_no_post_closes_a_window_that_the_clock_has_not_passed():
    watermark = Watermark(0, DAY)
    watermark.observe(at(*[DAY + HOUR] * 10), DAY)
    assert watermark.at(DAY) == DAY


def test_after_a_silence_the_clock_closes_windows():
    watermark = Watermark(SECOND, DAY)
    watermark.observe(at(0, 0, 0), DAY)
    assert watermark.at(DAY + MINUTE) == DAY + MINUTE - SECOND


def test_the_paper_preset_yields_to_the_users_own_values():
    settings = resolve({"preset": "paper", "local_topics": "30"})
    assert (settings.local_topics, settings.global_topics, settings.iterations) == (30, 20, 1000)


def test_another_spelling_of_a_setting_is_no_conflict():
    saved = resolve({"window": "1h"})
    assert confirm({"window": "60m", "local_topics": "auto"}, saved) == saved
    with pytest.raises(UserError, match=r"--window 1h.*replay --into NEW_DIR --window 1d"):
        confirm({"window": "24h"}, saved)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("window", "fortnight", "not a length of time"),
        ("window", "0m", "from 1s to 100y"),
        ("timezone", "Mars/Olympus", "not a time zone"),
        *(("timezone", z, "not a time zone") for z in ("localtime", "Factory", "europe/paris")),
        ("local_topics", "0", "from 1 to 1,000"),
        ("seed", -1, "whole number"),
        ("kmeans_start", "lda", "--global-topics"),
        ("preset", "fast", "default or paper"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(name, value, cause):
    with pytest.raises(UserError, match=cause):
        resolve({name: value})


def test_half_a_year_of_chinese_headlines_gets_monthly_windows():
    days = range(parse_time("2024-01"), parse_time("2024-07"), DAY)
    survey = Survey()
    survey.add(Batch([Post("1", day, "春节假期铁路客流创新高") for day in days] * 320))
    assert survey.window == "1mo"
