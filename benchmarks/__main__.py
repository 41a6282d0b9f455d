"""Runs every benchmark, one after another, each in a process of its own."""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import print_table, run

_BENCHMARKS = (
    *("sampler", "convergence", "text", "readers", "quality", "pipeline", "commands"),
    *("history", "live", "web", "kafka", "chaos", "paper", "scale"),
)


def main(shared: Path, quick: bool) -> None:
    options = ["--shared", str(shared), *(["--quick"] if quick else [])]
    rows = [_timed(name, options) for name in _BENCHMARKS]
    print_table("The benchmarks themselves", ("Benchmark", "Seconds", "Result"), rows)
    failed = [name for name, _, result in rows if result == "failed"]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


def _timed(name: str, options: list[str]) -> tuple[str, int, str]:
    started = time.monotonic()
    code = subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode
    seconds, result = round(time.monotonic() - started), "failed" if code else "ran"
    print(f"\n{name} {result} in {seconds:,} s", file=sys.stderr, flush=True)
    return name, seconds, result


run(main)
