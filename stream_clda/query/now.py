"""One window's news: what is new, surging, fading and returning."""

from stream_clda.query.events import events_in
from stream_clda.query.history import Tally, window_at, window_row, windows_up_to
from stream_clda.query.local_topics import examples
from stream_clda.query.records import Highlight, Now, ProvisionalShares, WindowRow
from stream_clda.query.themes import list_themes
from stream_clda.query.timeline import choose_topics, regrouped
from stream_clda.query.topics import ranked_links, topic_row, topic_rows
from stream_clda.query.view import View
from topics_schema.decisions import Event, EventKind
from topics_schema.posts import NO_TIME

_SPARKLINE_WINDOWS = 24


def now(view: View, window: str | None = None, limit: int = 8) -> Now:
    """The window that holds a time, or the newest, with up to `limit` topics of each kind."""
    chosen = window_at(view, window)
    if not chosen.posts:
        return Now(waiting=waiting_for(view))
    recent = windows_up_to(view, chosen.start, _SPARKLINE_WINDOWS)
    events = events_in(view, chosen)
    following = next(view.memberships(chosen.start + 1), None)
    return Now(
        window=window_row(view, chosen),
        previous=view.iso(recent[-2].start) if len(recent) > 1 else None,
        next=view.iso(following.segment.start) if following else None,
        new=_highlights(view, recent, _of_kind(view, events, "born", "split"), limit),
        surging=_highlights(view, recent, _of_kind(view, events, "surging"), limit),
        fading=_highlights(view, recent, _of_kind(view, events, "fading"), limit),
        returning=_highlights(view, recent, _of_kind(view, events, "returned"), limit),
        themes=list_themes(view, topic_rows(view, filter(view.visible, chosen.volumes), chosen)),
        theme_sparklines=_theme_sparklines(view, recent),
        provisional=provisional(view) if window is None or not following else None,
    )


def provisional(view: View) -> ProvisionalShares | None:
    """The open window's shares, until that window is merged."""
    stored = view.store.provisional.get()
    if stored is None or view.is_past or stored.end <= view.state.time:
        return None
    window = WindowRow(view.iso(stored.start), view.iso(stored.end), stored.posts)
    return ProvisionalShares(window, ranked_links(view, stored.shares.items()))


def waiting_for(view: View) -> str:
    """Why there is no window to show."""
    if view.is_past:
        return "No window had closed by that time. Choose a later one."
    first = next(view.store.unfitted.scan(), None)
    if first is None:
        counts = view.store.counts.get()
        if counts and counts.received > counts.modelled + counts.empty:
            return f"Waiting for a usable post. Items received so far: {counts.received:,}."
        return "Waiting for the first posts."
    if first.id.end == NO_TIME:
        return "Waiting for the input to end, as this state has no windows."
    posts = sum(segment.posts for segment in view.store.unfitted.under(first.id.start))
    return (
        f"Waiting for the first window, which ends at {view.iso(first.id.end)}, to close and be "
        f"fitted. Posts in it so far: {posts:,}."
    )


def _theme_sparklines(view: View, recent: list[Tally]) -> dict[str, list[float]]:
    themes = {each: view[each].theme for each in choose_topics(view, recent, (), None)}
    sums = [regrouped(window, themes) for window in recent]
    return {str(theme): [each.share(theme) for each in sums] for theme in sums[-1].volumes}


def _of_kind(view: View, events: list[Event], *kinds: EventKind) -> dict[int, Event]:
    """By topic. A topic that was later merged away is not news of its successor."""
    return {e.topic: e for e in events if e.kind in kinds and view.visible(e.topic) == e.topic}


def _highlights(
    view: View, recent: list[Tally], events: dict[int, Event], limit: int
) -> list[Highlight]:
    """The largest first, by this window or the one before, as a fading topic may be absent."""

    def size(topic_id: int) -> float:
        return max(window.volumes.get(topic_id, 0.0) for window in recent[-2:])

    largest = sorted(events, key=size, reverse=True)[:limit]
    return [_highlight(view, recent, events[topic_id]) for topic_id in largest]


def _highlight(view: View, recent: list[Tally], event: Event) -> Highlight:
    present = [window for window in reversed(recent) if event.topic in window.volumes]
    return Highlight(
        topic=topic_row(view, event.topic, recent[-1]),
        sparkline=[window.share(event.topic) for window in recent],
        quotation=next(iter(examples(view, event.topic, present, 1)), None),
        evidence=event.evidence,
    )
