"""Builds an ordinary store from a cluster's logs, so that reading is written once."""

from pathlib import Path

from aiokafka import TopicPartition

from stream_clda.engine.forget import purge
from stream_clda.engine.segmenter import Segmenter
from stream_clda.kafka.cluster import source_name
from stream_clda.kafka.logs import Logs
from stream_clda.kafka.partition import Partition, open_store
from stream_clda.kafka.progress import counts_of, standing
from stream_clda.kafka.steps import Steps
from stream_clda.store.records import Counts, Progress
from stream_clda.store.state import Store
from stream_clda.store.table import Table
from stream_clda.store.word_index import Postings
from topics_schema.decisions import Decision
from topics_schema.kafka_topics import GLOBAL_TOPICS, INDEXES, PROGRESS, SEGMENTS
from topics_schema.messages import Cluster, Forgotten, Index, Marks, Standing
from topics_schema.models import SegmentId


async def log_ends(logs: Logs, cluster: Cluster) -> Marks:
    """Effects are looked at before their causes, so that no effect is mirrored alone."""
    ends: dict[TopicPartition, int] = {}
    for topic in (PROGRESS, GLOBAL_TOPICS, INDEXES, SEGMENTS):
        numbers = range(cluster.partitions if topic.partitioned else 1)
        ends |= await logs.ends(logs.partition(topic, number) for number in numbers)
    return {source_name(part): end for part, end in ends.items()}


def mirrored(store: Store) -> Table[Marks]:
    """The ends up to which the store is whole."""
    return Table(store.database, b"#m", Marks)


class Mirror:
    def __init__(self, folder: Path, cluster: Cluster) -> None:
        self.store = store = open_store(folder, cluster)
        self.segmenter = Segmenter(store)
        self._partitions = [Partition(store, self.segmenter, n) for n in range(cluster.partitions)]
        self._steps = Steps(store, self._install_merged)
        self._staged: Table[Index] = Table(store.database, b"#i", Index)  # by segment and revision
        self._index_positions: Table[int] = Table(store.database, b"#p", int)
        self._rejections: Table[int] = Table(store.database, b"#n", int)
        self._forgotten: Table[SegmentId] = Table(store.database, b"#f", SegmentId)
        self._purged: set[SegmentId] = set()  # of those, while they await their refit

    async def read_to(self, logs: Logs, ends: Marks) -> None:
        reached = mirrored(self.store).get() or {}
        if ends == reached:
            return

        def end(part: TopicPartition) -> int:
            name = source_name(part)
            return ends[name] if ends[name] > reached.get(name, 0) else 0

        for partition in self._partitions:
            number = partition.number
            await self._read_posts(logs, partition, end(logs.partition(SEGMENTS, number)))
            await self._read_indexes(logs, number, end(logs.partition(INDEXES, number)))
        await self._steps.read_to(logs, end(logs.partition(GLOBAL_TOPICS)))
        latest = await standing(logs, end(logs.partition(PROGRESS)))
        self._purge()
        with self.store.transaction():
            if latest:
                self._show(latest)
            mirrored(self.store).put((), ends)

    def close(self) -> None:
        self.store.close()

    async def _read_posts(self, logs: Logs, partition: Partition, end: int) -> None:
        """The counts on show are the workers', as they cover what has been trimmed too."""
        async for entry in logs.entries(SEGMENTS, partition.ledger.position, end, partition.number):
            shown = self.store.counts.get() or Counts()
            self.segmenter.counts = own = Counts(rejected=self._rejections.get() or 0)
            with self.store.transaction():
                partition.apply(entry)
                self._rejections.put((), own.rejected)
                self.store.counts.put((), shown)
                for segment in entry.message.segments if type(entry.message) is Forgotten else ():
                    self._forgotten.put(segment, segment)

    async def _read_indexes(self, logs: Logs, number: int, end: int) -> None:
        """An index is shown together with the decision that merges its revision."""
        first = self._index_positions.get(number) or 0
        async for _, position, index in logs.entries(INDEXES, first, end, number):
            merged = self._steps.revision(index.segment)
            with self.store.transaction():
                if index.revision == merged:
                    self._install(index)
                elif index.revision > merged:
                    self._staged.put((index.segment, index.revision), index)
                self._index_positions.put(number, position)

    def _install_merged(self, decision: Decision) -> None:
        for model in decision.models:
            self.store.assignments.delete(model.segment)
            self.store.word_index.delete(model.segment)
            for index in self._staged.scan(model.segment, (model.segment, model.revision + 1)):
                self._staged.delete((index.segment, index.revision))
                if index.revision == model.revision:
                    self._install(index)

    def _install(self, index: Index) -> None:
        segment = self.store.segments.get(index.segment)
        if segment and not segment.sealed:
            self.store.assignments.put(index.segment, index.assignments)
            self.store.word_index.put(
                index.segment, Postings(index.words, index.offsets, index.posts)
            )

    def _purge(self) -> None:
        """A forgotten post's text leaves the disk at once, and its words after the refit."""
        for segment in list(self._forgotten.scan()):
            model, now = self.store.log.models.get(segment), self.store.segments.get(segment)
            refitted = model is None or now is None or model.digest == now.digest
            if refitted or segment not in self._purged:
                purge(self.store, [segment])
                self._staged.purge(segment)
                self._purged.add(segment)
            if refitted:
                self._purged.remove(segment)
                with self.store.transaction():
                    self._forgotten.delete(segment)

    def _show(self, latest: Standing) -> None:
        watermark = max(report.watermark for report in latest.reports)
        seconds = max(report.fit_seconds for report in latest.reports)
        self.store.counts.put((), counts_of(latest))
        self.store.progress.put(
            (), Progress(watermark, latest.posts_per_second, seconds, latest.time)
        )
