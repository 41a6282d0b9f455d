"""The commands that read a model and leave it as it is."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Option

from stream_clda.cli.options import AsJson, FieldOptions, Location, split_list
from stream_clda.errors import UserError

if TYPE_CHECKING:
    from stream_clda.query.view import View
    from topics_schema.posts import Post

logger = logging.getLogger(__name__)

At = Annotated[str | None, Option(metavar="TIME", help="As it was known then.")]

_EVENTS_IN_A_TABLE = 1000


def topics(
    location: Location,
    topic: Annotated[str | None, Argument(metavar="ID", help="Show this one in full.")] = None,
    at: At = None,
    everything: Annotated[
        bool, Option("--all", help="List dormant topics one by one, and hidden ones too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the current global topics, or one in full."""
    from stream_clda.cli import layout, printing
    from stream_clda.query.detail import topic_detail
    from stream_clda.query.topics import list_topics

    with _view(location, at) as view:
        if topic is None:
            rows = list_topics(view, hidden=everything)
            if as_json:
                return layout.print_json_list([rows])
            return printing.print_topics(view, rows, everything=everything)
        detail = topic_detail(view, topic)
        if int(detail.id) != int(topic):
            logger.info("Topic %s was merged into topic %s.", topic, detail.id)
        return layout.print_json(detail) if as_json else printing.print_topic(view, detail)


def events(
    location: Location,
    kind: Annotated[str | None, Option(metavar="KINDS", help="Such as born,surging.")] = None,
    topic: Annotated[str | None, Option(metavar="ID", help="Only this topic's.")] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """List births, surges and the other life events."""
    from stream_clda.cli import layout, listings
    from stream_clda.query.events import list_events
    from topics_schema.decisions import EventKind

    kinds, known = split_list(kind), get_args(EventKind)
    if not set(kinds) <= set(known):
        raise UserError(f"--kind cannot be {kind!r}. Choose among {', '.join(known)}.")
    with _view(location, at) as view:
        rows = list_events(view, kinds=kinds, topic=topic).items
        if as_json:
            return layout.print_json_list([rows])
        if len(rows) > _EVENTS_IN_A_TABLE:
            logger.info("These are the last %d events. --json gives all.", _EVENTS_IN_A_TABLE)
        return listings.print_events(view, rows[-_EVENTS_IN_A_TABLE:])


def status(location: Location, as_json: AsJson = False) -> None:
    """Show counts, settings, watermark and lag."""
    from stream_clda.cli import layout, listings
    from stream_clda.query import status as query

    with _view(location) as view:
        (layout.print_json if as_json else listings.print_status)(query.status(view))


def rejected(
    location: Location,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, max=10**9, help="Default: 50, or all as JSON.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the last items that could not be used, with their reasons."""
    from stream_clda.cli import layout, listings
    from stream_clda.query.status import rejections

    with _view(location) as view:
        page = rejections(view, limit=limit or (10**9 if as_json else 50))
    return (
        layout.print_json_list([page.items[::-1]]) if as_json else listings.print_rejections(page)
    )


def search(
    words: Annotated[list[str], Argument(metavar="WORD")],
    location: Location,
    limit: Annotated[int, Option(metavar="N", min=1, max=10**6, help="Posts to show.")] = 10,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Show a word's curve, topics and recent posts."""
    from stream_clda.cli import layout, listings
    from stream_clda.query import search as query

    text = " ".join(words)
    with _view(location, at) as view:
        result = query.search(view, text, limit=limit)
        return layout.print_json(result) if as_json else listings.print_search(view, text, result)


def infer(
    location: Location,
    fields: FieldOptions,
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT", help="Files, folders or - as for run.")
    ] = None,
    texts: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text in place of a file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give the global topics of new texts."""
    from stream_clda.cli import layout, listings
    from stream_clda.query import inference

    if bool(inputs) == bool(texts):
        raise UserError('Give either an input, such as new.jsonl, or --text "some words".')
    with _view(location) as view:
        batches = _posts_of(inputs, fields) if inputs else [inference.as_posts(texts or [])]
        mixtures = (inference.infer_posts(view, posts) for posts in batches)
        (layout.print_json_list if as_json else listings.print_mixtures)(mixtures)


def export(
    location: Location,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tables.")],
    file_format: Annotated[Literal["csv", "parquet", "jsonl"], Option("--format")] = "csv",
) -> None:
    """Write segments, topics, prevalence, events and posts as tables."""
    from stream_clda.query import export as query

    with _view(location) as view:
        paths = query.export(view, out, file_format)
    logger.info("Wrote %s to %s", ", ".join(path.name for path in paths), out)


@contextmanager
def _view(location: Location, at: str | None = None) -> Iterator[View]:
    from stream_clda.query.view import View
    from stream_clda.times import parse_time

    with location.store() as store:
        yield View(store, None if at is None else parse_time(at, store.settings.timezone))


def _posts_of(inputs: list[str], fields: FieldOptions) -> Iterator[list[Post]]:
    from stream_clda.query.inference import posts_to_infer, timeless
    from stream_clda.sources.inputs import open_inputs

    return posts_to_infer(open_inputs(inputs, timeless(fields.read_options())))
