"""The merger's log: each decision holds the new value of everything that it changed."""

from typing import Literal

from msgspec import Struct

from topics_schema.commands import Edit
from topics_schema.models import LocalModel, SegmentId, Terms
from topics_schema.posts import NO_TIME

EventKind = Literal["born", "surging", "fading", "dormant", "returned", "split", "merged"]
TopicState = Literal[
    "new", "active", "surging", "fading", "dormant", "returned", "merged", "withdrawn"
]


class Member(Struct, frozen=True, array_like=True, gc=False):
    """A local topic's global topic, if it has one, and its size."""

    topic: int | None
    share: float
    posts: int


class Membership(Struct, frozen=True, array_like=True):
    """A segment's size, and one member for each of its local topics."""

    segment: SegmentId
    posts: int
    empty: int
    tokens: int
    members: list[Member]


class Activity(Struct, frozen=True, array_like=True):
    """When a global topic was talked about. Times are window starts.

    A volume is a number of posts, each counted by the topic's weight in it.
    """

    posts: int = 0
    volume: float = 0.0
    first_seen: int = NO_TIME
    last_seen: int = NO_TIME
    peak: int = NO_TIME
    peak_volume: float = 0.0
    recent: dict[int, float] = {}  # volume in the last windows in which it appeared


class Centroid(Struct, frozen=True):
    """The sum of a global topic's members. Larger and newer ones weigh more in `terms`."""

    terms: Terms = {}
    activity: Activity = Activity()


class GlobalTopic(Struct, frozen=True, omit_defaults=True):
    """A global topic as it is shown."""

    id: int
    label: str = ""
    words: Terms = {}  # in the order shown, with their probabilities
    theme: int = 0
    state: TopicState = "new"
    activity: Activity = Activity()
    parent: int | None = None  # the topic that it split from
    successor: int | None = None  # the topic that it merged into


class Event(Struct, frozen=True):
    """Something that happened to a global topic, as it was announced."""

    id: str
    time: int  # the start of the window
    kind: EventKind
    topic: int
    label: str
    words: list[str]
    related: int | None
    evidence: dict[str, float]


class Window(Struct, frozen=True, array_like=True):
    start: int
    end: int
    posts: int


class MergerState(Struct, frozen=True):
    """Where the merger stands after a decision."""

    sequence: int = 0
    time: int = NO_TIME  # the end of the newest window that was merged
    next_topic: int = 1
    live: list[int] = []  # topics with members in the horizon; an index finds the others
    horizon_start: int = NO_TIME  # earlier members are summed into each topic's base
    windows: list[Window] = []  # the horizon, oldest first; the last one is "now"
    unclustered: int = 0  # windows merged since the last reclustering
    settled: bool = True  # nothing was merged since all of history was reclustered
    announced: list[tuple[int, EventKind]] = []  # in the newest window
    posts: int = 0


class Decision(Struct, frozen=True, omit_defaults=True):
    """One step of the merger. Applying the log in order rebuilds all of its state."""

    state: MergerState
    models: list[LocalModel] = []
    memberships: list[Membership] = []
    topics: list[GlobalTopic] = []
    centroids: dict[int, Centroid] = {}
    bases: dict[int, Centroid] = {}
    shelved: list[int] = []  # topics that left the horizon
    events: list[Event] = []
    edits: list[Edit] | None = None  # all of the users' edits, if they changed
