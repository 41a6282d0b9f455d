"""What a global topic is doing in the newest window, judged by its own history."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt

from topics_schema.decisions import Activity, EventKind, TopicState, Window

DORMANT_AFTER = 3  # windows without it
_BASELINE = 6  # appearances
_SURGE = 2.0  # times the usual share
_FADE = 0.4
_SIGNIFICANT = 3.0  # standard deviations
_FIT_NOISE = 0.25  # a share varies by about this fraction from fit to fit


@dataclass(frozen=True)
class Verdict:
    state: TopicState
    events: tuple[EventKind, ...] = ()
    evidence: dict[str, float] = field(default_factory=dict)


def judge(activity: Activity, windows: Sequence[Window]) -> Verdict:
    """`windows` end with the newest. Nothing later is looked at."""
    now = windows[-1]
    seen = [place for place, window in enumerate(windows[:-1]) if window.start in activity.recent]
    silence = len(windows) - 2 - (seen[-1] if seen else -1)
    volume = activity.recent.get(now.start, 0.0)
    evidence = {"posts": round(volume), "share": round(volume / now.posts, 6)}
    if volume and activity.first_seen == now.start:
        return Verdict("new", ("born",), evidence)
    shares = [activity.recent[windows[p].start] / windows[p].posts for p in seen[-_BASELINE:]]
    if shares:
        evidence |= _against(shares, volume, now.posts)
    if not volume:
        return _absent(
            silence + 1 if seen else max(silence + 1, DORMANT_AFTER), len(seen), evidence
        )
    returned = silence >= DORMANT_AFTER
    events: tuple[EventKind, ...] = ("returned",) if returned else ()
    if returned:
        evidence["windows_absent"] = silence
    if shares and evidence["ratio"] >= _SURGE and evidence["z"] >= _SIGNIFICANT:
        return Verdict("surging", (*events, "surging"), evidence)
    if returned:
        return Verdict("returned", events, evidence)
    if shares and evidence["ratio"] <= _FADE and evidence["z"] <= -_SIGNIFICANT / 2:
        return Verdict("fading", ("fading",), evidence)
    return Verdict("active")


def _absent(silence: int, appearances: int, evidence: dict[str, float]) -> Verdict:
    evidence["windows_absent"] = silence
    if silence >= DORMANT_AFTER:
        return Verdict("dormant", ("dormant",), evidence)
    return Verdict("fading", ("fading",) if appearances else (), evidence)


def _against(shares: list[float], volume: float, posts: int) -> dict[str, float]:
    """Chance, the topic's own swings and the fit's noise all widen what is usual."""
    usual = sum(shares) / len(shares)
    swing = sum((share - usual) ** 2 for share in shares) / len(shares)
    deviation = sqrt(usual / posts + swing + (_FIT_NOISE * usual) ** 2)
    return {
        "usual_share": round(usual, 6),
        "ratio": round(volume / posts / usual, 2),
        "z": round((volume / posts - usual) / deviation, 2),
    }
