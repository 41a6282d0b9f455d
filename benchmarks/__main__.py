"""Runs every benchmark, one after another, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import run

_BENCHMARKS = (
    *("sampler", "convergence", "text", "readers", "quality", "pipeline", "commands"),
    *("history", "live", "web", "kafka", "chaos", "paper", "scale"),
)


def main(shared: Path, quick: bool) -> None:
    options = ["--shared", str(shared), *(["--quick"] if quick else [])]
    failed = [
        name
        for name in _BENCHMARKS
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode
    ]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


run(main)
