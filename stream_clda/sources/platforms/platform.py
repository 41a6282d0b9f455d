"""What the readers of the platforms' records share."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stream_clda.sources.records import Record, RecordError
from stream_clda.sources.values import as_text
from topics_schema.posts import EVERY_VERSION, Batch, Post, Removal

ReadTime = Callable[[Any], int]

_SCALARS = frozenset({str, int, float, bool})
_BREAK = re.compile(r"<(?:br|li|p|blockquote|pre|h\d)\b[^<>]*>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


@dataclass(frozen=True)
class Platform:
    """`read` adds a record to the batch, or returns the records inside it."""

    name: str
    signatures: tuple[str, ...]  # a record has all the keys of one of these
    read: Callable[[Record, Batch, ReadTime], list[Any] | None]

    def matches(self, keys: set[str]) -> bool:
        return any(keys.issuperset(signature.split()) for signature in self.signatures)


@dataclass(frozen=True)
class PlatformShape:
    platform: Platform
    read_time: ReadTime

    def __str__(self) -> str:
        return f"read as {self.platform.name}"

    def __call__(self, record: Record, batch: Batch) -> list[Any] | None:
        try:
            return self.platform.read(record, batch, self.read_time)
        except (KeyError, TypeError, AttributeError) as error:
            fault = (
                f"lacks {error}" if isinstance(error, KeyError) else "has a value of a wrong type"
            )
            raise RecordError(f"it looks like {self.platform.name}, but {fault}") from None


def make_post(
    post_id: Any, time: int, text: Any, fields: Record, lang: Any, author: Any, url: Any
) -> Post:
    if not isinstance(text, str):
        raise RecordError("it has no text")
    name = as_text(post_id) or ""
    return Post(name, time, text, fields or None, as_text(lang), as_text(author), as_text(url))


def scalars(record: Record, used: frozenset[str]) -> Record:
    """The other fields, without the nested ones, where platforms repeat the text."""
    return {k: v for k, v in record.items() if k not in used and type(v) in _SCALARS}


def add_post(batch: Batch, post: Post, version: int = 0) -> None:
    """A version above 0 makes it an edit."""
    if version >= EVERY_VERSION:
        raise RecordError("the time of its edit is out of range")
    if version > 0:
        post.version = version
        batch.removals.append(Removal(id=required_id(post.id), below=version))
    batch.posts.append(post)


def add_delete(batch: Batch, post_id: Any) -> None:
    batch.removals.append(Removal(id=required_id(post_id)))
    batch.ignored += 1


def required_id(value: Any) -> str:
    if name := as_text(value):
        return name
    raise RecordError("it edits or deletes without naming an id")


def html_to_text(markup: str) -> str:
    """Inline tags vanish without a space, as Mastodon spreads one link over several."""
    markup = markup.removeprefix("<p>").removesuffix("</p>")  # most have no other tags
    if "<" in markup:
        markup = _TAG.sub("", _BREAK.sub("\n", markup))
    try:
        return html.unescape(markup).strip()
    except ValueError:  # a character number with thousands of digits
        raise RecordError("its HTML cannot be read") from None
