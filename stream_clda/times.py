"""Times and durations, between text and microseconds."""

import re
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from stream_clda.errors import UserError
from topics_schema.posts import NO_TIME

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
FOREVER = -NO_TIME
# Months and years are nominal here. Windows count them by the calendar.
UNITS = {
    "s": SECOND,
    "m": MINUTE,
    "h": HOUR,
    "d": DAY,
    "w": 7 * DAY,
    "mo": 30 * DAY,
    "y": 365 * DAY,
}

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def now() -> int:
    return time.time_ns() // 1000


def to_utc(micros: int) -> datetime:
    return _EPOCH + _MICROSECOND * micros


def to_datetime(micros: int, zone: str = "UTC") -> datetime:
    return to_utc(micros).astimezone(ZoneInfo(zone))


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_iso(micros: int, zone: str = "UTC") -> str | None:
    if micros == NO_TIME:
        return None
    return to_datetime(micros, zone).isoformat().replace("+00:00", "Z")


def parse_time(text: str, zone: str = "UTC") -> int:
    """Read an ISO 8601 time. A year, month or day stands for its start."""
    whole = text + "-01-01"[len(text) - 4 :] if re.fullmatch(r"\d{4}(-\d\d)?", text) else text
    try:
        moment = datetime.fromisoformat(whole)
    except ValueError:
        raise UserError(
            f"{text!r} is not a time. Write it like 2020-06, 2020-06-01 or 2020-06-01T12:00:00Z."
        ) from None
    return to_micros(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone)))


def split_duration(text: str) -> tuple[int, str]:
    match = re.fullmatch(r"(\d{1,6}) ?(s|m|h|d|w|mo|y)", text.strip())
    if not match:
        raise UserError(
            f"{text!r} is not a length of time. Write it like 30s, 15m, 1h, 1d, 1w, 1mo or 1y."
        )
    return int(match[1]), match[2]


def parse_duration(text: str) -> int:
    count, unit = split_duration("0s" if text == "0" else text)
    return count * UNITS[unit]
