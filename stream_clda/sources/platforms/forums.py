"""Reddit's comments and submissions, and Hacker News items."""

from stream_clda.sources.plain import REMOVED, join_text
from stream_clda.sources.platforms.platform import (
    Platform,
    ReadTime,
    add_delete,
    html_to_text,
    make_post,
    scalars,
)
from stream_clda.sources.records import Record
from topics_schema.posts import Batch

_REDDIT_USED = frozenset(
    {"id", "created_utc", "author", "title", "body", "body_html", "selftext", "selftext_html"}
)
_NEWS_USED = frozenset({"id", "time", "by", "title", "text"})


def _read_reddit(item: Record, batch: Batch, read_time: ReadTime) -> None:
    if item.get("body") in REMOVED:
        batch.ignored += 1
        return
    text = join_text(item.get("title"), item.get("selftext"), item.get("body"))
    link = item.get("permalink") or ""
    url = "https://www.reddit.com" + link if link.startswith("/") else link
    author = None if item.get("author") in REMOVED else item.get("author")
    time, fields = read_time(item["created_utc"]), scalars(item, _REDDIT_USED)
    batch.posts.append(make_post(item.get("id"), time, text, fields, item.get("lang"), author, url))


def _read_hacker_news(item: Record, batch: Batch, read_time: ReadTime) -> None:
    if item.get("deleted") in (True, "true"):
        add_delete(batch, item["id"])
    elif item.get("dead") in (True, "true"):
        batch.ignored += 1
    else:
        text = join_text(item.get("title"), html_to_text(item.get("text") or ""))
        url = f"https://news.ycombinator.com/item?id={item['id']}"
        time, fields = read_time(item["time"]), scalars(item, _NEWS_USED)
        batch.posts.append(make_post(item["id"], time, text, fields, None, item.get("by"), url))


_REDDIT = ("body subreddit", "body link_id", "title selftext", "title subreddit")
PLATFORMS = (
    Platform("Reddit", tuple(f"created_utc {keys}" for keys in _REDDIT), _read_reddit),
    Platform(
        "Hacker News", ("id type time by", "id type deleted", "id type dead"), _read_hacker_news
    ),
)
