"""The exact form of a batch as messages, in which nothing is left to guess."""

from msgspec import ValidationError, convert, json, to_builtins

from stream_clda.sources.dates import TimeReader
from stream_clda.sources.records import Record, RecordError
from stream_clda.times import to_iso
from topics_schema.posts import EVERY_VERSION, NO_TIME, Batch, Post, Rejection, Removal

TAG = "$exact"
_MOST_IGNORED = 10**9
_read_time = TimeReader().read


def encode_batch(batch: Batch) -> list[bytes]:
    """One message for each removal, post and rejection, and one for the ignored count."""
    records = [{TAG: "removal", **to_builtins(removal)} for removal in batch.removals]
    records += map(_post_record, batch.posts)
    records += ({TAG: "rejection", **to_builtins(rejection)} for rejection in batch.rejected)
    if batch.ignored:
        records.append({TAG: "ignored", "count": batch.ignored})
    return list(map(json.encode, records))


def read_exact(record: Record, batch: Batch) -> None:
    try:
        match record[TAG]:
            case "post":
                batch.posts.append(_post(record))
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


def _post_record(post: Post) -> Record:
    record: Record = {TAG: "post", "id": post.id, "time": to_iso(post.time), "text": post.text}
    for name in ("fields", "lang", "author", "url"):
        if (value := getattr(post, name)) is not None:
            record[name] = value
    if post.version:
        record["version"] = post.version
    return record


def _post(record: Record) -> Post:
    get = record.get
    time = NO_TIME if (written := get("time")) is None else _read_time(written)
    extras = get("fields"), get("lang"), get("author"), get("url"), get("version", 0)
    post = convert((get("id"), time, get("text"), *extras), Post)
    if not 0 <= post.version < EVERY_VERSION:
        raise ValidationError("its version is out of range")
    return post


def _removal(record: Record) -> Removal:
    removal = convert(record, Removal)
    if not (removal.id or removal.author) or not 0 <= removal.below <= EVERY_VERSION:
        raise ValidationError("it names nothing, or its version is out of range")
    return removal
