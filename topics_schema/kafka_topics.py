"""The Kafka topics of one cluster: their messages, their encoding and how they are kept."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from topics_schema import inputs, messages

DEFAULT_PREFIX = "clda"
DEFAULT_PARTITIONS = 6
MAX_MESSAGE_BYTES = 8 * 2**20

_WEEK = {"cleanup.policy": "delete", "retention.ms": str(7 * 24 * 3600 * 1000)}
FOREVER = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
COMPACTED = {"cleanup.policy": "compact"}
# Kafka compacts and deletes only the files that it has closed.
_SMALL_FILES = {"segment.ms": str(3600 * 1000)}
_LATEST = COMPACTED | _SMALL_FILES


@dataclass(frozen=True, eq=False)
class KafkaTopic:
    suffix: str
    kinds: tuple[type[Struct], ...]
    encoding: Literal["json", "msgpack"]
    config: dict[str, str]
    partitioned: bool = False

    def name(self, prefix: str) -> str:
        return f"{prefix}.{self.suffix}"


POSTS = KafkaTopic(
    "posts",
    (inputs.NewPost, inputs.EditPost, inputs.DeletePost, inputs.DeleteAccount),
    "json",
    _WEEK,
    partitioned=True,
)
SEGMENTS = KafkaTopic(
    "segments", messages.SegmentMessage.__args__, "msgpack", FOREVER, partitioned=True
)
LOCAL_TOPICS = KafkaTopic(
    "local-topics", messages.MergerMessage.__args__, "msgpack", FOREVER | _SMALL_FILES
)
GLOBAL_TOPICS = KafkaTopic(
    "global-topics", (messages.Cluster, messages.Simulated, messages.Step), "msgpack", FOREVER
)
INDEXES = KafkaTopic("indexes", (messages.Index,), "msgpack", _LATEST, partitioned=True)
PROGRESS = KafkaTopic("progress", (messages.Standing,), "json", _LATEST)
ASSIGNMENTS = KafkaTopic("assignments", (messages.Assigned,), "json", _WEEK, partitioned=True)
EVENTS = KafkaTopic("events", (messages.Announcement,), "json", _LATEST)
REJECTED = KafkaTopic("rejected", (messages.Rejected,), "json", _WEEK)

KAFKA_TOPICS = (
    POSTS,
    SEGMENTS,
    LOCAL_TOPICS,
    GLOBAL_TOPICS,
    INDEXES,
    PROGRESS,
    ASSIGNMENTS,
    EVENTS,
    REJECTED,
)
