"""What other languages build on: the JSON Schema files and the page that explains them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from stream_clda.sources.messages import MessageDecoder
from stream_clda.sources.source import ReadOptions
from topics_schema.generate import FOLDER, schema_of
from topics_schema.kafka_topics import KAFKA_TOPICS, POSTS

PAGE = Path(__file__).parents[2] / "docs" / "messages.md"


def examples(topic):
    """The JSON lines under a Kafka topic's heading."""
    section = re.search(rf"^## `{topic.suffix}`\n(.*?)(?=^## |\Z)", PAGE.read_text(), re.S | re.M)
    blocks = re.findall(r"```json\n(.*?)```", section[1], re.S) if section else []
    return [line for block in blocks for line in block.splitlines()]


@pytest.mark.parametrize("topic", KAFKA_TOPICS, ids=lambda topic: topic.suffix)
def test_the_schema_file_is_current_and_the_page_agrees_with_it(topic):
    saved = (FOLDER / f"{topic.suffix}.json").read_bytes()
    assert saved == schema_of(topic), "run python -m topics_schema.generate"
    Draft202012Validator.check_schema(json.loads(saved))
    for line in examples(topic):
        Draft202012Validator(json.loads(saved)).validate(json.loads(line))
    for kind in topic.kinds if topic is not POSTS else ():
        assert f"`{kind.__struct_config__.tag}`" in PAGE.read_text()


def test_the_pages_input_messages_do_what_it_says():
    values = [line.encode() for line in examples(POSTS)]
    batch = MessageDecoder("posts", ReadOptions()).decode(values, str, str)
    assert [(post.id, post.version) for post in batch.posts] == [("17", 0), ("17", 1)]
    assert [(r.id, r.author) for r in batch.removals] == [("17", None)] * 2 + [(None, "ana")]
    assert not batch.rejected


def test_a_producer_can_import_the_schema_without_the_engine():
    code = "import sys, topics_schema.kafka_topics; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"stream_clda", "numpy", "aiokafka", "faust"} & set(modules)
