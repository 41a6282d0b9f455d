"""Joins the parts of a time that stand in separate fields."""

import re
from datetime import timedelta
from typing import Any

from stream_clda.sources.dates import SPREADSHEET_START
from stream_clda.sources.values import as_text

# A spreadsheet's time of day is a fraction of a day, or a time on its day zero.
_FRACTION = re.compile(r"0[.,](\d|\d{3,})")  # 0.25 is read as 25 past midnight
_TIME_OF_DAY = re.compile(
    r"(?:1899-12-3[01] )?(\d\d?(?:[:.h]\d\d(?!\d)(?![./-]\d{4})|\s*[AaPp]\.?[Mm]).*)"
)
_MIDNIGHT = re.compile(r"[T ]00:00(:00(\.0+)?)?(Z|\+00:00)?$")


def with_calendar(year: Any, month: Any, day: Any = None) -> Any:
    """As much of a date as these give. A weekday is no day, and a month may have its year."""
    year, month, day = (re.sub(r"\.0$", "", as_text(part) or "") for part in (year, month, day))
    if not (year and re.fullmatch(r"\d\d?|[A-Za-z]+", month)):
        return year
    return f"{year}-{month}-{day if day.isdecimal() else 1}"


def with_clock(date: Any, clock: Any) -> str | None:
    """None if `clock` is no time of day, or if `date` has its own."""
    day, time = _MIDNIGHT.sub("", str(date).strip()), str(clock).strip()
    if _FRACTION.fullmatch(time):
        time = str(timedelta(seconds=min(86399, round(float(time.replace(",", ".")) * 86400))))
    found = _TIME_OF_DAY.match(time)
    if not (date and found) or ":" in day:
        return None
    if len(day) == 5 and day.isdecimal():
        day = str((SPREADSHEET_START + timedelta(days=int(day))).date())
    return f"{day} {found[1]}"
