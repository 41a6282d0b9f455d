"""Writes each Kafka topic's JSON Schema: `python -m topics_schema.generate`."""

from pathlib import Path

from msgspec import json

from topics_schema.kafka_topics import KAFKA_TOPICS, KafkaTopic

FOLDER = Path(__file__).with_name("json")


def schema_of(topic: KafkaTopic) -> bytes:
    kinds, definitions = json.schema_components(topic.kinds)
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A message on the Kafka topic {topic.suffix}, encoded as {topic.encoding}",
        "anyOf": kinds,
        "$defs": definitions,
    }
    return json.format(json.encode(schema), indent=1) + b"\n"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for topic in KAFKA_TOPICS:
        (FOLDER / f"{topic.suffix}.json").write_bytes(schema_of(topic))


if __name__ == "__main__":
    main()
