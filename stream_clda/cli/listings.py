"""Events, counts, posts and mixtures as a person reads them."""

from collections.abc import Iterable

from msgspec import structs

from stream_clda.cli.layout import one_line, print_line, print_table, window_name
from stream_clda.cli.printing import curve_line, links_line
from stream_clda.query.records import EventRow, Mixture, Page, SearchResult, Status
from stream_clda.query.view import View
from stream_clda.store.records import Counts
from topics_schema.posts import Rejection

_MIXTURE_TOPICS = 3
_SEARCH_TOPICS = 5
_RELATIONS = {"split": "from", "merged": "into"}


def print_events(view: View, events: list[EventRow]) -> None:
    if not events:
        return print_line("No events.")
    return print_table(
        ("Window", "Event", "Topic", "Label", "Evidence"),
        (
            (window_name(e.time, view.settings.window), _kind(e), e.topic, e.label, _evidence(e))
            for e in events
        ),
    )


def _kind(event: EventRow) -> str:
    relation = f" {_RELATIONS.get(event.kind, 'with')} {event.related}" if event.related else ""
    return event.kind + relation


def _evidence(event: EventRow) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:{',.0f' if abs(value) >= 100 else '.3g'}}"
        for name, value in event.evidence.items()
    )


def print_status(status: Status) -> None:
    for name in Counts.__struct_fields__:
        indent = "" if name == "received" else "  "
        print_line(f"{indent + name:<14}{getattr(status, name):>13,}")
    first, newest = status.first_window, status.newest_window
    facts = {
        "windows": first and newest and first.start and f"{first.start} to {newest.end}",
        "current topics": f"{status.current_topics:,}",
        "segments to fit": f"{status.unfitted_segments:,}",
        "watermark": status.watermark,
        "lag": status.lag is not None and f"{status.lag:,.1f} s, at {status.updated}",
        "throughput": status.updated and f"{status.posts_per_second:,.0f} posts a second",
    }
    for part in (facts, _settings(status)):
        print_line()
        for name, value in part.items():
            if value:
                print_line(f"{name:<17}{one_line(value)}")


def _settings(status: Status) -> dict[str, str]:
    values = structs.asdict(status.settings)
    values["stop_words"] = ",".join(status.settings.stop_words)
    values["segment_by"] = status.settings.segment_by or ""
    return {n.replace("_", "-"): "auto" if v is None else str(v) for n, v in values.items()}


def print_rejections(page: Page[Rejection]) -> None:
    if page.items:
        print_table(
            ("Source", "Place", "Reason", "Text"),
            ((r.source, r.place, r.reason, one_line(r.excerpt, 80)) for r in reversed(page.items)),
        )
    more = " --limit shows more." if page.next_offset else ""
    print_line(f"{page.total:,} rejected.{more}")


def print_search(view: View, query: str, result: SearchResult) -> None:
    if not result.posts.total:
        return print_line(f"No modelled post uses {query!r}. Stop words and numbers are not kept.")
    print_line(f"Posts with {' and '.join(result.words)}: {result.posts.total:,}")
    if curve := curve_line(view, result.curve):
        print_line(curve)
    for link in result.topics[:_SEARCH_TOPICS]:
        print_line(f"  {links_line([link])}")
    print_line()
    return print_table(
        ("Time", "Topic", "Posts", "Text"),
        (
            (window_name(post.time, "1m"), post.topic or "-", f"{post.repeats:,}", post.text)
            for post in result.posts.items
        ),
    )


def print_mixtures(batches: Iterable[list[Mixture]]) -> None:
    for mixtures in batches:
        for mixture in mixtures:
            topics = links_line(mixture.topics[:_MIXTURE_TOPICS]) or "no topic"
            print_line(f"{one_line(mixture.text, 100) or '(empty)'}\n  {topics}")
