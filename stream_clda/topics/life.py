"""What a global topic is doing in the newest window, judged by its own history.

A fit can split, join or miss a subject by chance. So a change in a topic's share counts only
if the use of its words changed too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import sqrt

from stream_clda.topics.talk import Talk, leading_words
from topics_schema.decisions import EventKind, GlobalTopic, TopicState, Window

DORMANT_AFTER = 3  # windows without it, if its words went too
ALWAYS_DORMANT_AFTER = 12
_BASELINE = 6  # appearances
_HABIT = 2  # gaps between those, after which one more is no news
_COMPARED_WINDOWS = 3
_SURGE = 2.0  # times the usual share
_FADE = 0.4
_SIGNIFICANT = 3.0  # standard deviations
_FIT_NOISE = 0.2  # a share varies by about this fraction from fit to fit
_MOVED_WORDS = 3  # of ten

Evidence = dict[str, float]


@dataclass(frozen=True)
class Verdict:
    state: TopicState
    events: tuple[EventKind, ...] = ()
    evidence: Evidence = field(default_factory=dict)


class Judge:
    """`windows` end with the newest. Nothing later is looked at."""

    def __init__(self, windows: Sequence[Window], talk: Callable[[Window], Talk]) -> None:
        self._windows = windows
        self._now = windows[-1]
        self._places = {window.start: place for place, window in enumerate(windows)}
        self._talk = talk

    def birth(self, topic: GlobalTopic) -> Evidence | None:
        """The evidence that a topic's first window brought a new subject, if it did."""
        start = topic.activity.first_seen
        volume = topic.activity.recent.get(start, 0.0)
        if (place := self._places.get(start)) is None:
            return {"posts": round(volume)}
        window = self._windows[place]
        evidence = _size(volume, window)
        if place:
            evidence["words_up"] = self._commoner(topic, [window], self._windows[:place])
        return evidence if evidence.get("words_up", _MOVED_WORDS) >= _MOVED_WORDS else None

    def verdict(self, topic: GlobalTopic) -> Verdict:
        """`topic.state` is the last verdict, which may have been on this same window."""
        activity, now = topic.activity, self._now
        volume = activity.recent.get(now.start, 0.0)
        if activity.first_seen >= now.start:
            return Verdict("new" if topic.state == "new" else "active")
        if not volume and topic.state == "dormant":
            return Verdict("dormant")
        places = [self._places.get(start) for start in activity.recent if start < now.start]
        seen = [self._windows[place] for place in places if place is not None][-_BASELINE:]
        silence = len(self._windows) - 2 - (self._places[seen[-1].start] if seen else -1)
        evidence = _size(volume, now)
        if seen:
            shares = [activity.recent[window.start] / window.posts for window in seen]
            evidence |= _against(shares, volume, now.posts)
        if volume:
            return self._present(topic, seen, silence, evidence)
        return self._absent(topic, seen, evidence | {"windows_absent": silence + 1})

    def _present(
        self, topic: GlobalTopic, seen: list[Window], silence: int, evidence: Evidence
    ) -> Verdict:
        events: tuple[EventKind, ...] = ()
        if topic.state in ("dormant", "returned") and silence >= DORMANT_AFTER:
            events, evidence["windows_absent"] = ("returned",), silence
        ratio, z = evidence.get("ratio", 1.0), evidence.get("z", 0.0)
        if ratio >= _SURGE and z >= _SIGNIFICANT:
            evidence["words_up"] = self._commoner(topic, [self._now], self._windows[:-1])
            if evidence["words_up"] >= _MOVED_WORDS:
                return Verdict("surging", (*events, "surging"), evidence)
        if events:
            return Verdict("returned", events, evidence)
        if ratio <= _FADE and z <= -_SIGNIFICANT / 2 and self._fell(topic, seen, evidence):
            return Verdict("fading", ("fading",), evidence)
        return Verdict("active")

    def _absent(self, topic: GlobalTopic, seen: list[Window], evidence: Evidence) -> Verdict:
        silence = evidence["windows_absent"]
        if not seen or silence >= ALWAYS_DORMANT_AFTER:
            return Verdict("dormant", ("dormant",), evidence)
        if self._comes_and_goes(seen) or not self._fell(topic, seen, evidence):
            return Verdict("fading" if topic.state == "fading" else "active")
        if silence >= DORMANT_AFTER:
            return Verdict("dormant", ("dormant",), evidence)
        return Verdict("fading", ("fading",), evidence)

    def _comes_and_goes(self, seen: list[Window]) -> bool:
        places = [self._places[window.start] for window in seen]
        return sum(later > earlier + 1 for earlier, later in pairwise(places)) >= _HABIT

    def _fell(self, topic: GlobalTopic, seen: list[Window], evidence: Evidence) -> bool:
        evidence["words_down"] = self._commoner(topic, seen, [self._now])
        return evidence["words_down"] >= _MOVED_WORDS

    def _commoner(self, topic: GlobalTopic, here: Sequence[Window], there: Sequence[Window]) -> int:
        """How many of the topic's words are commoner in the last of `here` than of `there`."""
        words = leading_words(topic.words)
        first, second = (
            Talk.pooled(list(map(self._talk, side[-_COMPARED_WINDOWS:]))) for side in (here, there)
        )
        return first.commoner(words, second)


def _size(volume: float, window: Window) -> Evidence:
    return {"posts": round(volume), "share": round(volume / window.posts, 6)}


def _against(shares: list[float], volume: float, posts: int) -> Evidence:
    """Chance, the topic's own swings and the fit's noise all widen what is usual."""
    usual = sum(shares) / len(shares)
    swing = sum([(share - usual) ** 2 for share in shares]) / len(shares)
    deviation = sqrt(usual / posts + swing + (_FIT_NOISE * usual) ** 2)
    return {
        "usual_share": round(usual, 6),
        "ratio": round(volume / posts / usual, 2),
        "z": round((volume / posts - usual) / deviation, 2),
    }
