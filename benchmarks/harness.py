"""What every benchmark shares: its command line, its tables and the cost of a command."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from benchmarks.processes import peak_mb_of_children

CLI = [str(Path(sys.executable).with_name("stream-clda"))]


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_mb: float


def run(main: Callable[[Path, bool], None]) -> None:
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    parser.add_argument("--shared", type=Path, required=True, help="holds data/ and tools/")
    parser.add_argument("--quick", action="store_true", help="smaller inputs, fewer repeats")
    arguments = parser.parse_args()
    main(arguments.shared, arguments.quick)


def measure(command: Sequence[str | Path]) -> Usage:
    """Run a command to its end, without its output. Its children count too."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr
    with ThreadPoolExecutor(1) as pool:
        watch = pool.submit(_watch_children, process.pid, ended := Event())
        try:
            errors = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
        finally:
            ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} failed: {errors.decode()[-2000:]}")
    return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024 + watch.result())


def _watch_children(pid: int, ended: Event) -> float:
    """Their peak MB together, as the kernel reports only the largest process of a family."""
    peak = 0.0
    while not ended.wait(0.25):
        peak = max(peak, peak_mb_of_children(pid))
    return peak


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
