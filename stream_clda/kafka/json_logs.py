"""Log lines that a collector can parse."""

import logging

from msgspec import json

from stream_clda.times import SECOND, to_iso


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": to_iso(int(record.created * SECOND)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": super().format(record),
        }
        return json.encode(line | getattr(record, "fields", {})).decode()


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler], force=True)
