"""Random faults against two workers on Apache Kafka, with a full check after each few."""

import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import faults
from benchmarks.harness import print_table, run
from benchmarks.rig import Broker, Rig

_BETWEEN_CHECKS = 5  # so that most faults strike while the last one is still being mended


def main(shared: Path, quick: bool) -> None:
    started = time.monotonic()
    with (
        TemporaryDirectory() as scratch,
        closing(Broker(Path(scratch, "broker"))) as broker,
        closing(Rig(broker.address, Path(scratch, "cluster"), "2s")) as rig,
    ):
        scenario = faults.Scenario(rig, broker, seed=1)
        plan = list(faults.FAULTS)
        plan += scenario.random.choices(faults.FAULTS, k=1 if quick else 50 - len(plan))
        scenario.random.shuffle(plan)
        _strike(scenario, plan)
        with rig.store() as store:
            counts = store.counts[()]
    tally = Counter(fault.__name__.replace("_", " ") for fault in plan)
    print_table("Faults", ("Fault", "Times"), tally.most_common())
    print_table(
        "After all of them",
        ("Faults", "Posts sent", "Modelled", "Sent twice", "Duplicates", "Seconds"),
        [
            (
                len(plan),
                scenario.posts,
                counts.modelled,
                scenario.duplicates,
                counts.duplicates,
                time.monotonic() - started,
            )
        ],
    )


def _strike(scenario: faults.Scenario, plan: list) -> None:
    try:
        for number, fault in enumerate(plan, 1):
            print(f"Fault {number}: {fault.__name__}", file=sys.stderr)
            fault(scenario)
            if number % _BETWEEN_CHECKS == 0:
                scenario.check()
    except AssertionError as failure:
        for worker in scenario.workers.values():
            failure.add_note(worker.output[-6000:])
        raise


if __name__ == "__main__":
    run(main)
