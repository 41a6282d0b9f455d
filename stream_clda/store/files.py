"""The small files that lie beside the database."""

from pathlib import Path
from threading import get_ident


def write_whole(path: Path, content: bytes) -> None:
    """A reader, or a restart after a crash, finds the old content or the new and never a part."""
    draft = path.with_name(f"{path.name}.draft-{get_ident()}")
    draft.write_bytes(content)
    draft.replace(path)
