"""The compose file's own commands and health checks, run as processes on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from benchmarks.harness import CLI
from benchmarks.rig import free_port, until

ROOT = Path(__file__).parents[2]
TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def services(lacking):
    if not shutil.which("docker-compose"):
        lacking("docker-compose is not on PATH")
    command = ["docker-compose", "config", "--format", "json"]
    environment = os.environ | {"STREAM_CLDA_TOKEN": TOKEN}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))["services"]


def test_every_port_is_on_loopback_and_every_service_keeps_its_data(services):
    assert [p["host_ip"] for s in services.values() for p in s.get("ports", [])] == [
        "127.0.0.1"
    ] * 2
    assert len({service["volumes"][0]["source"] for service in services.values()}) == 5


def test_kubernetes_runs_the_same_commands_with_the_same_variables(services):
    documents = list(yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text()))
    variables = {*documents[0]["data"], "STREAM_CLDA_TOKEN"}
    pods = [d["spec"]["template"]["spec"] for d in documents if d["kind"] == "StatefulSet"]
    for pod, name in zip(pods, ("worker-1", "web"), strict=True):
        assert pod["containers"][0]["args"] == services[name]["command"]
        assert variables >= services[name]["environment"].keys()


def test_the_services_show_simulated_topics_and_stop_cleanly(services, rig):
    def start(name):
        local = {"BROKER": rig.address, "PREFIX": rig.prefix, "HOST": "127.0.0.1", "STATE": name}
        local |= {"PORT": str(free_port()), "METRICS_PORT": str(free_port())}
        environment = os.environ | services[name]["environment"]
        environment |= {f"STREAM_CLDA_{key}": value for key, value in local.items()}
        return rig.spawn([*CLI, *services[name]["command"]], env=environment), environment

    def await_health(name, process, environment):
        _, _, *check = services[name]["healthcheck"]["test"]

        def healthy():
            assert process.running, process.output
            done = subprocess.run([sys.executable, *check], env=environment, capture_output=True)
            return done.returncode == 0

        until(healthy, name, every=0.5)

    workers = {name: start(name) for name in ("worker-1", "worker-2")}
    for name, worker in workers.items():
        await_health(name, *worker)
    feed, _ = start("feed")
    web, environment = start("web")
    await_health("web", web, environment)

    url = f"http://127.0.0.1:{environment['STREAM_CLDA_PORT']}"
    with httpx.Client(base_url=url, auth=("", TOKEN), timeout=60) as page:
        assert len(until(lambda: page.get("/api/topics").json(), "topics", every=0.5)) > 3
    with rig.store() as store:
        assert store.simulated.get()
    for process in (feed, *(worker for worker, _ in workers.values())):
        assert process.end(signal.SIGTERM) == 0, process.output
    lines = [json.loads(line) for w, _ in workers.values() for line in w.output.splitlines()]
    assert 1500 in [line.get("posts") for line in lines]
