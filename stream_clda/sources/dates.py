"""Times in the spellings that exports use, as microseconds."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import Any, Literal
from zoneinfo import ZoneInfo

from stream_clda.sources.records import AmbiguityError, RecordError
from stream_clda.times import DAY, HOUR, SECOND, to_micros

DateOrder = Literal["day-first", "month-first"]

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_COMPACT_DATE = re.compile(r"(1[789]|20)\d\d(0[1-9]|1[012])[0-3]\d(\d{6})?")  # 20200301
_DAY_AND_MONTH = re.compile(r"(?<![\w:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d:])")
_EAST_ASIAN_DATE = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일] ?")
_CLOCK = re.compile(
    r"[\sT]([01]?\d|2[0-3])[:.h]([0-5]\d)(?:[:.]([0-5]\d)(?:[.,](\d+))?)?(?![.:]?\d)", re.ASCII
)
# JavaScript writes "GMT+0100 (CET)", which dateutil would take for an hour west, as POSIX does.
_AROUND_OFFSET = re.compile(r"(?:GMT|UTC)(?=[-+]\d)|(?<=\d) \([\w ]+\)$")
_ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
}
_HOURS = {
    f"{hour:0{width}}": (" 12:00" if hour >= 12 else " 00:00", hour % 12 * HOUR)
    for hour in range(24)
    for width in (1, 2)
}
_SIXTIETHS = {f"{count:02}": count * SECOND for count in range(60)}
SPREADSHEET_START = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119
_LONGEST = 80
_ORDER_FIX = "Add --date-order day-first or --date-order month-first"
_MICROSECOND = timedelta(microseconds=1)


class TimeReader:
    """Unless `order` is given, `find_order` is asked for it when a date first needs one."""

    def __init__(
        self,
        zone: str = "UTC",
        order: DateOrder | None = None,
        find_order: Callable[[], DateOrder | None] = lambda: None,
    ) -> None:
        self._zone = ZoneInfo(zone)
        self._order = order
        self._find_order = cache(find_order)
        self._half_day = lru_cache(2**15)(self._parse_half_day)
        self.may_doubt = False  # it has met values of a kind that can prove ambiguous

    def read_many(self, values: list[Any]) -> list[int]:
        with suppress(TypeError, ValueError, KeyError):
            if {value[4:5] for value in values} == {"-"}:
                moments = map(datetime.fromisoformat, values)  # one with no zone is a TypeError
                return list(map(to_micros, moments))
        return list(map(self.read, values))

    def read(self, value: Any) -> int:
        try:
            if type(value) is not str:
                return self._from_number(value)
            if value[4:5] != "-":
                return self._from_text(value.strip())
            try:
                moment = datetime.fromisoformat(value)
            except ValueError:
                return self._from_text(value.strip())
            if moment.tzinfo is None:
                moment = moment.replace(tzinfo=self._zone)
            return to_micros(moment)
        except RecordError:
            raise
        except ValueError, OverflowError:
            raise RecordError(f"its time {str(value)[:_LONGEST]!r} cannot be read") from None

    def _from_number(self, number: float) -> int:
        """The size of a number tells its unit."""
        if type(number) not in (int, float) or not abs(number) < 1e19:
            raise ValueError
        size = abs(number)
        if 1e8 <= size < 1e11:
            return round(number * SECOND)
        if _COMPACT_DATE.fullmatch(digits := str(number)):
            return self._local(datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}"))
        if size >= 1e17:
            return int(number) // 1000
        if size >= 1e5:
            return round(number * (SECOND if size < 1e11 else 1000 if size < 1e14 else 1))
        if int(number) in _SPREADSHEET_DAYS:
            seconds = round(number * DAY / SECOND)
            return self._local(SPREADSHEET_START + timedelta(seconds=seconds))
        if number not in range(1000, 3000):
            raise ValueError
        return self._local(datetime(int(number), 1, 1))

    def _from_text(self, text: str) -> int:
        if len(text) > _LONGEST:
            raise ValueError
        if not text.isascii():
            text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3 ", text).strip()
        if " " not in text and (number := _NUMBER.fullmatch(text)):
            whole = number.lastindex is None
            return self._from_number(int(text) if whole else float(text.replace(",", ".")))
        # dateutil is slow, so it reads each half day once, and the clock is added to that.
        parts = _CLOCK.split(text, 1)
        if len(parts) == 1:
            return self._half_day(text)[1]
        before, hour, minute, second, fraction, after = parts
        half, hours = _HOURS[hour]
        start, micros, steady = self._half_day(before + half + after)
        clock = hours + _SIXTIETHS[minute] * 60 + _SIXTIETHS[second or "00"]
        if fraction:
            clock += int(fraction[:6].ljust(6, "0"))
        return micros + clock if steady else self._local(start + clock * _MICROSECOND)

    def _parse_half_day(self, text: str) -> tuple[datetime, int, bool]:
        """Its start, and whether the clocks stay unchanged until its end."""
        start = self._parse(text)
        micros = self._local(start)
        return start, micros, self._local(start + timedelta(hours=12)) - micros == DAY // 2

    def _parse(self, text: str) -> datetime:
        from dateutil import parser

        moment = parser.parse(
            _AROUND_OFFSET.sub("", text),
            default=datetime.min,
            dayfirst=self._is_day_first(text),
            tzinfos=_named_zone,
        )
        if moment.year == datetime.min.year:
            raise ValueError
        return moment

    def _is_day_first(self, text: str) -> bool:
        date = _DAY_AND_MONTH.search(text)
        self.may_doubt |= bool(date and not self._order)
        if not date or int(date[1]) == int(date[3]):
            return False
        own = _order_shown(date)
        order = self._order or self._find_order() or own
        if order is None:
            raise AmbiguityError(f"the date {date[0]} could be day or month first. {_ORDER_FIX}")
        if own not in (None, order):
            if self._order:
                raise RecordError(f"its date {date[0]} is not {order}")
            raise AmbiguityError(f"the date {date[0]} is {own}, and others are not. {_ORDER_FIX}")
        return order == "day-first"

    def _local(self, moment: datetime) -> int:
        return to_micros(moment if moment.tzinfo else moment.replace(tzinfo=self._zone))


def date_order_of(values: Iterable[Any]) -> DateOrder | None:
    """The order of the first date in a column that has a day past the 12th."""
    texts = (value[:_LONGEST] for value in values if isinstance(value, str))
    orders = map(_order_shown, filter(None, map(_DAY_AND_MONTH.search, texts)))
    return next(filter(None, orders), None)


def _order_shown(date: re.Match[str]) -> DateOrder | None:
    first, second = int(date[1]), int(date[3])
    if second <= 12 < first <= 31:
        return "day-first"
    return "month-first" if first <= 12 < second <= 31 else None


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    if name not in _ZONE_HOURS:
        raise RecordError(f"its time zone {name} is unknown, or has several meanings")
    return timezone(timedelta(hours=_ZONE_HOURS[name]))
