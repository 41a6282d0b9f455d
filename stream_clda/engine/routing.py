"""Which segment a post belongs to."""

from bisect import bisect_left
from collections import defaultdict
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from msgspec import json
from xxhash import xxh3_64_intdigest

from stream_clda.engine.windows import NO_WINDOW, Windows
from stream_clda.times import to_micros
from topics_schema.models import SegmentId
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

# Earlier times are placeholders, such as year 1, and no calendar window is drawn around them.
EARLIEST_TIME = to_micros(datetime(1000, 1, 1, tzinfo=UTC))

_time_of = attrgetter("time")


class Router:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._windows = Windows(settings.window, settings.timezone)

    def split(self, posts: list[Post]) -> tuple[dict[SegmentId, list[Post]], list[Post]]:
        """The posts of each segment, and those whose time fits no window."""
        if self._settings.window == NO_WINDOW:
            return self._split_window(*self._windows.around(0), posts), []
        posts = sorted(posts, key=_time_of)
        first = timeless = bisect_left(posts, EARLIEST_TIME, key=_time_of)
        segments: dict[SegmentId, list[Post]] = {}
        while first < len(posts):
            start, end = self._windows.around(posts[first].time)
            last = bisect_left(posts, end, first, key=_time_of)
            segments |= self._split_window(start, end, posts[first:last])
            first = last
        return segments, posts[:timeless]

    def _split_window(self, start: int, end: int, posts: list[Post]) -> dict[SegmentId, list[Post]]:
        field, shards = self._settings.segment_by, self._settings.shards
        if field is None and shards == 1:
            return {SegmentId(start, end): posts} if posts else {}
        parts: defaultdict[tuple[str, int], list[Post]] = defaultdict(list)
        for post in posts:
            group = group_of(post, field) if field else ""
            # Ids can be rounded, and texts repeated, so both go into the hash.
            shard = xxh3_64_intdigest((post.id + post.text).encode()) % shards if shards > 1 else 0
            parts[group, shard].append(post)
        return {SegmentId(start, end, *part): members for part, members in parts.items()}


def group_of(post: Post, field: str) -> str:
    """A field's value as text. The name may be a dotted path, in any letter case."""
    fields = post.fields or {}
    value = fields[field] if field in fields else _look_up(post, field.lower())
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else json.encode(value).decode()


def _look_up(post: Post, path: str) -> Any:
    value: Any = {"lang": post.lang, "author": post.author} | (post.fields or {})
    for name in path.split("."):
        if not isinstance(value, dict):
            return None
        value = next((item for key, item in value.items() if key.lower() == name), None)
    return value
