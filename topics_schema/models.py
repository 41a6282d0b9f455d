"""Segments, and what fitting one gives."""

from msgspec import Struct

# Words and phrases with their weights, heaviest first. Only a phrase contains "_".
Terms = dict[str, float]

POST_KEY_SIZE = 16
NO_LOCAL_TOPIC = -1


class SegmentId(Struct, frozen=True, order=True, array_like=True, gc=False):
    """The posts of one window [start, end), group and shard. Segments merge in this order."""

    start: int
    end: int
    group: str = ""
    shard: int = 0


class LocalTopic(Struct, frozen=True):
    """One topic of one segment. It holds no post text."""

    terms: Terms  # probabilities, cut to the heaviest
    words: list[str]  # as shown to users
    share: float  # its mean weight in the segment's posts
    posts: int  # those in which it weighs most
    coherence: float  # the share of the pairs of its top ten words that often meet in a post
    junk: bool  # too thin or too loose to found a global topic
    examples: list[bytes]  # post keys
    tokens: float = 1.0  # the evidence for it; repeats add none, and a long post only a few


class LocalModel(Struct, frozen=True):
    """One revision of a segment's local topics."""

    segment: SegmentId
    revision: int
    digest: str  # of the set of posts
    posts: int
    empty: int  # of those, the posts with no usable word
    tokens: int
    topics: list[LocalTopic]
    uses: dict[str, int] = {}  # the posts that use each of the commonest words, most first


class Assignments(Struct, frozen=True):
    """Each post's leading local topic, as columns in the segment's canonical order."""

    keys: bytes  # POST_KEY_SIZE bytes a post
    local: list[int]  # or NO_LOCAL_TOPIC
    percent: list[int]  # that topic's weight in the post
    original: list[int]  # the first post with the same words
