"""Reaching a broker, and failing to."""

import json
import subprocess

import pytest
from aiokafka.admin import NewTopic

from benchmarks.rig import Rig, free_port, write_posts
from stream_clda.errors import UserError
from stream_clda.kafka.backend import ClusterBackend
from stream_clda.kafka.cluster import Wishes, join
from stream_clda.kafka.connection import Connection
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import window_posts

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


def test_reading_a_missing_cluster_creates_nothing(rig):
    with pytest.raises(UserError, match="has no cluster"):
        ClusterBackend(rig.address, rig.prefix, rig.folder / "state", follow=False)
    assert not [n for n in rig.ask(lambda logs: logs.admin.list_topics()) if rig.prefix in n]


def test_a_file_that_would_stop_half_way_sends_nothing(rig):
    rows = ["13/01/2020,flood"] * 30_000 + ["01/13/2020,flood"]
    (rig.folder / "posts.csv").write_text("\n".join(["time,text", *rows]))
    assert "--date-order" in rig.cli("produce", "posts.csv").stderr
    assert not [n for n in rig.ask(lambda logs: logs.admin.list_topics()) if rig.prefix in n]


def test_a_log_of_record_that_would_expire_is_refused(rig):
    rig.ask(lambda logs: logs.admin.create_topics([NewTopic(f"{rig.prefix}.segments", 1, 1)]))
    with pytest.raises(UserError, match=r"Set retention\.ms=-1"):
        rig.ask(lambda logs: join(logs, Wishes()))


@pytest.fixture
def secured(start_broker, tmp_path):
    key, certificate, both = (tmp_path / f"{name}.pem" for name in ("key", "certificate", "both"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test"
    request += f" -addext subjectAltName=IP:127.0.0.1 -keyout {key} -out {certificate}"
    subprocess.run(request.split(), check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    with start_broker(
        "listener.security.protocol.map=PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
        "inter.broker.listener.name=PLAINTEXT",
        "sasl.enabled.mechanisms=PLAIN",
        "sasl.mechanism.inter.broker.protocol=PLAIN",
        f"listener.name.plaintext.plain.sasl.jaas.config={login} "
        f'username="me" password="{PASSWORD}" user_me="{PASSWORD}";',
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={both}",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={certificate}",
    ) as broker:
        yield Rig(broker.address, tmp_path), str(certificate)


def test_sasl_over_tls_works_from_the_environment_and_prints_no_secret(secured):
    rig, certificate = secured
    given = {"PROTOCOL": "SASL_SSL", "USERNAME": "me", "PASSWORD": PASSWORD, "CA_FILE": certificate}

    def run(*arguments, **changes):
        variables = {f"STREAM_CLDA_KAFKA_{n}": value for n, value in (given | changes).items()}
        done = rig.cli(*arguments, **variables)
        assert PASSWORD not in done.stdout + done.stderr
        return done

    posts = write_posts(rig.folder / "posts.jsonl", window_posts(simulated_story.shares(0), 0, 300))
    assert run("produce", posts).returncode == 0
    assert run("worker", "--drain", "--no-serve", "--iterations", "5").returncode == 0
    assert json.loads(run("status", "--json").stdout)["modelled"] == 300
    assert "Invalid username or password" in run("status", PASSWORD=f"{PASSWORD}!").stderr
    assert "certificate verify failed" in run("status", CA_FILE="").stderr
