"""Posts, and the batches in which they move."""

from typing import Any

from msgspec import Struct

# Times are microseconds since 1970 in UTC. This one stands for "none", and sorts first.
NO_TIME = -(2**62)

# As `Removal.below`, it takes out every version of a post.
EVERY_VERSION = 2**62


class Post(Struct, array_like=True, omit_defaults=True, gc=False):
    """One post. It is the same post when id, time and text all match."""

    id: str
    time: int
    text: str
    fields: dict[str, Any] | None = None  # the input's other fields
    lang: str | None = None
    author: str | None = None  # the account, as its deletion would name it
    url: str | None = None
    version: int = 0  # an edit has a higher one


class Removal(Struct, frozen=True, omit_defaults=True):
    """Takes out a post's versions below `below`, or all of an account's posts, now and later."""

    id: str | None = None
    author: str | None = None
    below: int = EVERY_VERSION


class Rejection(Struct, frozen=True):
    """An item that could not be used."""

    source: str  # a file, a feed or a Kafka topic
    place: str  # such as "line 12"
    reason: str
    excerpt: str = ""


class Batch(Struct, omit_defaults=True):
    """Items read together. Each item is one post, one rejection, or counted in `ignored`.

    An edit is a post with a removal of its older versions. A delete notice is a removal, and
    counts as ignored.
    """

    posts: list[Post] = []
    removals: list[Removal] = []
    rejected: list[Rejection] = []
    ignored: int = 0
    position: str | None = None  # where its source resumes after this batch
