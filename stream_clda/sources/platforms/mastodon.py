"""Mastodon's statuses, and the events of its streams."""

from stream_clda.sources.plain import join_text
from stream_clda.sources.platforms.platform import (
    Platform,
    ReadTime,
    add_delete,
    add_post,
    html_to_text,
    make_post,
    scalars,
)
from stream_clda.sources.records import Record
from stream_clda.sources.values import parse_json
from topics_schema.posts import Batch

_USED = frozenset({"id", "created_at", "content", "text", "spoiler_text", "language", "url"})


def _read_status(status: Record, batch: Batch, read_time: ReadTime, version: int = 0) -> None:
    shown = status["reblog"] if isinstance(status.get("reblog"), dict) else status
    text = join_text(shown.get("spoiler_text"), html_to_text(shown["content"]))
    fields, account = scalars(status, _USED), status.get("account")
    if isinstance(account, dict):
        fields["bot"] = bool(account.get("bot"))
        account = account.get("acct")
    time = read_time(status["created_at"])
    post = make_post(
        status["id"], time, text, fields, shown.get("language"), account, shown.get("url")
    )
    add_post(batch, post, read_time(edited) if (edited := status.get("edited_at")) else version)


def _read_event(event: Record, batch: Batch, read_time: ReadTime) -> None:
    kind = event["event"]
    if kind == "delete":
        add_delete(batch, event["payload"])
    elif kind in ("update", "status.update"):
        status = event["payload"]
        if isinstance(status, str):
            status = parse_json(status.encode(errors="replace"))
        _read_status(status, batch, read_time, version=int(kind == "status.update"))
    else:
        batch.ignored += 1


_STATUS_KEYS = ("account uri", "account url", "account visibility", "spoiler_text", "reblog")
PLATFORMS = (
    Platform("Mastodon", tuple(f"id created_at content {k}" for k in _STATUS_KEYS), _read_status),
    Platform("Mastodon events", ("event stream", "event payload"), _read_event),
)
