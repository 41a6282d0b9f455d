"""A broker that wants TLS, a client certificate, a password and rights for everything."""

import json
import os
import subprocess
from contextlib import closing

import pytest
from aiokafka.protocol.admin import CreateAclsRequest

from benchmarks.rig import Rig, until, write_posts
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated import window_posts

PASSWORD = "correct-horse"
KEY_PASSWORD = "battery-staple"

# Kafka's own numbers.
TOPIC, GROUP, PREFIXED, ALLOW = 2, 3, 4, 3
READ, WRITE, CREATE, DELETE, DESCRIBE, DESCRIBE_CONFIGS = 3, 4, 5, 6, 8, 10
DOCUMENTED = (READ, WRITE, CREATE, DELETE, DESCRIBE, DESCRIBE_CONFIGS)


@pytest.fixture(scope="module")
def secured(start_broker, tmp_path_factory):
    """The broker's address, and the variables of the user `me`, who has no rights yet."""
    folder = tmp_path_factory.mktemp("keys")
    key, locked, certificate, both = (folder / n for n in ("key", "locked", "certificate", "both"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test"
    request += f" -addext subjectAltName=IP:127.0.0.1 -keyout {key} -out {certificate}"
    for command in (
        request,
        f"openssl rsa -in {key} -aes256 -passout pass:{KEY_PASSWORD} -out {locked}",
    ):
        subprocess.run(command.split(), check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    modules, listener = "org.apache.kafka.common.security", "listener.name.plaintext"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCRAM_USER", f"SCRAM-SHA-512=[name=me,password={PASSWORD}]")
        started = start_broker(
            "listener.security.protocol.map=PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name=PLAINTEXT",
            "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512",
            "sasl.mechanism.inter.broker.protocol=PLAIN",
            f"{listener}.plain.sasl.jaas.config={modules}.plain.PlainLoginModule required "
            f'username="admin" password="{PASSWORD}" user_admin="{PASSWORD}";',
            f"{listener}.scram-sha-512.sasl.jaas.config={modules}.scram.ScramLoginModule required;",
            f"{listener}.ssl.client.auth=required",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={both}",
            "ssl.truststore.type=PEM",
            f"ssl.truststore.location={certificate}",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:admin;User:ANONYMOUS",  # the second is the controller's
        )
    given = {"PROTOCOL": "SASL_SSL", "MECHANISM": "SCRAM-SHA-512", "USERNAME": "me"}
    given |= {"PASSWORD": PASSWORD, "CA_FILE": certificate, "CERT_FILE": certificate}
    with started as broker:
        yield broker.address, given | {"KEY_FILE": locked, "KEY_PASSWORD": KEY_PASSWORD}


@pytest.fixture
def rig(secured, tmp_path, monkeypatch):
    address, given = secured
    for name, value in given.items():
        monkeypatch.setenv(f"STREAM_CLDA_KAFKA_{name}", str(value))
    with closing(Rig(address, tmp_path)) as made:
        yield made


def grant(rig, kind, name, rights):
    async def create(logs):
        for right in rights:
            request = CreateAclsRequest(kind, name, PREFIXED, "User:me", "*", right, ALLOW)
            assert (await logs.admin._send_request(request)).creation_responses[0][0] == 0

    admin = {"STREAM_CLDA_KAFKA_USERNAME": "admin", "STREAM_CLDA_KAFKA_MECHANISM": "PLAIN"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", os.environ | admin)
        rig.ask(create)


def run(rig, *arguments, **changes):
    done = rig.cli(*arguments, **{f"STREAM_CLDA_KAFKA_{n}": value for n, value in changes.items()})
    assert PASSWORD not in done.stdout + done.stderr
    assert KEY_PASSWORD not in done.stdout + done.stderr
    return done


def test_the_documented_rights_are_enough_with_scram_and_a_client_certificate(rig):
    grant(rig, TOPIC, f"{rig.prefix}.", DOCUMENTED)
    grant(rig, GROUP, f"{rig.prefix}.", [READ])
    posts = [p for n in range(3) for p in window_posts(simulated_story.shares(n), n, 100)]
    assert run(rig, "produce", write_posts(rig.folder / "posts.jsonl", posts)).returncode == 0
    done = run(rig, "worker", "--drain", "--no-serve", "--iterations", "5", "--retention", "1h")
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
    assert json.loads(run(rig, "status", "--json").stdout)["modelled"] == 300


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"PASSWORD": f"{PASSWORD}!"}, "invalid credentials"),
        ({"MECHANISM": "PLAIN"}, "Invalid username or password"),
        ({"MECHANISM": "SCRAM-SHA-256"}, "UnsupportedSaslMechanism"),
        ({"CA_FILE": ""}, "certificate verify failed"),
        ({"KEY_PASSWORD": "wrong"}, "KEY_PASSWORD"),
        ({"KEY_PASSWORD": ""}, "KEY_PASSWORD"),
    ],
)
def test_a_failed_login_names_its_cause_and_no_secret(rig, changes, told):
    assert told in run(rig, "status", **changes).stderr


def test_a_missing_right_to_a_group_is_named_and_the_worker_waits_for_it(rig):
    grant(rig, TOPIC, f"{rig.prefix}.", DOCUMENTED)
    worker = rig.worker("w", "--drain")

    def refused():
        lines = [line for line in worker.output.splitlines() if "rights to the groups" in line]
        return all(f"The {task} tries" in "".join(lines) for task in ("router", "merger"))

    until(lambda: refused() or not worker.running, "the refusals", 30)
    grant(rig, GROUP, f"{rig.prefix}.", [READ])
    assert worker.child.wait(120) == 0, worker.output
    assert PASSWORD not in worker.output
