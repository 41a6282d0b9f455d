"""X (Twitter): API v1.1 and v2, twarc's flattened form, and account archives."""

from typing import Any

from stream_clda.sources.platforms.platform import (
    Platform,
    ReadTime,
    add_delete,
    make_post,
    required_id,
    scalars,
)
from stream_clda.sources.records import Record, RecordError
from stream_clda.sources.values import as_text
from topics_schema.posts import Batch, Post, Removal

_USED = frozenset({"id", "id_str", "text", "full_text", "created_at", "lang"})
_ID_EPOCH_MS = 1_288_834_974_657
_FIRST_TIMED_ID = 10**12  # older ids are counters


def _read_v1(tweet: Record, batch: Batch, read_time: ReadTime) -> None:
    text = _full_text(tweet)
    if isinstance(original := tweet.get("retweeted_status"), dict):
        text = _retweet_text(text, _full_text(original))
    user = _object(tweet.get("user"))
    author = user.get("id_str") or user.get("id")
    time = read_time(tweet["created_at"])
    batch.posts.append(_post(tweet, tweet["id_str"], time, text, author, user.get("screen_name")))


def _read_v2(tweet: Record, batch: Batch, read_time: ReadTime) -> None:
    text = _full_text(tweet)
    for reference in _items(tweet.get("referenced_tweets")):
        if reference["type"] == "retweeted" and "text" in reference:
            text = _retweet_text(text, _full_text(reference))
    written = tweet.get("created_at") or tweet.get("time")
    time = read_time(written) if written else _time_in_id(tweet["id"])
    username = _object(tweet.get("author")).get("username")
    post = _post(tweet, tweet["id"], time, text, tweet.get("author_id"), username)
    # An edit is a new tweet, listed after those that it replaces.
    history = _items(tweet.get("edit_history_tweet_ids"))
    if post.id in history[1:]:
        batch.removals += [
            Removal(id=required_id(old)) for old in history[: history.index(post.id)]
        ]
    batch.posts.append(post)


def _read_page(page: Record, batch: Batch, read_time: ReadTime) -> list[Any]:
    """The tweets of a response, with what they refer to put in place, as twarc flattens them."""
    includes = _object(page.get("includes"))
    originals = {tweet["id"]: tweet for tweet in _items(includes.get("tweets"))}
    users = {user["id"]: user for user in _items(includes.get("users"))}
    tweets = page["data"] if isinstance(page["data"], list) else [page["data"]]
    for tweet in filter(_object, tweets):
        references = _items(tweet.get("referenced_tweets"))
        if references or tweet.keys() <= {"id", "text", "author_id", "lang"}:
            tweet["referenced_tweets"] = [originals.get(r["id"], {}) | r for r in references]
        if user := users.get(tweet.get("author_id")):
            tweet["author"] = user
    return tweets or [None]


def _read_notice(notice: Record, batch: Batch, read_time: ReadTime) -> None:
    if "delete" in notice:
        status = notice["delete"]["status"]
        add_delete(batch, status.get("id_str") or status["id"])
    else:
        batch.ignored += 1


def _post(tweet: Record, tweet_id: Any, time: int, text: str, author: Any, username: Any) -> Post:
    fields = scalars(tweet, _USED)
    if "public_metrics" in tweet:
        fields |= scalars(_object(tweet["public_metrics"]), _USED)
    if username:
        fields["username"] = as_text(username)
    if "&" in text:
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    url = f"https://x.com/i/status/{tweet_id}" if str(tweet_id).isdecimal() else None
    return make_post(tweet_id, time, text, fields, tweet.get("lang"), author, url)


def _full_text(tweet: Record) -> Any:
    long = _object(tweet.get("note_tweet") or tweet.get("extended_tweet"))
    return (
        long.get("full_text") or long.get("text") or tweet.get("full_text") or tweet.get("text", "")
    )


def _retweet_text(cut: str, original: str) -> str:
    credit, colon, _ = cut.partition(": ")
    return credit + colon + original if colon and credit.startswith("RT @") else original


def _time_in_id(tweet_id: Any) -> int:
    digits = str(tweet_id)
    if not (digits.isdecimal() and len(digits) <= 20 and int(digits) >= _FIRST_TIMED_ID):
        raise RecordError("it has no time")
    return ((int(digits) >> 22) + _ID_EPOCH_MS) * 1000


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


class _Notices(Platform):
    """A stream's notices have no other keys."""

    def matches(self, keys: set[str]) -> bool:
        return bool(keys) and keys - {"__twarc"} <= set(self.signatures)


_V2_KEYS = ("edit_history_tweet_ids", "referenced_tweets", "note_tweet")
_NOTICES = "delete limit scrub_geo status_withheld user_withheld disconnect warning meta errors"
PLATFORMS = (
    Platform("X v1.1", ("id_str created_at text", "id_str created_at full_text"), _read_v1),
    Platform(
        "X v2",
        (*(f"id text {key}" for key in _V2_KEYS), "id text created_at author_id conversation_id"),
        _read_v2,
    ),
    Platform("X v2", ("data includes", "data meta", "data matching_rules"), _read_page),
    _Notices("X", tuple(_NOTICES.split()), _read_notice),
)
