"""Waits until everything sent so far is modelled and merged, by whichever worker."""

import logging

from msgspec import structs

from stream_clda.kafka.cluster import input_ends
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.progress import counts_of, expiry, wait_for
from topics_schema.kafka_topics import LOCAL_TOPICS, SEGMENTS
from topics_schema.messages import Cluster, Drain, Finish

log = logging.getLogger(__name__)


async def drain(logs: Logs, cluster: Cluster, retention: int | None) -> None:
    marks = await input_ends(logs, cluster)
    await _ask_every_partition(logs, cluster, Drain(marks))
    finish = (await logs.append(LOCAL_TOPICS, Finish())).start
    latest = await wait_for(logs, lambda now: now.answered >= finish)
    if retention is not None:
        await _ask_every_partition(logs, cluster, Drain(marks, expiry(latest, retention)))
    counts = structs.asdict(counts_of(latest))
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    log.info("Drained: %s", summary or "nothing was sent yet", extra={"fields": counts})


async def _ask_every_partition(logs: Logs, cluster: Cluster, request: Drain) -> None:
    asked = [await logs.append(SEGMENTS, request, number) for number in range(cluster.partitions)]
    await wait_for(logs, lambda now: all(r.drained >= asked[r.partition][0] for r in now.reports))
