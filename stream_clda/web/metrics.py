"""The read model's status, in Prometheus's terms."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from stream_clda.query.records import Status
from stream_clda.times import SECOND, parse_time

_PARTS = ("modelled", "pending", "empty", "duplicates", "rejected", "deleted", "ignored")


class StatusCollector(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield CounterMetricFamily("stream_clda_received", "Items received", status.received)
        yield CounterMetricFamily("stream_clda_rejections", "Items rejected", status.rejected)
        items = GaugeMetricFamily("stream_clda_items", "Items by outcome", labels=["outcome"])
        for part in _PARTS:
            items.add_metric([part], getattr(status, part))
        yield items
        for name, meaning, value in _gauges(status):
            if value is not None:
                yield GaugeMetricFamily(f"stream_clda_{name}", meaning, value)


def _gauges(status: Status) -> list[tuple[str, str, float | None]]:
    return [
        ("lag_seconds", "From the watermark to the clock", status.lag),
        ("watermark_timestamp_seconds", "The watermark", _seconds(status.watermark)),
        ("updated_timestamp_seconds", "The writer's last report", _seconds(status.updated)),
        ("pending_segments", "Segments that wait for a fit", status.unfitted_segments),
        ("fit_seconds", "How long the last fit took", status.fit_seconds),
        ("posts_per_second", "Recent throughput", status.posts_per_second),
        ("topics", "Global topics in the newest window", status.current_topics),
    ]


def _seconds(time: str | None) -> float | None:
    return None if time is None else parse_time(time) / SECOND
