"""The commands that only read a model. They work while it is being written."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from stream_clda.cli.options import AsJson, FieldOptions, Inputs, Location
from stream_clda.cli.terminal import say

if TYPE_CHECKING:
    from stream_clda.query.records import Mixture
    from stream_clda.query.view import View
    from stream_clda.sources.source import Source

At = Annotated[str | None, Option(metavar="TIME", help="As it was known then.", show_default=False)]
Limit = Annotated[int, Option(metavar="N", min=1, max=10**9, help="Show at most this many.")]

_INFERRED_TOGETHER = 2000  # posts


def topics(
    location: Location,
    topic: Annotated[str | None, Argument(metavar="[ID]", show_default=False)] = None,
    at: At = None,
    dormant: Annotated[bool, Option("--all", help="Dormant and hidden ones too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the current global topics, or one in full."""
    from stream_clda.cli import printing
    from stream_clda.query.detail import topic_detail
    from stream_clda.query.topics import list_topics

    with _view(location, at) as view:
        if topic is None and as_json:
            print(printing.as_json(list_topics(view, hidden=dormant)))
        elif topic is None:
            printing.print_topics(view, everything=dormant)
        elif as_json:
            print(printing.as_json(topic_detail(view, topic)))
        else:
            printing.print_topic(view, topic_detail(view, topic))


def events(
    location: Location,
    kind: Annotated[
        Literal["born", "surging", "fading", "dormant", "returned", "split", "merged"] | None,
        Option(help="Only this kind.", show_default=False),
    ] = None,
    topic: Annotated[str | None, Option(metavar="ID", help="Only this topic's.")] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """List births, surges and the other life events."""
    from stream_clda.cli import printing
    from stream_clda.query.events import list_events

    with _view(location, at) as view:
        found = list_events(view, kinds=[kind] if kind else [], topic=topic).items
        if as_json:
            print(printing.as_json(found))
        else:
            printing.print_events(view, found)


def status(location: Location, as_json: AsJson = False) -> None:
    """Show the counts, the settings, the watermark and the lag."""
    from stream_clda.cli import printing
    from stream_clda.query import status as query

    with _view(location) as view:
        if as_json:
            print(printing.as_json(query.status(view)))
        else:
            printing.print_status(query.status(view))


def rejected(location: Location, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List the last rejected items, with their places and reasons."""
    from stream_clda.cli import printing
    from stream_clda.query.status import rejections

    with _view(location) as view:
        page = rejections(view, 0, limit)
    if as_json:
        print(printing.as_json(page.items[::-1]))
    else:
        for item in reversed(page.items):
            printing.show(f"{item.source}, {item.place}: {item.reason}")
    say(f"{len(page.items):,} of {page.total:,} rejected items.")


def search(
    words: Annotated[list[str], Argument(metavar="WORD...")],
    location: Location,
    limit: Limit = 5,
    as_json: AsJson = False,
) -> None:
    """Show a word's curve, its topics and its posts."""
    from stream_clda.cli import printing
    from stream_clda.query import search as query

    with _view(location) as view:
        result = query.search(view, " ".join(words), limit=limit)
        if as_json:
            print(printing.as_json(result))
        else:
            printing.print_search(view, result)


def infer(
    inputs: Inputs, location: Location, fields: FieldOptions, as_json: AsJson = False
) -> None:
    """Give the global topics of new posts or lines of text, leaving the state as it is."""
    from stream_clda.cli import printing
    from stream_clda.sources.inputs import open_inputs

    sources = open_inputs(inputs, replace(fields.read_options(), time_required=False))
    with _view(location) as view:
        opening = "["
        for mixture in _mixtures(view, sources):
            if as_json:
                print(opening + printing.as_json(mixture), end="")
                opening = ",\n"
            else:
                parts = (f"{t.weight:.0%} {t.label} [{t.id}]" for t in mixture.topics[:3])
                printing.show(mixture.text[:100])
                printing.show(f"    {'; '.join(parts) or 'no topic'}")
        if as_json:
            print("[]" if opening == "[" else "]")


def export(
    location: Location,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tables.")],
    format: Annotated[Literal["csv", "parquet", "jsonl"], Option()] = "csv",
) -> None:
    """Write the segments, topics, prevalence, events and posts as tables."""
    from stream_clda.query import export as query

    with _view(location) as view:
        written = query.export(view, out, format)
    say(f"Wrote {', '.join(path.name for path in written)} to {out}.")


@contextmanager
def _view(location: Location, at: str | None = None) -> Iterator["View"]:
    from stream_clda.query.view import View
    from stream_clda.times import parse_time

    with location.store() as store:
        yield View(store, None if at is None else parse_time(at, store.settings.timezone))


def _mixtures(view: "View", sources: list["Source"]) -> Iterator["Mixture"]:
    from stream_clda.query.inference import infer_posts

    for source in sources:
        for batch in source.batches():
            for item in batch.rejected:
                say(f"Warning: Rejected {item.source}, {item.place}: {item.reason}")
            for first in range(0, len(batch.posts), _INFERRED_TOGETHER):
                yield from infer_posts(view, batch.posts[first : first + _INFERRED_TOGETHER])
            sys.stdout.flush()
