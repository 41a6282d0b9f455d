"""Groups of options that several commands share.

A command takes a group as one parameter, annotated with the group's class.
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from stream_clda.engine.backend import Backend
    from stream_clda.engine.embedded import RunOptions
    from stream_clda.sources.source import ReadOptions
    from stream_clda.store.state import Store

DEFAULT_STATE = Path("clda-state")
DEFAULT_PREFIX = "clda"
EVERY_CORE = os.cpu_count() or 1


def _text(metavar: str, description: str) -> Any:
    return Option(metavar=metavar, help=description, show_default=False)


StateFolder = Annotated[Path, Option(metavar="DIR", help="The state folder.")]
Broker = Annotated[str, _text("HOST:PORT", "Kafka's bootstrap servers, separated by commas.")]
Prefix = Annotated[str, Option(metavar="NAME", help="Starts the name of each Kafka topic.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Threads = Annotated[
    int, Option(metavar="N", min=1, max=1024, help="Default: every core.", show_default=False)
]
Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT", help="Files, folders, - (standard input), bluesky, mastodon:HOST."),
]


@dataclass(frozen=True)
class Location:
    """Where the model is."""

    state: StateFolder = DEFAULT_STATE
    broker: Annotated[str | None, _text("HOST:PORT", "Use a Kafka cluster's model.")] = None
    prefix: Prefix = DEFAULT_PREFIX

    @contextmanager
    def backend(self, *, follow: bool = False) -> Iterator[Backend]:
        """With `follow`, the folder keeps up with a cluster for as long as it is open."""
        backend: Backend
        if self.broker:
            from stream_clda.kafka.backend import ClusterBackend

            backend = ClusterBackend(self.broker, self.prefix, self.state, follow)
        else:
            from stream_clda.engine.backend import FolderBackend

            backend = FolderBackend(self.state)
        with closing(backend):
            yield backend

    @contextmanager
    def store(self) -> Iterator[Store]:
        """The state as it is now, for reading."""
        from stream_clda.store.state import Store

        with self.backend() as backend, Store(backend.folder) as store:
            yield store


@dataclass(frozen=True)
class ModelOptions:
    """The model settings. None leaves one to the state, or else to its default."""

    window: Annotated[
        str | None,
        _text("SIZE", "15m, 1h, 1d, 1w, 1mo, 1y or none. Default: suits a file, else 1h."),
    ] = None
    timezone: Annotated[str | None, _text("ZONE", "Of the windows. Default: UTC.")] = None
    segment_by: Annotated[str | None, _text("FIELD", "Fit each value of a field apart.")] = None
    shards: Annotated[int | None, _text("N", "Split each window into N segments.")] = None
    local_topics: Annotated[str | None, _text("L|auto", "Topics in each segment.")] = None
    global_topics: Annotated[str | None, _text("K|auto", "Topics over all windows.")] = None
    iterations: Annotated[str | None, _text("N|auto", "Gibbs sweeps for each segment.")] = None
    seed: Annotated[int | None, _text("N", "Default: 0.")] = None
    preset: Annotated[str | None, _text("default|paper", "paper is the published method.")] = None
    kmeans_start: Annotated[
        str | None, _text("samples|lda", "How the last k-means of a fixed K starts.")
    ] = None
    stop_words: Annotated[
        str | None, _text("WORDS", "More words to leave out, separated by commas.")
    ] = None

    def requested(self) -> dict[str, Any]:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.stop_words is not None:
            given["stop_words"] = split_list(self.stop_words)
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class FieldOptions:
    """How to find posts in an input."""

    text_field: Annotated[str | None, _text("FIELD", "A name, or a path like data.body.")] = None
    time_field: Annotated[str | None, _text("FIELD", "A name, a path, or DATE+TIME.")] = None
    id_field: Annotated[str | None, _text("FIELD", "A name or a path.")] = None
    date_order: Annotated[
        Literal["day-first", "month-first"] | None,
        Option(help="For dates such as 03/04/2020.", show_default=False),
    ] = None
    encoding: Annotated[str | None, _text("NAME", "Of text files. Default: detected.")] = None
    language: Annotated[str | None, _text("CODES", "Keep only these languages: en,es.")] = None
    keyword: Annotated[str | None, _text("WORDS", "Keep only posts with one of these.")] = None

    def read_options(self) -> ReadOptions:
        from stream_clda.sources.source import ReadOptions

        return ReadOptions(
            text_field=self.text_field,
            time_field=self.time_field,
            id_field=self.id_field,
            date_order=self.date_order,
            encoding=self.encoding,
            languages=split_list(self.language),
            keywords=split_list(self.keyword),
        )


@dataclass(frozen=True)
class RuntimeOptions:
    """How a writer runs. None of these changes a segment's model."""

    threads: Threads = EVERY_CORE
    lateness: Annotated[
        str, Option(metavar="TIME", help="How long a live window waits for late posts.")
    ] = "5s"
    retention: Annotated[
        str | None, _text("TIME", "Drop text older than this, such as 30d. Topics stay.")
    ] = None
    webhook: Annotated[str | None, _text("URL", "POST each event here.")] = None

    def check(self) -> None:
        from stream_clda.times import parse_duration

        parse_duration(self.lateness)
        self._retention()
        if self.webhook:
            from stream_clda.webhook import check_url

            check_url(self.webhook)

    def run_options(self) -> RunOptions:
        from stream_clda.engine.embedded import RunOptions
        from stream_clda.times import parse_duration

        return RunOptions(
            threads=self.threads,
            lateness=parse_duration(self.lateness),
            retention=self._retention(),
        )

    def _retention(self) -> int | None:
        from stream_clda.times import parse_duration

        period = self.retention or "off"
        return None if period.lower() in ("off", "none") else parse_duration(period)


@dataclass(frozen=True)
class Address:
    """Where the web view listens."""

    host: Annotated[
        str, Option(metavar="NAME", help="Any but loopback needs STREAM_CLDA_TOKEN.")
    ] = "127.0.0.1"
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000


def split_list(text: str | None) -> tuple[str, ...]:
    return tuple(item.strip() for item in (text or "").split(",") if item.strip())
