"""Reaching a broker, and failing to."""

import pytest
from aiokafka.admin import NewTopic

from benchmarks.rig import Rig, free_port
from stream_clda.errors import UserError
from stream_clda.kafka.backend import ClusterBackend
from stream_clda.kafka.cluster import Wishes, join
from stream_clda.kafka.connection import Connection
from topics_schema.kafka_topics import ASSIGNMENTS, INDEXES, SEGMENTS

PASSWORD = "correct-horse"


def test_an_unreachable_broker_is_named_with_the_fix(tmp_path):
    rig = Rig(f"127.0.0.1:{free_port()}", tmp_path)
    failed = rig.cli("worker", "--no-serve")
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"Error: Cannot reach Kafka at {rig.address}")
    assert len(failed.stderr.splitlines()) == 1


def test_a_password_in_the_address_is_refused_and_not_repeated():
    with pytest.raises(UserError, match="STREAM_CLDA_KAFKA_PASSWORD") as refusal:
        Connection(f"kafka://me:{PASSWORD}@127.0.0.1:9092", "clda")
    assert PASSWORD not in str(refusal.value)


def test_a_port_that_cannot_exist_is_refused():
    with pytest.raises(UserError, match="--broker takes HOST:PORT"):
        Connection("127.0.0.1:90920", "clda")


@pytest.mark.parametrize(("name", "fix"), [("CA_FILE", "SSL"), ("PASSWORD", "SASL_SSL")])
def test_a_secret_or_a_tls_file_is_never_silently_left_unused(monkeypatch, name, fix):
    monkeypatch.setenv(f"STREAM_CLDA_KAFKA_{name}", "given")
    with pytest.raises(UserError, match=f"{name} is set, so set .*PROTOCOL to {fix}"):
        Connection("127.0.0.1:9092", "clda")


def test_reading_a_missing_cluster_creates_nothing(rig):
    with pytest.raises(UserError, match="has no cluster"):
        ClusterBackend(rig.address, rig.prefix, rig.folder / "state", follow=False)
    assert not [n for n in rig.ask(lambda logs: logs.admin.list_topics()) if rig.prefix in n]


def test_a_file_that_would_stop_half_way_sends_nothing(rig):
    rows = ["13/01/2020,flood"] * 30_000 + ["01/13/2020,flood"]
    (rig.folder / "posts.csv").write_text("\n".join(["time,text", *rows]))
    assert "--date-order" in rig.cli("produce", "posts.csv").stderr
    assert not [n for n in rig.ask(lambda logs: logs.admin.list_topics()) if rig.prefix in n]


@pytest.mark.parametrize(
    ("topic", "partitions", "config", "told"),
    [
        (SEGMENTS, 1, {}, r"Set retention\.ms=-1"),
        (INDEXES, 6, {}, r"Set cleanup\.policy=compact"),
        (INDEXES, 1, INDEXES.config, "indexes needs 6 partitions"),
        (ASSIGNMENTS, 2, {}, "assignments needs 6 partitions"),
    ],
)
def test_a_kafka_topic_that_was_made_wrongly_is_refused(rig, topic, partitions, config, told):
    made = NewTopic(topic.name(rig.prefix), partitions, 1, topic_configs=config)
    rig.ask(lambda logs: logs.admin.create_topics([made]))
    with pytest.raises(UserError, match=told):
        rig.ask(lambda logs: join(logs, Wishes()))


def test_variables_that_are_meant_for_other_programs_do_not_reach_faust(rig):
    foreign = {"APP_VERSION": "1.2.3", "BROKER_URL": "memory://", "PROCESSING_GUARANTEE": "none"}
    done = rig.cli("worker", "--drain", "--no-serve", **foreign)
    assert done.returncode == 0, done.stderr
