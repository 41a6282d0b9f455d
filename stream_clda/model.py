"""The whole engine as one Python class, with polars frames out."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, Self

import polars as pl
from msgspec import ValidationError, convert, structs, to_builtins

from stream_clda import plots
from stream_clda.engine.backend import FolderBackend
from stream_clda.engine.settings import resolve
from stream_clda.errors import UserError
from stream_clda.python_data import is_stream, posts_of, sources_of
from stream_clda.query import tables
from stream_clda.query.detail import topic_detail
from stream_clda.query.export import export
from stream_clda.query.inference import timeless
from stream_clda.query.mixture_table import mixture_frame
from stream_clda.query.search import search
from stream_clda.query.status import status
from stream_clda.query.timeline import timeline
from stream_clda.query.view import View
from stream_clda.sources.source import ReadOptions
from stream_clda.store.database import Database
from stream_clda.store.state import Store
from stream_clda.times import parse_time
from topics_schema.commands import Hide, Merge, Recluster, Rename, TopicCommand, Undo

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Time = str | date | None
TopicId = str | int

# The model's settings decide the others.
_READ_OPTIONS = {f.name for f in fields(ReadOptions)} - {"timezone", "group_field", "time_required"}


class CLDA:
    """Clustered LDA over a state folder, which the command line and the web view can read too.

    `options` are those of `stream-clda run`, spelled as in Python: model settings such as `window`
    or `local_topics`, and `text_field`, `time_field` or `id_field`. With no `state`, the model
    lives in a temporary folder for as long as this object does.
    """

    def __init__(
        self,
        *,
        state: str | PathLike[str] | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"stop_words", "languages", "keywords"}:
            words = given[name].split(",") if isinstance(given[name], str) else given[name]
            given[name] = tuple(filter(None, (word.strip() for word in words)))
        self._read = _read_options({n: given.pop(n) for n in _READ_OPTIONS.intersection(given)})
        resolve(given)
        if threads is not None and threads < 1:
            raise UserError(f"threads cannot be {threads}. Give 1 or more, or None for every core.")
        self._requested = given
        self._threads = threads
        self._temporary = None
        if state is None:
            self._temporary = TemporaryDirectory(prefix="stream-clda-")
            state = self._temporary.name
        self.state = Path(state).expanduser().absolute()

    @classmethod
    def open(cls, state: str | PathLike[str], *, threads: int | None = None) -> Self:
        """A model that was made earlier, or that another process is writing now."""
        with Store(Path(state).expanduser()) as store:
            return cls(state=state, threads=threads, **structs.asdict(store.settings))

    def __repr__(self) -> str:
        return f"CLDA(state={str(self.state)!r})"

    def fit(self, data: Any, *, overwrite: bool = False) -> Self:
        """Model these posts alone: a frame, dicts, a path, or a list of paths.

        It can be run again, with the same posts or more, and topics keep their ids and edits. A
        named state that holds other posts or settings is replaced only with `overwrite`.
        """
        from stream_clda.refitting import clear_if_usable, has_words, require_no_others

        with self._writer(data) as store:
            if store.segments.last() and not store.simulated.get():
                data = list(data) if is_stream(data) else data
                replacing = overwrite or self._temporary or not has_words(store)
                check = clear_if_usable if replacing else require_no_others
                check(store, self._requested, self._read, partial(sources_of, data))
            return self._add(store, data)

    def partial_fit(self, data: Any) -> Self:
        """Add posts. Those that the state already holds change nothing."""
        with self._writer(data) as store:
            return self._add(store, data)

    def _writer(self, data: Any) -> Store:
        sources_of(data, timeless(self._read))  # a wrong path shows before the folder is made
        return Store(self.state, writable=True)

    def _add(self, store: Store, data: Any) -> Self:
        from stream_clda.engine.embedded import RunOptions, run_embedded
        from stream_clda.engine.startup import prepare

        sources = prepare(store, self._requested, self._read, partial(sources_of, data))
        run_embedded(store, sources, RunOptions(self._threads) if self._threads else RunOptions())
        return self

    def topics(self, at: Time = None) -> pl.DataFrame:
        """The global topics by their posts, or as they were known at a time."""
        table = self._table("global_topics", at).filter(~pl.col("hidden")).drop("hidden")
        return table.sort("posts", descending=True, maintain_order=True)

    def prevalence(self, at: Time = None) -> pl.DataFrame:
        """Each topic's share of each segment. A null topic is the unassigned part."""
        return self._table("prevalence", at)

    def events(self, at: Time = None) -> pl.DataFrame:
        return self._table("events", at)

    def segments(self) -> pl.DataFrame:
        return self._table("segments")

    def local_topics(self) -> pl.DataFrame:
        return self._table("local_topics")

    def posts(self) -> pl.DataFrame:
        """Every stored post, with its leading topic."""
        return self._table("posts")

    def transform(self, texts: Any, topics: Iterable[TopicId] | None = None) -> pl.DataFrame:
        """A row for each text: its leading topic, then its weight in each topic, as `topic_ID`.

        The 200 largest topics get a column, or else those named. `other` sums the rest.
        """
        with self._view() as view:
            names = None if topics is None else _names(topics)
            return mixture_frame(view, posts_of(texts, self._read), names)

    def topic(self, topic: TopicId, at: Time = None) -> dict[str, Any]:
        """One topic in full, as `stream-clda topics ID --json` gives it."""
        with self._view(at) as view:
            return dict(to_builtins(topic_detail(view, str(topic))))

    def search(self, words: str, limit: int = 20) -> dict[str, Any]:
        if limit < 1:
            raise UserError(f"limit cannot be {limit}. Give 1 or more.")
        with self._view() as view:
            return dict(to_builtins(search(view, words, limit=limit)))

    def status(self) -> dict[str, Any]:
        with self._view() as view:
            return dict(to_builtins(status(view)))

    def export(self, folder: str | PathLike[str], format: str = "csv") -> list[Path]:
        with self._view() as view:
            return export(view, Path(folder).expanduser(), format)

    def rename(self, topic: TopicId, label: str) -> None:
        self._send(Rename(_number(topic), str(label)))

    def hide(self, topic: TopicId, hidden: bool = True) -> None:
        self._send(Hide(_number(topic), bool(hidden)))

    def merge(self, topic: TopicId, into: TopicId) -> None:
        self._send(Merge(_number(topic), _number(into)))

    def undo(self, topic: TopicId | None = None) -> None:
        """Take back the last rename, hide or merge, or one topic's last."""
        self._send(Undo(None if topic is None else _number(topic)))

    def recluster(self, *, everything: bool = False) -> None:
        self._send(Recluster(bool(everything)))

    def plot_timeline(
        self, topics: Iterable[TopicId] = (), by: Literal["topic", "theme"] = "topic", top: int = 12
    ) -> "Figure":
        """Shares over time, of these topics or else of the `top` largest."""
        if by not in ("topic", "theme"):
            raise UserError(f'by cannot be {by!r}. Give "topic" or "theme".')
        with self._view() as view:
            names = _names(topics)
            return plots.shares(timeline(view, by, topics=names, limit=len(names) or top))

    def plot_topic(self, topic: TopicId) -> "Figure":
        """A topic's words beside its share over time."""
        with self._view() as view:
            return plots.topic(topic_detail(view, str(topic)))

    def _table(self, name: str, at: Time = None) -> pl.DataFrame:
        with self._view(at) as view:
            return tables.frame(view, name)

    def _send(self, command: TopicCommand) -> None:
        self._require_state()
        FolderBackend(self.state).send(command)

    def _require_state(self) -> None:
        if not Database.exists(self.state):
            raise UserError("This model has no posts yet. Call fit(data) first.")

    @contextmanager
    def _view(self, at: Time = None) -> Iterator[View]:
        self._require_state()
        with Store(self.state) as store:
            yield View(store, None if at is None else parse_time(str(at), store.settings.timezone))


def _read_options(given: dict[str, Any]) -> ReadOptions:
    try:
        return convert(given, ReadOptions)
    except ValidationError as error:
        raise UserError(
            f'An input option is wrong: {error}. Each takes text, and date_order is "day-first" '
            'or "month-first".'
        ) from None


def _names(topics: Iterable[TopicId] | TopicId) -> list[str]:
    if isinstance(topics, str) or not isinstance(topics, Iterable):
        return [str(topics)]
    return list(map(str, topics))


def _number(topic: TopicId) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", str(topic)):
        raise UserError(f"{topic!r} is not a topic's id. topics() lists them.")
    return int(topic)
