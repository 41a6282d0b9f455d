"""From what a Python caller passes to sources and posts."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from glob import iglob
from os import PathLike
from typing import Any

from stream_clda.errors import UserError
from stream_clda.query.inference import as_posts, posts_to_infer, timeless
from stream_clda.sources.inputs import open_inputs
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.sources.tables import open_table
from topics_schema.posts import Post


def sources_of(data: Any, options: ReadOptions) -> Sequence[Source]:
    """One string names an input, as for `stream-clda run`."""
    if isinstance(data, str | PathLike):
        return open_inputs([os.path.expanduser(data)], options)  # noqa: PTH111 - it may be a feed
    if isinstance(data, list | tuple) and _are_paths(data, options):
        return open_inputs(list(map(_absolute, data)), options)
    return [open_table(data, options)]


def posts_of(texts: Any, options: ReadOptions) -> Iterable[list[Post]]:
    """Plain texts keep their rows, even if blank or missing. The rest is read as for `fit`."""
    if isinstance(texts, str):
        texts = [texts]
    elif isinstance(texts, Iterable) and not hasattr(texts, "columns"):
        texts = texts if isinstance(texts, Mapping) else list(texts)
    if isinstance(texts, list) and not any(isinstance(t, Mapping | PathLike) for t in texts):
        return [as_posts(map(_text, texts))]
    return posts_to_infer(sources_of(texts, timeless(options)))


def is_stream(data: Any) -> bool:
    """Whether reading may use it up, as with a generator."""
    return isinstance(data, Iterable) and not isinstance(data, Collection)


def _are_paths(items: Sequence[object], options: ReadOptions) -> bool:
    """With no windows, strings are posts. Otherwise one file among them makes them all paths."""
    names = [item for item in items if isinstance(item, str | PathLike)]
    if len(names) < len(items):
        return False
    if any(isinstance(name, PathLike) for name in names):
        return True
    paths = (_absolute(name) for name in names if name and "\0" not in str(name))
    return options.time_required and any(map(_finds_a_file, paths))


def _absolute(path: str | PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 - these never raise


def _finds_a_file(path: str) -> bool:
    return os.path.exists(path) or any(iglob(path))  # noqa: PTH110, PTH207


def _text(item: object) -> str:
    """None, NaN and pandas' NA are missing texts."""
    if isinstance(item, Collection) and not isinstance(item, str):
        raise UserError(f"A text cannot be a {type(item).__name__}. Give each as one string.")
    return item if isinstance(item, str) else ""
