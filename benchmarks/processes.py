"""The CPU time and memory of a running process and its children, from Linux's /proc."""

import os
import re
from contextlib import suppress
from pathlib import Path


def children(pid: int) -> list[int]:
    found = []
    with suppress(OSError):  # it, or one of its threads, has just ended
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            found += map(int, listing.read_text().split())
    return found


def cpu_seconds(pid: int) -> float:
    """With its children, running or ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children(pid)))


def resident_mb(pid: int) -> float:
    """With its children."""
    return _status_mb(pid, "VmRSS") + sum(map(resident_mb, children(pid)))


def peak_mb_of_children(pid: int) -> float:
    return sum(_status_mb(child, "VmHWM") for child in children(pid))


def _status_mb(pid: int, name: str) -> float:
    """0 once it has ended."""
    with suppress(OSError):
        if found := re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0
