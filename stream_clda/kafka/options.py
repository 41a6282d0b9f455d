"""How one worker runs. None of it changes a model."""

import socket
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh32_hexdigest

from stream_clda.times import SECOND


@dataclass(frozen=True)
class WorkerOptions:
    state: Path
    threads: int
    lateness: int
    retention: int | None = None
    webhook: str | None = None
    session_timeout: int = 10 * SECOND  # the silence after which others take its partitions
    drain: bool = False
    metrics_address: tuple[str, int] | None = None


@dataclass(frozen=True)
class Seat:
    """One worker's own folder, among those that share a state folder."""

    folder: Path
    options: WorkerOptions

    @property
    def merger_folder(self) -> Path:
        return self.folder / "merger"

    @property
    def name(self) -> str:
        """It lasts through restarts, and partitions are dealt out in the order of names."""
        place = xxh32_hexdigest(bytes(self.folder.absolute()))
        return f"{socket.gethostname()}-{place}"
