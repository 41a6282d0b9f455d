"""Creates a cluster's Kafka topics, and agrees on its settings with the other workers."""

import asyncio
import uuid
from collections.abc import Iterable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAlreadyExistsError, for_code
from msgspec import convert, to_builtins
from xxhash import xxh3_64_hexdigest

from stream_clda.engine.settings import Requested, confirm, resolve
from stream_clda.engine.startup import read_options_for
from stream_clda.errors import UserError
from stream_clda.kafka.connection import REQUEST_TIMEOUT
from stream_clda.kafka.logs import Logs
from stream_clda.sources.source import ReadOptions
from topics_schema.kafka_topics import (
    ASSIGNMENTS,
    COMPACTED,
    DEFAULT_PARTITIONS,
    FOREVER,
    GLOBAL_TOPICS,
    INDEXES,
    KAFKA_TOPICS,
    MAX_MESSAGE_BYTES,
    POSTS,
    SEGMENTS,
    KafkaTopic,
)
from topics_schema.messages import CLUSTER_VERSION, Cluster, Marks

_REPLICAS = 3  # or as many as there are brokers


@dataclass(frozen=True)
class Wishes:
    """What a worker's or a producer's user asked for. The first wishes become the cluster's."""

    settings: Requested = field(default_factory=dict)
    partitions: int | None = None
    input_topic: str | None = None
    input_options: ReadOptions = field(default_factory=ReadOptions)


async def join(logs: Logs, wishes: Wishes) -> Cluster:
    cluster = await find(logs)
    if cluster is None:
        await _found(logs, wishes)
        cluster = await find(logs)
        assert cluster
    _confirm(cluster, wishes)
    await _check_kept(logs)
    await _check_partitions(logs, cluster)
    return cluster


async def find(logs: Logs) -> Cluster | None:
    """Asking about a Kafka topic by name can create it, so look in the list first."""
    if logs.connection.name(GLOBAL_TOPICS) not in await logs.admin.list_topics():
        return None
    async with aclosing(logs.entries(GLOBAL_TOPICS, 0, await logs.end(GLOBAL_TOPICS))) as entries:
        first = await anext(entries, None)
    if first is None:
        return None
    if not isinstance(first.message, Cluster) or first.message.version != CLUSTER_VERSION:
        raise UserError(
            f"{logs.connection.name(GLOBAL_TOPICS)} does not start with the settings of a cluster "
            f"of version {CLUSTER_VERSION}. Upgrade stream-clda, or choose another --prefix."
        )
    return first.message


async def create_topics(logs: Logs, topics: Iterable[KafkaTopic], partitions: int) -> None:
    existing = await logs.admin.list_topics()
    replicas = min(_REPLICAS, len((await logs.admin.describe_cluster())["brokers"]))
    base = {
        "max.message.bytes": str(MAX_MESSAGE_BYTES),
        "min.insync.replicas": str(replicas // 2 + 1),
    }
    missing = [
        NewTopic(name, partitions if topic.partitioned else 1, replicas, None, base | topic.config)
        for topic in topics
        if (name := logs.connection.name(topic)) not in existing
    ]
    if not missing:
        return
    for name, code, *detail in (await logs.admin.create_topics(missing)).topic_errors:
        if code not in (0, TopicAlreadyExistsError.errno):
            raise UserError(
                f"Kafka would not create {name}: {detail[0] or for_code(code).__name__}. "
                "Let this user create Kafka topics, or create them as docs/messages.md lists them."
            )
    async with asyncio.timeout(REQUEST_TIMEOUT):
        while not {topic.name for topic in missing} <= set(await logs.admin.list_topics()):
            await asyncio.sleep(0.05)


def input_topics(logs: Logs, cluster: Cluster) -> dict[str, ReadOptions]:
    """The Kafka topics that routers read, and how to read each."""
    found = {logs.connection.name(POSTS): {}, cluster.input_topic: cluster.input_options}
    return {
        name: read_options_for(cluster.settings, convert(options, ReadOptions))
        for name, options in found.items()
        if name
    }


async def input_ends(logs: Logs, cluster: Cluster) -> Marks:
    parts = [part for name in input_topics(logs, cluster) for part in await logs.partitions(name)]
    return {source_name(part): end for part, end in (await logs.ends(parts)).items()}


def folder_of(state: Path, cluster: Cluster) -> Path:
    """Apart from an embedded state in the same folder, and from any other cluster's files."""
    return state / "kafka" / xxh3_64_hexdigest(cluster.id.encode())


def source_name(part: TopicPartition) -> str:
    return f"{part.topic}/{part.partition}"


async def _found(logs: Logs, wishes: Wishes) -> None:
    settings = resolve(wishes.settings)
    if settings.kmeans_start == "lda":
        raise UserError(
            "--kmeans-start lda needs every post in one process. Leave it out here, and use it "
            "with `stream-clda replay --broker`."
        )
    name, options = wishes.input_topic, _given(wishes.input_options)
    if name and name not in await logs.admin.list_topics():
        raise UserError(f"{logs.connection} has no Kafka topic {name}. Check --input-topic.")
    if name in [logs.connection.name(topic) for topic in KAFKA_TOPICS]:
        raise UserError(f"{name} is one of the cluster's own. Leave out --input-topic.")
    if options and not name:
        raise UserError("A worker's field options need --input-topic. `produce` takes them too.")
    await create_topics(logs, KAFKA_TOPICS, wishes.partitions or DEFAULT_PARTITIONS)
    partitions = len(await logs.partitions(logs.connection.name(SEGMENTS)))
    await logs.append(GLOBAL_TOPICS, Cluster(uuid.uuid4().hex, settings, partitions, name, options))


def _given(options: ReadOptions) -> dict[str, Any]:
    defaults = to_builtins(ReadOptions())
    return {name: value for name, value in to_builtins(options).items() if value != defaults[name]}


def _confirm(cluster: Cluster, wishes: Wishes) -> None:
    confirm(wishes.settings, cluster.settings)
    made_with = to_builtins(convert(cluster.input_options, ReadOptions))
    made_with |= {"partitions": cluster.partitions, "input_topic": cluster.input_topic}
    wanted = _given(wishes.input_options)
    wanted |= {"partitions": wishes.partitions, "input_topic": wishes.input_topic}
    for name, value in wanted.items():
        if value is not None and value != made_with[name]:
            raise UserError(
                f"This cluster was made with {name.replace('_', ' ')} {made_with[name]!r}, which "
                f"cannot change to {value!r}. Leave the option out, or choose another --prefix."
            )


async def _check_kept(logs: Logs) -> None:
    """A broker that creates Kafka topics on first use gives them a week's retention."""
    wanted = {
        logs.connection.name(topic): FOREVER
        for topic in KAFKA_TOPICS
        if FOREVER.items() <= topic.config.items()
    } | {logs.connection.name(INDEXES): COMPACTED}
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in wanted]
    for response in await logs.admin.describe_configs(resources):
        for _, _, _, name, entries in response.resources:
            _check_config(name, {entry[0]: entry[1] for entry in entries}, wanted[name])


def _check_config(name: str, found: Mapping[str, str], wanted: Mapping[str, str]) -> None:
    for key, value in wanted.items():
        if found.get(key, value) != value:
            raise UserError(
                f"The Kafka topic {name} has {key}={found[key]}, so Kafka would drop what workers "
                f"and readers recover from. Set {key}={value} on it."
            )


async def _check_partitions(logs: Logs, cluster: Cluster) -> None:
    for name in map(logs.connection.name, (ASSIGNMENTS, INDEXES)):
        if (found := len(await logs.partitions(name))) < cluster.partitions:
            raise UserError(
                f"The Kafka topic {name} needs {cluster.partitions} partitions, as "
                f"{logs.connection.name(SEGMENTS)} has, and has only {found}. Add the others."
            )
