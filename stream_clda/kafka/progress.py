"""Reads where the merger stands, which is how any process learns of the whole cluster."""

import asyncio
from collections import Counter
from collections.abc import Callable

from stream_clda.kafka.logs import Logs
from stream_clda.store.records import Counts
from stream_clda.times import now
from topics_schema.kafka_topics import PROGRESS
from topics_schema.messages import Standing


async def standing(logs: Logs, end: int | None = None) -> Standing | None:
    """The merger's last word, or its last before an offset."""
    end = await logs.end(PROGRESS) if end is None else end
    found = [entry.message async for entry in logs.entries(PROGRESS, max(0, end - 1), end)]
    return found[0] if found else None


def expiry(latest: Standing, retention: int) -> int:
    """Text is dropped from the windows that end by this time."""
    return min(latest.merged, now()) - retention


def counts_of(latest: Standing) -> Counts:
    totals: Counter[str] = Counter()
    for report in latest.reports:
        totals.update(report.counts)
    return Counts(**totals)


def taken(latest: Standing | None, source: str) -> int:
    """The offset up to which every `segments` partition has reported an input partition."""
    return min(report.marks.get(source, 0) for report in latest.reports) if latest else 0


async def wait_for(logs: Logs, wanted: Callable[[Standing], bool]) -> Standing:
    seen = 0
    while True:
        before, seen = seen, await logs.end(PROGRESS)
        if seen > before and (latest := await standing(logs, seen)) and wanted(latest):
            return latest
        await asyncio.sleep(0.1)
