"""How far event time has got in a live stream."""

from collections import deque
from collections.abc import Sequence
from statistics import median_low

from stream_clda.times import SECOND
from topics_schema.posts import NO_TIME, Post

DEFAULT_LATENESS = 5 * SECOND
IDLE_AFTER = 3 * SECOND
_SAMPLE = 63  # of the latest posts
_ENOUGH = 3  # to outvote one stray post


class Watermark:
    """The clock, less the usual delay of recent posts, less the allowed lateness.

    The delay is a median, so a stray post does not become "now". It is never negative, so no post
    closes a window that the clock has not passed. After a silence, the clock alone counts.
    """

    def __init__(self, lateness: int, now: int) -> None:
        self._lateness = lateness
        self._delays: deque[int] = deque(maxlen=_SAMPLE)
        self._last_heard = now

    def observe(self, posts: Sequence[Post], now: int) -> None:
        if posts:
            self._delays.extend(now - post.time for post in posts[-_SAMPLE:])
            self._last_heard = now

    def at(self, now: int) -> int:
        if now - self._last_heard >= IDLE_AFTER:
            return now - self._lateness
        if len(self._delays) < _ENOUGH:
            return NO_TIME
        return now - max(0, median_low(self._delays)) - self._lateness


class OrderedWatermark:
    """For a stream that is known to come in time order, such as a paced replay."""

    def __init__(self) -> None:
        self._newest = NO_TIME

    def observe(self, posts: Sequence[Post], now: int) -> None:
        self._newest = max([self._newest, *(post.time for post in posts)])

    def at(self, now: int) -> int:
        return min(self._newest, now)
