from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_clda.sources.dates import TimeReader
from stream_clda.sources.records import RecordError
from tests.sources.reading import micros


@pytest.mark.parametrize(
    "written",
    [
        *(1424820930, 1424820930.0, "1424820930.0", 1424820930000, "1424820930000000"),
        *(1424820930 * 10**9, 20150224233530, 42059.98298611111, " 2015-02-24 23:35:30 "),
        "2015-02-25T05:05:30+05:30",
        "2015-02-24 23:35:30 UTC",
        "2015-02-24 15:35:30 -0800",
        "2015/02/24 23:35:30",
        "20150224T233530Z",
        "Tue Feb 24 23:35:30 +0000 2015",
        "Tue, 24 Feb 2015 18:35:30 EST",
        "Wed Feb 25 2015 00:35:30 GMT+0100 (Central European Time)",
        "February 24, 2015 at 11:35:30 PM",
        "11:35:30 PM 24 Feb 2015",
        "2/24/15 11:35:30 pm",
        "24.02.2015 23.35.30",
        "2015年2月24日23:35:30",
        "2015년 2월 24일 23:35:30",
        "24-Feb-2015 23:35:30.000",
    ],
)
def test_spellings_of_one_moment(written):
    assert TimeReader().read(written) == 1424820930 * 10**6


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("1790-01-08", "1790-01-08"),
        (-315619200, "1960-01-01"),
        (1987, "1987-01-01"),
        ("20200301", "2020-03-01"),
        ("2020-03", "2020-03-01"),
        ("March 2020", "2020-03-01"),
        ("3/3/2020 12:00 AM", "2020-03-03"),
    ],
)
def test_days_months_and_years_stand_for_their_start(written, day):
    assert TimeReader().read(written) == micros(day + "T00:00:00Z")


@pytest.mark.parametrize(
    "written",
    ["", "12:30", "May 5", "2020-02-30", "1 Mar 2020 10:00 IST", 0, True, [1], 1e999, "9" * 99],
)
def test_what_names_no_moment_is_rejected(written):
    with pytest.raises(RecordError):
        TimeReader().read(written)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2030, 1, 1))
    | st.datetimes(datetime(2020, 3, 8), datetime(2020, 3, 9)),  # the clocks change
    st.sampled_from(["%d/%m/%Y %H:%M:%S.%f", "%b %d %Y %I:%M:%S.%f %p", "%Y/%m/%d %H:%M:%S.%f"]),
)
def test_a_time_with_no_zone_is_in_the_chosen_one(moment, pattern):
    expected = moment.replace(tzinfo=ZoneInfo("America/New_York"), fold=0).astimezone(UTC)
    reader = TimeReader("America/New_York", "day-first")
    assert reader.read(moment.strftime(pattern)) == micros(expected.isoformat())
