"""Applies `global-topics` to a store.

The log itself fences off a stale merger. Each step names its number, and only the first with the
next number counts. A merger reads its own step back like any other, so all agree on the winner.
"""

from collections.abc import Callable

from msgspec import Struct, structs

from stream_clda.kafka.logs import Logs
from stream_clda.store.state import Store
from stream_clda.store.table import Table
from topics_schema.decisions import Decision, Event
from topics_schema.kafka_topics import GLOBAL_TOPICS
from topics_schema.messages import Simulated, Step
from topics_schema.models import SegmentId


class Cursor(Struct, frozen=True):
    position: int = 0
    number: int = 0  # of the last step
    answered: int = -1  # the offset of the last request that has its step
    events: list[Event] = []  # of the last step


class Steps:
    """`also` adds to the write that applies a decision."""

    def __init__(self, store: Store, also: Callable[[Decision], None] = lambda _: None) -> None:
        self._store = store
        self._also = also
        self._cursors: Table[Cursor] = Table(store.database, b"#c", Cursor)
        self._revisions: Table[int] = Table(store.database, b"#r", int)
        self.replies: Table[Step] = Table(store.database, b"#a", Step)  # by the request's offset
        self.cursor = self._cursors.get() or Cursor()

    def revision(self, segment: SegmentId) -> int:
        """The one that was merged last, or -1."""
        revision = self._revisions.get(segment)
        return -1 if revision is None else revision

    async def read_to(self, logs: Logs, end: int) -> None:
        async for _, position, message in logs.entries(GLOBAL_TOPICS, self.cursor.position, end):
            with self._store.transaction():
                if isinstance(message, Step) and message.number == self.cursor.number + 1:
                    self._apply(message)
                elif isinstance(message, Simulated):
                    self._store.simulated.put((), True)
                self.cursor = structs.replace(self.cursor, position=position)
                self._cursors.put((), self.cursor)

    def _apply(self, step: Step) -> None:
        answered = self.cursor.answered
        if step.reply is not None:
            answered = step.offset
            self.replies.put(step.offset, structs.replace(step, decision=None))
        if step.decision:
            self._store.log.append(step.decision)
            for model in step.decision.models:
                self._revisions.put(model.segment, model.revision)
            self._also(step.decision)
        events = step.decision.events if step.decision else []
        self.cursor = Cursor(self.cursor.position, step.number, answered, events)
