"""The model now or as it was known at a time, with redirects and users' edits applied."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from stream_clda.errors import UserError
from stream_clda.query.cache import remembered
from stream_clda.store.state import Store
from stream_clda.times import FOREVER, parse_time, to_iso
from stream_clda.topics.edits import Overlay
from topics_schema.decisions import GlobalTopic, Membership
from topics_schema.models import SegmentId
from topics_schema.posts import NO_TIME

_iso = lru_cache(maxsize=1 << 14)(to_iso)  # every curve names the same windows
_last_values: WeakKeyDictionary[Store, dict[Hashable, Any]] = WeakKeyDictionary()


class NotFoundError(UserError):
    """A topic or a window that the model does not have."""


class View:
    """Cheap to make: make one for each request. Threads may share a store opened for reading."""

    def __init__(self, store: Store, at: int | None = None) -> None:
        self.store = store
        self.settings = store.settings
        latest = store.log.state
        self.state = latest if at is None else store.log.state_at(at)
        self.is_past = self.state.sequence != latest.sequence
        self.overlay = Overlay(store.log.edits)
        self._version = (self.state.sequence, latest.sequence)
        self._topics: dict[int, GlobalTopic | None] = {}
        self._resolved: dict[int | None, int | None] = {None: None}

    def cached[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return remembered(self.store, (self._version, key), compute)

    def advanced[Value](self, key: str, advance: Callable[[Value | None], Value]) -> Value:
        """As `cached`, for what is cheaper to work out from its value at another decision."""

        def compute() -> Value:
            last = _last_values.setdefault(self.store, {})
            name = self.store.generation.get(), key
            value = last[name] = advance(last.get(name))
            return value

        return self.cached(key, compute)

    def iso(self, time: int) -> str | None:
        return _iso(time, self.settings.timezone)

    def parse(self, time: str) -> int:
        return parse_time(time, self.settings.timezone)

    def stored(self, topic_id: int) -> GlobalTopic | None:
        """A topic as the merger left it."""
        if topic_id not in self._topics:
            log = self.store.log
            self._topics[topic_id] = (
                log.topic_at(topic_id, self.state.sequence)
                if self.is_past
                else log.topics.get(topic_id)
            )
        return self._topics[topic_id]

    def __getitem__(self, topic_id: int) -> GlobalTopic:
        topic = self.stored(topic_id)
        if topic is None:
            raise KeyError(topic_id)
        return topic

    def label(self, topic_id: int) -> str:
        return self.overlay.labels.get(topic_id) or self[topic_id].label

    def resolve(self, topic_id: int | None) -> int | None:
        """Where an id leads after every merge, or None if its topic was withdrawn."""
        if topic_id not in self._resolved:
            lasting = self._lasting(topic_id)
            self._resolved[topic_id] = lasting and self.merged_by_users.get(lasting, lasting)
        return self._resolved[topic_id]

    def visible(self, topic_id: int | None) -> int | None:
        """As `resolve`, and None for a hidden topic too."""
        resolved = self.resolve(topic_id)
        return None if resolved in self.overlay.hidden else resolved

    def find(self, name: str) -> int:
        """The topic that a user's id leads to."""
        topic_id = self.resolve(int(name)) if re.fullmatch(r"[0-9]{1,15}", name) else None
        if topic_id is None:
            then = " at that time" if self.is_past else ""
            raise NotFoundError(
                f"There is no topic {name!r}{then}. `stream-clda topics` lists the ids."
            )
        return topic_id

    def _lasting(self, topic_id: int | None) -> int | None:
        topic = None if topic_id is None else self.stored(topic_id)
        while topic and topic.successor is not None:
            topic = self.stored(topic.successor)
        return topic.id if topic and topic.state not in ("merged", "withdrawn") else None

    @cached_property
    def merged_by_users(self) -> dict[int, int]:
        """Each topic that users merged away, and the topic that it ends up in."""
        targets: dict[int, int] = {}
        for source, into in self.overlay.merged.items():
            lasting = self._lasting(into)
            target = lasting and targets.get(lasting, lasting)
            if target and target != source and self._lasting(source) == source:
                targets = {old: target if end == source else end for old, end in targets.items()}
                targets[source] = target
        return targets

    def parts(self, topic_id: int) -> list[int]:
        """A topic, and those that users merged into it."""
        return [topic_id, *(part for part, end in self.merged_by_users.items() if end == topic_id)]

    def memberships(
        self, start: int = NO_TIME, end: int = FOREVER, *, backwards: bool = False
    ) -> Iterator[Membership]:
        """The merged segments whose windows start in [start, end)."""
        log = self.store.log
        if not self.is_past:
            found = log.memberships.scan(start, end, backwards=backwards)
            return (membership for membership in found if membership.posts)
        latest = log.memberships.scan(start, min(end, self.state.time + 1), backwards=backwards)
        known = (log.membership_at(each.segment, self.state.sequence) for each in latest)
        return (membership for membership in known if membership and membership.posts)

    def owners(self, segment: SegmentId) -> list[int | None]:
        """The global topic of each local topic. Only a segment's last revision is stored."""
        membership = self.store.log.memberships.get(segment)
        if membership and self.is_past:
            known = self.store.log.membership_at(segment, self.state.sequence)
            if known and _sizes(known) == _sizes(membership):
                membership = known
        return [self.resolve(member.topic) for member in membership.members] if membership else []


def _sizes(membership: Membership) -> list[float]:
    return [member.share for member in membership.members]


def id_text(topic_id: int | None) -> str | None:
    return None if topic_id is None else str(topic_id)


def segment_name(view: View, segment: SegmentId) -> str:
    """Its window's start, then its group and its shard where the state has them."""
    parts = [view.iso(segment.start) or "all"]
    if view.settings.segment_by:
        parts.append(segment.group)
    if view.settings.shards > 1:
        parts.append(str(segment.shard))
    return "/".join(parts)
