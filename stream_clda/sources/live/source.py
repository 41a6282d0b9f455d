"""A live feed as a source. Its socket has a thread of its own, so pings are always answered."""

import asyncio
import logging
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from threading import Event, Thread

from stream_clda.sources.decoder import Decoder
from stream_clda.sources.live.connection import Feed, Timing, stay_connected
from stream_clda.sources.live.outbox import Item, Outbox
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch

log = logging.getLogger(__name__)

_GATHER_SECONDS = 0.1


@dataclass(frozen=True)
class LiveSource:
    feed: Feed
    options: ReadOptions
    timing: Timing = field(default_factory=Timing)
    live: bool = True

    @property
    def name(self) -> str:
        return self.feed.name

    @property
    def key(self) -> str:
        return self.feed.name

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        outbox, stop = Outbox(), Event()
        ended: Future[None] = Future()
        Thread(target=self._listen, args=(position, outbox, stop, ended), daemon=True).start()
        try:
            yield from self._drain(outbox, ended)
        finally:
            stop.set()

    def _drain(self, outbox: Outbox, ended: Future[None]) -> Iterator[Batch]:
        # Field options are for the other inputs: a feed's shape is known.
        options = replace(self.options, text_field=None, time_field=None, id_field=None)
        decoder, quiet = Decoder(self.name, options), _QuietWatch(self.feed, self.timing.quiet)
        while True:
            failed = wait([ended], _GATHER_SECONDS).done
            while items := outbox.take():
                batch = _decode(decoder, items)
                quiet.note(batch)
                yield batch
            quiet.note(Batch())
            if failed:
                ended.result()

    def _listen(
        self, position: str | None, outbox: Outbox, stop: Event, ended: Future[None]
    ) -> None:
        async def until_stopped() -> None:
            task = asyncio.create_task(stay_connected(self.feed, position, outbox, self.timing))
            while not stop.is_set():
                if (await asyncio.wait([task], timeout=_GATHER_SECONDS))[0]:
                    task.result()

        try:
            asyncio.run(until_stopped())
        except Exception as error:
            ended.set_exception(error)


def _decode(decoder: Decoder, items: list[Item]) -> Batch:
    batch = decoder.decode([item.record for item in items], lambda index: items[index].place)
    batch.position = items[-1].position
    return batch


class _QuietWatch:
    """Warns once for each long stretch without a post."""

    def __init__(self, feed: Feed, seconds: float) -> None:
        self._feed, self._seconds = feed, seconds
        self._due = time.monotonic() + seconds

    def note(self, batch: Batch) -> None:
        if batch.posts:
            self._due = time.monotonic() + self._seconds
        elif time.monotonic() > self._due:
            self._due = float("inf")
            message = "%s has given no posts for %g seconds. %s"
            log.warning(message, self._feed.name, self._seconds, self._feed.quiet_advice)
