"""The merger's decisions, stored so that the present and any past moment are quick to read."""

from collections.abc import Collection, Iterator

from stream_clda.store.database import Database
from stream_clda.store.table import Table, encode_key
from topics_schema.commands import Edit
from topics_schema.decisions import Centroid, Decision, Event, GlobalTopic, Membership, MergerState
from topics_schema.models import LocalModel, SegmentId

SHELF_WORDS = 10  # a shelved topic is found by this many of its words
_SHELF_DEPTH = 16  # and a word finds this many of the topics that were shelved last


class DecisionLog:
    def __init__(self, database: Database) -> None:
        self.models: Table[LocalModel] = Table(database, b"L", LocalModel, remember=48)
        self.memberships: Table[Membership] = Table(database, b"M", Membership)
        self.topics: Table[GlobalTopic] = Table(database, b"T", GlobalTopic, remember=1024)
        self.centroids: Table[Centroid] = Table(database, b"C", Centroid, remember=1024)
        self.bases: Table[Centroid] = Table(database, b"B", Centroid, remember=1024)
        self.events: Table[Event] = Table(database, b"E", Event)  # by (sequence, number)
        self._topic_events: Table[Event] = Table(database, b"e", Event)
        self._state: Table[MergerState] = Table(database, b"D", MergerState, remember=1)
        self._past_states: Table[MergerState] = Table(database, b"d", MergerState)
        self._past_topics: Table[GlobalTopic] = Table(database, b"t", GlobalTopic)
        self._past_memberships: Table[Membership] = Table(database, b"m", Membership)
        self._shelf: Table[list[int]] = Table(database, b"W", list[int])
        self._edits: Table[list[Edit]] = Table(database, b"U", list[Edit])

    @property
    def state(self) -> MergerState:
        return self._state.get() or MergerState()

    @property
    def edits(self) -> list[Edit]:
        return self._edits.get() or []

    def append(self, decision: Decision) -> None:
        sequence = decision.state.sequence
        self._state.put((), decision.state)
        self._past_states.put((decision.state.time, sequence), decision.state)
        for model in decision.models:
            self.models.put(model.segment, model)
        for membership in decision.memberships:
            self.memberships.put(membership.segment, membership)
            self._past_memberships.put((membership.segment, sequence), membership)
        for topic in decision.topics:
            self.topics.put(topic.id, topic)
            self._past_topics.put((topic.id, sequence), topic)
        for topic_id, centroid in decision.centroids.items():
            self.centroids.put(topic_id, centroid)
        for topic_id, base in decision.bases.items():
            self.bases.put(topic_id, base)
        for number, event in enumerate(decision.events):
            self.events.put((sequence, number), event)
            for topic_id in filter(None, (event.topic, event.related)):
                self._topic_events.put((topic_id, sequence, number), event)
        for topic_id in decision.shelved:
            self._shelve(topic_id)
        if decision.edits is not None:
            self._edits.put((), decision.edits)

    def _shelve(self, topic_id: int) -> None:
        for word in list(self.centroids[topic_id].terms)[:SHELF_WORDS]:
            others = [other for other in self._shelf.get(word) or [] if other != topic_id]
            self._shelf.put(word, [*others, topic_id][-_SHELF_DEPTH:])

    def shelved_under(self, words: Collection[str]) -> dict[str, list[int]]:
        """The long-dormant topics that each of these words leads, if it leads any."""
        lists = self._shelf.get_many(map(encode_key, words))
        return {word: ids for word, ids in zip(words, lists, strict=True) if ids}

    def state_at(self, time: int) -> MergerState:
        return self._past_states.last(high=time + 1) or MergerState()

    def topic_at(self, topic_id: int, sequence: int) -> GlobalTopic | None:
        return self._past_topics.last(topic_id, (topic_id, sequence + 1))

    def membership_at(self, segment: SegmentId, sequence: int) -> Membership | None:
        return self._past_memberships.last(segment, (segment, sequence + 1))

    def events_of(self, topic_id: int, sequence: int) -> Iterator[Event]:
        """Those that name a topic, up to a decision."""
        return self._topic_events.scan(topic_id, (topic_id, sequence + 1))
