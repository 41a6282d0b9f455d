"""When a closed segment is worth a fit. Times here are seconds on a monotonic clock."""

from collections.abc import Collection

from stream_clda.store.records import Segment
from topics_schema.models import SegmentId

_CALM = 1.0  # a segment is fitted once it has hardly grown for this long
_GROWTH = 1.02
_REST = 3  # after a small refit, others wait this many times as long as it took
_LONGEST_PAUSE = 600.0  # between two small refits of one segment


def is_urgent(segment: Segment) -> bool:
    """Its first fit, or a refit with a quarter of its posts new. The merger waits for these."""
    return segment.fitted_digest is None or 4 * segment.pending >= segment.posts


class Schedule:
    """Each refit adds to logs that never expire, so a restless segment's come ever more rarely."""

    def __init__(self) -> None:
        self._sizes: dict[SegmentId, tuple[int, float]] = {}  # and since when
        self._pauses: dict[SegmentId, tuple[float, float]] = {}  # its length and its end
        self._rested = 0.0

    def calm(self, segments: Collection[Segment], now: float) -> list[Segment]:
        """Those that have stopped filling up, as they do in a shuffled backfill."""
        old, self._sizes = self._sizes, {}
        for segment in segments:
            size, since = old.get(segment.id, (segment.posts, now))
            grew = segment.posts > size * _GROWTH
            self._sizes[segment.id] = (segment.posts, now) if grew else (size, since)
        return [segment for segment in segments if now - self._sizes[segment.id][1] >= _CALM]

    def next_refit(self, segments: Collection[Segment], now: float) -> Segment | None:
        """The small refit whose turn it is, if there is time for one."""
        if now < self._rested or not segments:
            return None
        end, chosen = min((self._pauses.get(s.id, (0, 0.0))[1], s.id) for s in segments)
        return next(s for s in segments if s.id == chosen) if end <= now else None

    def refitted(self, segment: SegmentId, seconds: float, now: float) -> None:
        self._rested = now + _REST * seconds
        self._pauses = {id_: p for id_, p in self._pauses.items() if now < p[1] + _LONGEST_PAUSE}
        pause = min(2 * self._pauses.get(segment, (_CALM / 2, 0))[0], _LONGEST_PAUSE)
        self._pauses[segment] = (pause, now + pause)
