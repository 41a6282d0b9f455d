"""Bluesky's Jetstream events, in both versions of the protocol."""

from typing import Any

from stream_clda.sources.platforms.platform import (
    Platform,
    ReadTime,
    add_delete,
    add_post,
    make_post,
    required_id,
)
from stream_clda.sources.records import Record
from topics_schema.posts import Batch, Removal

POSTS = "app.bsky.feed.post"
_GONE = ("deleted", "takendown")  # a deactivated or suspended account can come back


def _read_v1(event: Record, batch: Batch, read_time: ReadTime) -> None:
    kind = event["kind"]
    if kind == "commit":
        _read_commit(event["did"], event["commit"], event["time_us"], batch, read_time)
    else:
        _read_other(event["did"], event["account"] if kind == "account" else {}, batch)


def _read_v2(frame: Record, batch: Batch, read_time: ReadTime) -> None:
    event = frame.get("payload", frame)
    kind = event["$type"].rpartition("#")[2]
    if kind == "commit":
        _read_commit(event["did"], event, event["time"], batch, read_time)
    else:
        account = event.get("account", event) if kind == "account" else {}
        _read_other(event.get("did"), account, batch)


def _read_commit(did: str, commit: Record, seen: Any, batch: Batch, read_time: ReadTime) -> None:
    """A post's time is when the network saw it, since a client can declare any `createdAt`."""
    if commit["collection"] != POSTS:
        batch.ignored += 1
        return
    key, operation = commit["rkey"], commit["operation"]
    uri = f"at://{did}/{POSTS}/{key}"
    if operation == "delete":
        add_delete(batch, uri)
        return
    record, time = commit["record"], read_time(seen)
    fields = {"thread": record["reply"]["root"]["uri"]} if record.get("reply") else {}
    lang = next(iter(record.get("langs") or ()), None)
    url = f"https://bsky.app/profile/{did}/post/{key}"
    post = make_post(uri, time, record["text"], fields, lang, did, url)
    add_post(batch, post, time if operation == "update" else 0)


def _read_other(did: Any, account: Record, batch: Batch) -> None:
    if account.get("active") is False and account.get("status") in _GONE:
        batch.removals.append(Removal(author=required_id(did)))
    batch.ignored += 1


PLATFORMS = (
    Platform("Jetstream v1", ("did time_us kind",), _read_v1),
    Platform("Jetstream v2", ("$type payload", "$type error", "$type did seq"), _read_v2),
)
