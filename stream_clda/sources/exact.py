"""The exact form of a batch as messages, in which nothing is left to guess."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, Struct, ValidationError, convert, field, json, to_builtins

from stream_clda.sources.dates import TimeReader
from stream_clda.sources.records import MAX_RECORD_BYTES, Record, RecordError
from stream_clda.times import to_iso
from topics_schema.posts import EVERY_VERSION, NO_TIME, Batch, Post, Rejection, Removal

TAG = "$exact"
_MOST_IGNORED = 10**9
_times = TimeReader()

_Value = TypeVar("_Value")


class _PostMessage(
    Struct, Generic[_Value], omit_defaults=True, forbid_unknown_fields=True, gc=False
):
    kind: Literal["post"] = field(name=TAG)
    id: str
    text: str
    time: str | None = None
    fields: dict[str, _Value] | None = None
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
                message = convert(record, _PostMessage[Any])
                time = NO_TIME if message.time is None else _times.read(message.time)
                batch.posts.append(_post(message, time))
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
        messages = list(map(_decode_flat_post, values))
        times = _times.read_many([message.time for message in messages])
    except (TypeError, ValueError, RecordError):
        return None
    return list(map(_post, messages, times)) if min(times) in span and max(times) in span else None


def _message(post: Post) -> _PostMessage[Any]:
    extras = post.fields, post.lang, post.author, post.url, post.version
    return _PostMessage("post", post.id, post.text, to_iso(post.time), *extras)


def _post(message: _PostMessage[Any], time: int) -> Post:
    extras = message.fields, message.lang, message.author, message.url, message.version
    return Post(message.id, time, message.text, *extras)


def _removal(record: Record) -> Removal:
    removal = convert(record, Removal)
    if not (removal.id or removal.author) or not 0 <= removal.below <= EVERY_VERSION:
        raise ValidationError("it names nothing, or its version is out of range")
    return removal
