"""The truth of the simulated stream: which subject does what in which window, counted from 0."""

from stream_clda.sources.simulated_subjects import (
    FESTIVAL,
    FESTIVAL_FOOD,
    FESTIVAL_MUSIC,
    MILL_BUILT,
    MILL_PLANNED,
    STEADY,
    VISITING,
    Subject,
)

_FIRST_SURGE, _SURGE_EVERY, _SURGE = 11, 9, 4.0
_FIRST_VISIT, _VISIT = 4, (0.9, 1.1, 1.0, 0.8, 0.4, 0.2)  # a visitor's weight, window by window
_VISITORS = (0, 1, 2, 0, 3, 1, 4, 2, 5, 3, 4, 5)
_DRIFT_LASTS = 24  # in each direction
_CYCLE, _FESTIVAL_OPENS, _FESTIVAL_SPLITS, _FESTIVAL_CLOSES = 36, 2, 15, 30


def shares(window: int) -> dict[Subject, float]:
    """Each subject that is talked about, worded as in this window, with its share of the posts."""
    weights = {subject: 1 - 0.04 * rank for rank, subject in enumerate(STEADY)}
    if surging := _surging(window):
        weights[surging] *= _SURGE
    if window >= _FIRST_VISIT:
        visitor, age = _visit(window)
        weights[visitor] = _VISIT[age]
    progress = 1 - abs(window % (2 * _DRIFT_LASTS) - _DRIFT_LASTS) / _DRIFT_LASTS
    weights[MILL_PLANNED.towards(MILL_BUILT, progress)] = 0.8
    if _FESTIVAL_OPENS <= window % _CYCLE < _FESTIVAL_SPLITS:
        weights[FESTIVAL] = 1.2
    elif _FESTIVAL_SPLITS <= window % _CYCLE < _FESTIVAL_CLOSES:
        weights[FESTIVAL_MUSIC] = weights[FESTIVAL_FOOD] = 0.7
    total = sum(weights.values())
    return {subject: weight / total for subject, weight in weights.items()}


def _surging(window: int) -> Subject | None:
    turn, age = divmod(window - _FIRST_SURGE, _SURGE_EVERY)
    return STEADY[-1 - turn % len(STEADY)] if turn >= 0 and age == 0 else None


def _visit(window: int) -> tuple[Subject, int]:
    turn, age = divmod(window - _FIRST_VISIT, len(_VISIT))
    return VISITING[_VISITORS[turn % len(_VISITORS)]], age
