"""A decision in the making: the merger's log, with the changes so far laid over it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec import structs

from stream_clda.store.log import DecisionLog
from stream_clda.topics.activity import Appearance, appearances
from stream_clda.topics.centroids import extended
from stream_clda.topics.method import method_of
from stream_clda.topics.space import Space
from stream_clda.topics.talk import Talk
from topics_schema.decisions import (
    Centroid,
    Decision,
    Event,
    EventKind,
    GlobalTopic,
    Membership,
    Window,
)
from topics_schema.models import LocalModel, SegmentId
from topics_schema.settings import ModelSettings

ByTopic = Mapping[int, Sequence[Appearance]]


@dataclass(frozen=True)
class Notice:
    """An event that still lacks its topic's final label."""

    time: int
    kind: EventKind
    topic: int
    evidence: dict[str, float]
    related: int | None = None


class Draft:
    def __init__(self, log: DecisionLog, settings: ModelSettings, space: Space) -> None:
        self.log = log
        self.space = space
        self.settings = settings
        self.method = method_of(settings)
        self.state = structs.replace(log.state, sequence=log.state.sequence + 1)
        self.live = set(self.state.live)
        self.models: dict[SegmentId, LocalModel] = {}
        self.memberships: dict[SegmentId, Membership] = {}
        self.topics: dict[int, GlobalTopic] = {}
        self.centroids: dict[int, Centroid] = {}
        self.bases: dict[int, Centroid] = {}
        self.shelved: set[int] = set()
        self.notices: list[Notice] = []
        self._first_new = self.state.next_topic
        self._saved_topic = cache(log.topics.get)
        self._saved_centroid = cache(log.centroids.get)

    def set_state(self, **changes: Any) -> None:
        self.state = structs.replace(self.state, **changes)

    def new_id(self) -> int:
        self.set_state(next_topic=self.state.next_topic + 1)
        return self.state.next_topic - 1

    def is_new(self, topic: int) -> bool:
        return topic >= self._first_new

    def topic(self, topic: int) -> GlobalTopic:
        return self.topics.get(topic) or self._saved_topic(topic) or GlobalTopic(topic)

    def set_topic(self, topic: int, **changes: Any) -> None:
        old = self.topic(topic)
        if any(getattr(old, name) != value for name, value in changes.items()):
            self.topics[topic] = structs.replace(old, **changes)

    def current(self, topic: int) -> int:
        """Follow a merged topic to the one that holds its members now."""
        while (successor := self.topic(topic).successor) is not None:
            topic = successor
        return topic

    def centroid(self, topic: int) -> Centroid:
        return self.centroids.get(topic) or self._saved_centroid(topic) or Centroid()

    def base(self, topic: int) -> Centroid:
        return self.bases.get(topic) or self.log.bases.get(topic) or Centroid()

    def model(self, segment: SegmentId) -> LocalModel:
        return self.models.get(segment) or self.log.models[segment]

    def between(self, start: int, end: int) -> list[Membership]:
        """The memberships of the windows that start in [start, end), in order."""
        found = {saved.segment: saved for saved in self.log.memberships.scan(start, end)}
        found |= {id_: new for id_, new in self.memberships.items() if start <= id_.start < end}
        return [found[segment] for segment in sorted(found)]

    def talk(self, window: Window) -> Talk:
        parts = self.between(window.start, window.start + 1)
        return Talk(window.posts, [self.model(part.segment).uses for part in parts])

    def by_topic(
        self, segments: Iterable[tuple[LocalModel, Membership]]
    ) -> dict[int, list[Appearance]]:
        members: defaultdict[int, list[Appearance]] = defaultdict(list)
        for model, membership in segments:
            for local, member in zip(
                appearances(model, self.method), membership.members, strict=True
            ):
                if member.topic is not None:
                    members[member.topic].append(local)
        by_current: defaultdict[int, list[Appearance]] = defaultdict(list)
        for topic, found in members.items():
            by_current[self.current(topic)] += found
        return dict(by_current)

    def members_between(self, start: int, end: int) -> dict[int, list[Appearance]]:
        return self.by_topic((self.model(m.segment), m) for m in self.between(start, end))

    def extend(self, sums: Mapping[int, Centroid], members: ByTopic) -> dict[int, Centroid]:
        return {
            topic: extended(centroid, members.get(topic, ()), self.space, self.method)
            for topic, centroid in sums.items()
        }

    def rebuild(self, topics: Iterable[int], horizon: ByTopic) -> None:
        """Sum these topics' centroids again, from their bases and their members in the horizon."""
        self.centroids |= self.extend(
            {topic: self.base(topic) for topic in sorted(topics)}, horizon
        )

    def decision(self) -> Decision:
        return Decision(
            state=structs.replace(self.state, live=sorted(self.live)),
            models=list(self.models.values()),
            memberships=list(self.memberships.values()),
            topics=[self.topics[topic] for topic in sorted(self.topics)],
            centroids=self.centroids,
            bases=self.bases,
            shelved=sorted(self.shelved - self.live),
            events=[self._event(number, notice) for number, notice in enumerate(self.notices)],
        )

    def _event(self, number: int, notice: Notice) -> Event:
        topic = self.topic(notice.topic)
        return Event(
            id=f"{self.state.sequence}-{number}",
            time=notice.time,
            kind=notice.kind,
            topic=topic.id,
            label=topic.label,
            words=list(topic.words)[:10],
            related=notice.related,
            evidence=notice.evidence,
        )
