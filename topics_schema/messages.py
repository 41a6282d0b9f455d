"""What travels on the Kafka topics. Each message's `type` names its kind and its version."""

from typing import Any

from msgspec import Struct

from topics_schema.commands import TopicCommand
from topics_schema.decisions import Decision, Event
from topics_schema.models import Assignments, LocalModel, SegmentId
from topics_schema.posts import Batch, Rejection, Removal
from topics_schema.settings import ModelSettings

CLUSTER_VERSION = 1

# For each input partition, written "Kafka topic/partition", the offset that follows what was taken.
Marks = dict[str, int]


class Part(Struct, frozen=True, omit_defaults=True):
    """One `segments` partition's share of a range of one input partition."""

    source: str
    mark: int  # the offset that follows the range
    watermark: int
    idle: bool = False  # the watermark comes from the clock alone
    batch: Batch | None = None
    segments: list[SegmentId] = []  # of the batch's posts


class Routed(Struct, frozen=True, tag="routed/1"):
    """One round of one router. A part whose range was taken before is a retry, and is dropped."""

    sources: int  # how many input partitions there are
    parts: list[Part]


class Forgotten(Struct, frozen=True, tag="forgotten/1"):
    """Posts that a user took out by hand, and the segments that held them."""

    removals: list[Removal]
    segments: list[SegmentId]


class Drain(Struct, frozen=True, tag="drain/1"):
    """Asks for a fit of every segment, open ones too, once the input is taken up to `marks`."""

    marks: Marks
    seal_before: int | None = None  # then for a seal of those that end by this time


class Drained(Struct, frozen=True, tag="drained/1"):
    """Answers the drains up to this offset."""

    offset: int


class Fit(Struct, frozen=True, array_like=True):
    """The posts that a segment's model was made from."""

    segment: SegmentId
    revision: int
    digest: str
    posts: int
    empty: int


class Published(Struct, frozen=True, tag="published/1"):
    """A segment's model, index and assignments are on their Kafka topics."""

    fit: Fit
    pieces: int  # of its index


class Ledger(Struct):
    """What a `segments` partition has taken in, beside its posts."""

    position: int = 0
    sources: int = 0
    marks: Marks = {}
    watermarks: dict[str, tuple[int, bool]] = {}  # with whether the source is idle
    drain: Marks = {}
    drain_seal: int | None = None
    drain_asked: int = -1
    drain_answered: int = -1
    sealed: int = 0  # the offset of the last seal that counted


class Seal(Struct, frozen=True, tag="seal/1"):
    """Every sealed segment, and all else that a reader needs if the log before it is trimmed.

    It counts only at the offset `ledger.position`, where nothing has come since it was made.
    """

    ledger: Ledger
    counts: dict[str, int]
    fits: list[Fit]


class Model(Struct, frozen=True, tag="model/1"):
    """A segment's local topics, and how far the input had been taken when they were fitted."""

    model: LocalModel
    marks: Marks


class Report(Struct, frozen=True, tag="report/1"):
    """Where a `segments` partition stands."""

    partition: int
    position: int
    marks: Marks
    watermark: int
    frontier: int  # the models of its windows that end by this time have all been sent
    drained: int
    counts: dict[str, int]
    fit_seconds: float


class Request(Struct, frozen=True, tag="request/1"):
    command: TopicCommand


class Finish(Struct, frozen=True, tag="finish/1"):
    """Ends a drain: the merger takes every model that waits."""


class Cluster(Struct, frozen=True, tag="cluster/1"):
    """What all workers share. The first one on `global-topics` counts."""

    id: str
    settings: ModelSettings
    partitions: int  # of `segments`
    input_topic: str | None = None  # read beside `posts`
    input_options: dict[str, Any] = {}
    version: int = CLUSTER_VERSION


class Simulated(Struct, frozen=True, tag="simulated/1"):
    """The cluster was fed simulated posts, and its web view says so."""


class Step(Struct, frozen=True, omit_defaults=True, tag="step/1"):
    """One step of the merger. Of those with the same number, only the first counts."""

    number: int
    offset: int  # of the `local-topics` message that led to it
    decision: Decision | None = None
    reply: str | None = None  # to a request or a finish
    refused: bool = False


class Standing(Struct, frozen=True, tag="standing/1"):
    """Where the merger stands, with every partition's last report."""

    time: int
    merged: int  # the end of the newest window that was merged
    answered: int  # the offset of the last request or finish that has its step
    reports: list[Report]
    posts_per_second: float
    delivered: tuple[int, int]  # the two numbers in the id of the webhook's last event


class Index(Struct, frozen=True, tag="index/1"):
    """A segment's posts by local topic and by word, for readers. The highest revision wins."""

    segment: SegmentId
    revision: int
    assignments: Assignments
    words: list[str]
    offsets: bytes
    posts: bytes


class Assigned(Struct, frozen=True, tag="assigned/1"):
    """Some of a segment's posts, as columns. A higher revision replaces all of the lower ones."""

    segment: SegmentId
    revision: int
    total: int  # posts in all of this revision's messages
    first: int  # the place of this message's first post among those
    ids: list[str]
    times: list[int]
    local: list[int]  # each post's leading local topic, or -1
    percent: list[int]  # that topic's weight in the post


class Announcement(Struct, frozen=True, tag="event/1"):
    event: Event


class Rejected(Struct, frozen=True, tag="rejected/1"):
    rejection: Rejection


SegmentMessage = Routed | Forgotten | Drain | Drained | Published | Seal
MergerMessage = Model | Report | Request | Finish
