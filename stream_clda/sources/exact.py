"""The exact form of a batch as messages, in which nothing is left to guess."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert, field, json, to_builtins

from stream_clda.sources.records import MAX_RECORD_BYTES, Record, RecordError
from stream_clda.times import to_micros, to_utc
from topics_schema.posts import EVERY_VERSION, NO_TIME, Batch, Post, Rejection, Removal

TAG = "$exact"
_MOST_IGNORED = 10**9


class _PostMessage[Value](Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    kind: Literal["post"] = field(name=TAG)
    id: str
    text: str
    time: Annotated[datetime, Meta(tz=True)] | None = None
    fields: dict[str, Value] | None = None
    lang: str | None = None
    author: str | None = None
    url: str | None = None
    version: Annotated[int, Meta(ge=0, lt=EVERY_VERSION)] = 0


_decode_flat_post = json.Decoder(_PostMessage[str | int | float | bool | None]).decode


def encode_batch(batch: Batch) -> list[bytes]:
    """One message for each removal, post and rejection, and one for the ignored count."""
    records: list[object] = [{TAG: "removal", **to_builtins(removal)} for removal in batch.removals]
    records += map(_message, batch.posts)
    records += ({TAG: "rejection", **to_builtins(rejection)} for rejection in batch.rejected)
    if batch.ignored:
        records.append({TAG: "ignored", "count": batch.ignored})
    return list(map(json.encode, records))


def read_exact(record: Record, batch: Batch) -> None:
    try:
        match record[TAG]:
            case "post":
                batch.posts.append(_post(convert(record, _PostMessage[Any])))
            case "removal":
                batch.removals.append(_removal(record))
            case "rejection":
                batch.rejected.append(convert(record, Rejection))
            case "ignored" if 0 <= convert(record.get("count"), int) <= _MOST_IGNORED:
                batch.ignored += record["count"]
            case _:
                raise ValidationError("unknown kind, or a count out of range")
    except ValidationError as error:
        raise RecordError(f"it is not a valid {TAG} message: {error}") from None


def read_exact_posts(values: Sequence[Any], span: range) -> list[Post] | None:
    """The quick way, if all are sound posts with flat fields and times in the span."""
    try:
        if max(map(len, values)) > MAX_RECORD_BYTES:
            return None
        posts = list(map(_post, map(_decode_flat_post, values)))
    except TypeError, ValueError:
        return None
    times = [post.time for post in posts]
    return posts if min(times) in span and max(times) in span else None


def _message(post: Post) -> _PostMessage[Any]:
    extras = post.fields, post.lang, post.author, post.url, post.version
    time = None if post.time == NO_TIME else to_utc(post.time)
    return _PostMessage("post", post.id, post.text, time, *extras)


def _post(message: _PostMessage[Any]) -> Post:
    time = NO_TIME if message.time is None else to_micros(message.time)
    extras = message.fields, message.lang, message.author, message.url, message.version
    return Post(message.id, time, message.text, *extras)


def _removal(record: Record) -> Removal:
    removal = convert(record, Removal)
    if not (removal.id or removal.author) or not 0 <= removal.below <= EVERY_VERSION:
        raise ValidationError("it names nothing, or its version is out of range")
    return removal
