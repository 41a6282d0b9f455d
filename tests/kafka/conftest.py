"""One real Apache Kafka for these tests: the one in STREAM_CLDA_TEST_BROKER, or a new one."""

import os
import shutil
from contextlib import closing

import pytest

from benchmarks.rig import Broker, Rig

NAMED_BROKER = os.environ.get("STREAM_CLDA_TEST_BROKER")


@pytest.fixture(scope="session")
def lacking():
    """Call it with what is missing. That is a skip, and in CI a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def start_broker(tmp_path_factory, lacking):
    def start(*settings):
        if not shutil.which("java"):
            lacking("Kafka needs Java 25 and Maven, or a broker in STREAM_CLDA_TEST_BROKER")
        try:
            return closing(Broker(tmp_path_factory.mktemp("broker"), *settings))
        except OSError as error:
            return lacking(str(error))

    return start


@pytest.fixture(scope="package")
def broker(start_broker):
    """None for a named broker, which is not ours to restart."""
    if NAMED_BROKER:
        yield None
    else:
        with start_broker() as started:
            yield started


@pytest.fixture(scope="package")
def new_rig(broker, tmp_path_factory):
    def new():
        address, session = (broker.address, "2s") if broker else (NAMED_BROKER, "6s")
        return closing(Rig(address, tmp_path_factory.mktemp("cluster"), session))

    return new


@pytest.fixture
def rig(new_rig):
    with new_rig() as made:
        yield made
