"""Each fault strikes the same two workers while posts flow."""

import pytest

from benchmarks.faults import FAULTS, Scenario, restart_the_broker


@pytest.fixture(scope="module")
def scenario(new_rig, broker):
    with new_rig() as rig:
        scenario = Scenario(rig, broker)
        scenario.feed()
        scenario.check()
        yield scenario


@pytest.mark.parametrize("fault", FAULTS)
def test_nothing_is_lost_or_doubled_and_ids_last(scenario, fault, lacking):
    if fault is restart_the_broker and not scenario.broker:
        lacking("a named broker is not restarted")
    fault(scenario)
    scenario.check()
