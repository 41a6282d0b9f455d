"""Life events, as they were announced."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain

from stream_clda.query.history import Tally
from stream_clda.query.records import EventRow, Page, page_of
from stream_clda.query.view import View, id_text
from topics_schema.decisions import Event


def list_events(
    view: View,
    *,
    kinds: Collection[str] = (),
    topic: str | None = None,
    before: str | None = None,
    newest_first: bool = False,
    offset: int = 0,
    limit: int | None = None,
) -> Page[EventRow]:
    """Events in the order of their announcement. Hidden topics' show only when asked for."""
    events = _not_hidden(view) if topic is None else events_of(view, view.find(topic))
    if kinds:
        events = [event for event in events if event.kind in kinds]
    if before is not None:
        moment = view.parse(before)
        events = [event for event in events if event.time < moment]
    page = page_of(events[::-1] if newest_first else events, offset, limit)
    return Page([event_row(view, event) for event in page.items], page.total, page.next_offset)


def every_event(view: View) -> Iterator[Event]:
    return view.store.log.events.scan(high=view.state.sequence + 1)


def events_of(view: View, topic_id: int) -> list[Event]:
    log, sequence = view.store.log, view.state.sequence
    found = {e.id: e for part in view.parts(topic_id) for e in log.events_of(part, sequence)}
    return sorted(found.values(), key=lambda event: event.time)


def events_in(view: View, window: Tally) -> list[Event]:
    """It reads only that window's decisions, unless the window came after later ones.

    A birth alone can be announced later, by a refit or a reclustering, so it is found by its topic.
    """
    log = view.store.log
    before, after = log.state_at(window.end - 1), log.state_at(window.end)
    last = min(after.sequence, view.state.sequence)
    in_order = after.time == window.end
    events = log.events.scan(before.sequence + 1, last + 1) if in_order else every_event(view)
    born = [each for each in window.volumes if view[each].activity.first_seen == window.start]
    every = chain(events, *(log.events_of(each, view.state.sequence) for each in born))
    return list({event.id: event for event in every if event.time == window.start}.values())


def event_row(view: View, event: Event) -> EventRow:
    return EventRow(
        id=event.id,
        time=view.iso(event.time),
        kind=event.kind,
        topic=str(event.topic),
        related=id_text(event.related),
        current_topic=id_text(view.resolve(event.topic)),
        label=view.overlay.labels.get(event.topic) or event.label,
        words=event.words,
        evidence=event.evidence,
    )


def _not_hidden(view: View) -> list[Event]:
    hidden = view.overlay.hidden
    _, events = view.advanced("events", partial(_read_on, view))
    return [e for e in events if view.resolve(e.topic) not in hidden] if hidden else events


def _read_on(view: View, earlier: tuple[int, list[Event]] | None) -> tuple[int, list[Event]]:
    """The events up to a decision. They are never rewritten, so only newer ones are read."""
    sequence = view.state.sequence
    read, events = earlier if earlier and earlier[0] <= sequence else (-1, [])
    return sequence, [*events, *view.store.log.events.scan(read + 1, sequence + 1)]
