"""Reads the sources on threads of their own, a few batches ahead of the writer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Event, Thread

from stream_clda.sources.source import Source
from topics_schema.posts import Batch

_AHEAD = 4  # batches

_Item = tuple[Source, Batch | Exception | None]  # None ends a source


class Intake:
    """Finite sources are read one after another, and each live one beside them."""

    def __init__(
        self, sources: Sequence[Source], positions: Mapping[str, str | None], wake: Event
    ) -> None:
        self.open = {source.key: source for source in sources}
        self._positions = positions
        self._wake = wake
        self._queue: Queue[_Item] = Queue(_AHEAD)
        self._closed = Event()
        finite = [source for source in sources if not source.live]
        for group in [finite, *([source] for source in sources if source.live)]:
            Thread(target=self._read, args=(group,), daemon=True).start()

    @property
    def reading_finite(self) -> bool:
        return any(not source.live for source in self.open.values())

    def take(self) -> Iterator[tuple[Source, Batch]]:
        """What is ready now. A source's failure is raised here, after its earlier batches."""
        with suppress(Empty):
            for _ in range(_AHEAD):
                source, item = self._queue.get_nowait()
                self._wake.set()  # more may follow
                if isinstance(item, Exception):
                    raise item
                if item is None:
                    del self.open[source.key]
                else:
                    yield source, item

    def close(self) -> None:
        self._closed.set()

    def _read(self, sources: list[Source]) -> None:
        for source in sources:
            try:
                batches = source.batches(self._positions[source.key])
                if not all(self._offer(source, batch) for batch in batches):
                    return
            except Exception as error:
                self._offer(source, error)
                return
            self._offer(source, None)

    def _offer(self, source: Source, item: Batch | Exception | None) -> bool:
        while not self._closed.is_set():
            with suppress(Full):
                self._queue.put((source, item), timeout=0.2)
                self._wake.set()
                return True
        return False
