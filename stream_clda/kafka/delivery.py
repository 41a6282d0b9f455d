"""Hands the webhook's cursor from one merger to the next, inside the merger's standing."""

from pathlib import Path

from stream_clda.webhook import cursor_file, last_delivered, save_delivered


class Delivery:
    """A merger with no webhook passes the cursor on unchanged."""

    def __init__(self, folder: Path, url: str | None) -> None:
        self._file = cursor_file(folder, url) if url else None
        self._inherited = (0, 0)

    @property
    def cursor(self) -> tuple[int, int]:
        return max(self._inherited, last_delivered(self._file) if self._file else (0, 0))

    def inherit(self, cursor: tuple[int, int]) -> None:
        self._inherited = cursor
        if self._file and cursor > last_delivered(self._file):
            save_delivered(self._file, "{}-{}".format(*cursor))
