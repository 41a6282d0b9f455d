"""RocksDB as ordered bytes, with one writer, any number of readers and atomic writes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rocksdict

from stream_clda.errors import UserError

_MEBIBYTE = 1 << 20
_OPEN_ATTEMPTS = 5


class StateInUseError(UserError):
    """Another process is writing to the state."""


class Database:
    """Writes are staged inside `transaction`. `get` sees them at once, and `scan` afterwards."""

    def __init__(self, folder: Path, *, writable: bool) -> None:
        self.folder = folder
        self.writable = writable
        self.rollbacks = 0
        self._staged: dict[bytes, bytes | None] = {}
        self._depth = 0
        self._journal: Path | None = None  # the oldest write-ahead log when a reader opened
        with ExitStack() as resources, self._explaining_failure():
            self._db: Any = self._lead(resources) if writable else self._follow(resources)
            self._resources = resources.pop_all()

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / "db" / "CURRENT").exists()

    def _lead(self, resources: ExitStack) -> rocksdict.Rdict:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "writer.lock", blocking=False, thread_local=False)
            resources.enter_context(lock)
        except Timeout:
            raise StateInUseError(
                f"Another stream-clda is writing to {self.folder}. "
                "Stop it, or choose another folder with --state."
            ) from None
        return self._open(rocksdict.AccessType.read_write())

    def _follow(self, resources: ExitStack) -> rocksdict.Rdict:
        self._scratch = resources.enter_context(TemporaryDirectory(prefix="stream-clda-"))
        for _ in range(_OPEN_ATTEMPTS - 1):
            with suppress(Exception):  # the writer can drop a file that we were about to open
                follower = self._open_follower()
                if self._journal == self._oldest_journal():
                    return follower
            time.sleep(0.05)
        return self._open_follower()

    def _open_follower(self) -> rocksdict.Rdict:
        journal = self._oldest_journal()
        follower = self._open(rocksdict.AccessType.secondary(self._scratch))
        self._journal = journal
        return follower

    def _open(self, access: rocksdict.AccessType) -> rocksdict.Rdict:
        # Without naming the column family, rocksdict prefers its saved options to these.
        return rocksdict.Rdict(str(self.folder / "db"), _options(), {"default": _options()}, access)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:  # rocksdict raises nothing narrower
            raise UserError(
                f"Cannot use the state in {self.folder}: {error}. Check its free space and "
                "permissions, then run the same command again; what was saved is kept."
            ) from error

    def get(self, key: bytes) -> bytes | None:
        value: bytes | None = self._staged[key] if key in self._staged else self._db.get(key)
        return value

    def get_many(self, keys: list[bytes]) -> list[bytes | None]:
        return list(map(self._staged.get, keys, self._db.get(keys), strict=True))

    def scan(self, low: bytes, high: bytes, *, backwards: bool = False) -> Iterator[bytes]:
        return map(itemgetter(1), self.items(low, high, backwards=backwards))

    def items(
        self, low: bytes, high: bytes, *, backwards: bool = False
    ) -> Iterator[tuple[bytes, bytes]]:
        """The keys in [low, high), with their values."""
        bounds = rocksdict.ReadOptions()
        bounds.set_iterate_upper_bound(high)  # rocksdict does not apply a lower bound
        items = self._db.items(backwards, None if backwards else low, read_opt=bounds)
        return takewhile(lambda item: low <= item[0] < high, items)

    def stage(self, changes: dict[bytes, bytes] | dict[bytes, None]) -> None:
        """None deletes a key."""
        assert self._depth, "write inside a transaction"
        self._staged.update(changes)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the outermost transaction is written, or none of it."""
        self._depth += 1
        try:
            yield
            if self._depth == 1:
                self._write()
        except BaseException:
            self.rollbacks += 1
            raise
        finally:
            self._depth -= 1
            if not self._depth:
                self._staged = {}

    def _write(self) -> None:
        batch = rocksdict.WriteBatch(raw_mode=True)
        staged, put = self._staged, batch.put
        for key in sorted(staged):  # the memtable takes sorted keys faster
            if (value := staged[key]) is None:
                batch.delete(key)
            else:
                put(key, value)
        with self._explaining_failure():
            self._db.write(batch)

    def clear(self) -> None:
        with self._explaining_failure():
            self._db.delete_range(b"\0", b"\xff")
        self.rollbacks += 1  # tables forget what they remember

    def catch_up(self) -> None:
        """Let a reader see what was written since it last looked."""
        if not self.writable:
            with suppress(Exception):  # as when opening; the next look sees it
                self._db.try_catch_up_with_primary()
                # The writer drops a journal when it flushes. What we had read of it would hide
                # the newer values until the next write, which may never come, so start afresh.
                if self._journal != self._oldest_journal():
                    self._db = self._open_follower()

    def _oldest_journal(self) -> Path | None:
        return min((self.folder / "db").glob("*.log"), default=None)

    @property
    def version(self) -> int:
        """Grows with every write that is visible here."""
        return int(self._db.latest_sequence_number())

    def sync(self) -> None:
        """Make what was written survive a power cut too."""
        with self._explaining_failure():
            self._db.flush_wal(True)

    def purge(self, low: bytes, high: bytes) -> None:
        """Rewrite the files of a key range, so that replaced values leave the disk."""
        with self._explaining_failure():
            self._db.flush()
            self._db.compact_range(low, high)

    def close(self) -> None:
        with self._resources, suppress(Exception):  # a failed flush is replayed from the log
            self._db.close()


def _options() -> rocksdict.Options:
    tables = rocksdict.BlockBasedOptions()
    tables.set_bloom_filter(10, False)
    tables.set_block_size(16 * 1024)
    tables.set_block_cache(rocksdict.Cache(32 * _MEBIBYTE))
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(True)
    options.set_block_based_table_factory(tables)
    options.set_compression_type(rocksdict.DBCompressionType.lz4())
    options.set_write_buffer_size(32 * _MEBIBYTE)
    options.set_memtable_prefix_bloom_ratio(0.02)
    options.set_memtable_whole_key_filtering(True)
    options.set_max_open_files(-1)  # a reader keeps files that the writer has dropped
    options.set_keep_log_file_num(2)
    options.set_max_log_file_size(_MEBIBYTE)
    return options
