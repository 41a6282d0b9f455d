"""Calendar windows in a time zone."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from stream_clda.times import DAY, HOUR, UNITS, split_duration, to_datetime, to_micros
from topics_schema.posts import NO_TIME

NO_WINDOW = "none"
_MONTHS = {"mo": 1, "y": 12}
_A_MONDAY = datetime(1970, 1, 5)

_AUTOMATIC_SIZES = ("15m", "1h", "6h", "1d", "1w", "1mo", "3mo", "1y", "10y")
_GOOD_VOLUME = 300_000  # in a window. In bytes of UTF-8, as a Chinese character says more
_GOOD_WINDOW_COUNT = 60


class Windows:
    """Windows of over an hour follow the wall clock, and weeks start on Monday.

    Shorter ones count elapsed time from midnight, so a repeated hour gets its own windows.
    """

    def __init__(self, size: str, timezone: str) -> None:
        self._timezone = timezone
        self._count, self._unit = (0, "s") if size == NO_WINDOW else split_duration(size)
        self._length = self._count * UNITS[self._unit]

    def around(self, time: int) -> tuple[int, int]:
        """The start and end of the window that holds a time."""
        if not self._length:
            return NO_TIME, NO_TIME
        if self._unit in _MONTHS:
            return self._by_months(time, self._count * _MONTHS[self._unit])
        if self._length > HOUR:
            return self._by_wall_clock(time, self._length)
        midnight, next_midnight = self._by_wall_clock(time, DAY)
        start = time - (time - midnight) % self._length
        return start, min(start + self._length, next_midnight)

    def _by_months(self, time: int, months: int) -> tuple[int, int]:
        local = to_datetime(time, self._timezone)
        return self._enclosing(
            time,
            (local.year * 12 + local.month - 1) // months,
            lambda index: datetime(index * months // 12, index * months % 12 + 1, 1),
        )

    def _by_wall_clock(self, time: int, length: int) -> tuple[int, int]:
        step = timedelta(microseconds=length)
        local = to_datetime(time, self._timezone).replace(tzinfo=None)
        return self._enclosing(
            time, (local - _A_MONDAY) // step, lambda index: _A_MONDAY + index * step
        )

    def _enclosing(
        self, time: int, index: int, wall_time: Callable[[int], datetime]
    ) -> tuple[int, int]:
        """Near a clock change, the guessed index can be off."""

        def boundary(index: int) -> int:
            return to_micros(wall_time(index).replace(tzinfo=ZoneInfo(self._timezone)))

        while boundary(index) > time:
            index -= 1
        while boundary(index + 1) <= time:
            index += 1
        return boundary(index), boundary(index + 1)


def suitable_window(times: Sequence[int], volume: int) -> str:
    """The smallest size that gives well-filled windows, and few enough to take in at a glance.

    `times` samples the input. Only windows that hold a post count, so gaps and strays do not.
    """
    wanted = min(max(volume // _GOOD_VOLUME, 2), _GOOD_WINDOW_COUNT)
    ordered = sorted(time for time in times if time != NO_TIME)
    for size in _AUTOMATIC_SIZES:
        windows, covered = Windows(size, "UTC"), 0
        for _ in range(wanted):
            if covered < len(ordered):
                covered = bisect_left(ordered, windows.around(ordered[covered])[1])
        if covered == len(ordered):
            return size
    return _AUTOMATIC_SIZES[-1]
