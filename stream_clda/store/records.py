"""Records that only the store holds."""

from msgspec import Struct

from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME


class Counts(Struct):
    """Every item that was received is in exactly one of the other counts."""

    received: int = 0
    modelled: int = 0
    pending: int = 0
    empty: int = 0
    duplicates: int = 0
    rejected: int = 0
    deleted: int = 0
    ignored: int = 0


class Progress(Struct, frozen=True):
    """What a running writer last said of itself."""

    watermark: int = NO_TIME
    posts_per_second: float = 0.0
    fit_seconds: float = 0.0  # of the last segment
    updated: int = NO_TIME


class Segment(Struct, frozen=True):
    """A segment's posts as they stand, beside those of its last fit."""

    id: SegmentId
    revision: int = 0
    digest: str = "0"
    fitted_digest: str | None = None
    chunks: int = 0
    posts: int = 0
    pending: int = 0
    empty: int = 0
    sealed: bool = False

    @property
    def needs_fit(self) -> bool:
        return self.digest != (self.fitted_digest or "0")


class Chunk(Struct, frozen=True, order=True, array_like=True, gc=False):
    """Names a few posts that are stored together."""

    segment: SegmentId
    number: int


class Provisional(Struct, frozen=True):
    """The open window's shares, from folding its posts into the current topics."""

    start: int
    end: int
    posts: int
    shares: dict[int, float]
