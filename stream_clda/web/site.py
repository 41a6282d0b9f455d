"""What one server shows: the live state and its replays."""

from threading import Lock

from stream_clda.engine.backend import Backend
from stream_clda.query.view import View
from stream_clda.store.state import Store
from stream_clda.times import parse_time
from stream_clda.web.borrowing import BorrowingStore
from stream_clda.web.replays import Replays


class Site:
    """A `run` is a replay's number, or None for the live state."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.replays = Replays(backend.folder)
        self._stores: dict[int | None, Store] = {}
        self._opening = Lock()

    def view(self, run: int | None = None, at: str | None = None) -> View:
        """With everything that was written so far."""
        store = self._store(run)
        store.database.catch_up()
        if run is not None:
            self._store(None).database.catch_up()  # it lends the posts
        return View(store, None if at is None else parse_time(at, store.settings.timezone))

    def _store(self, run: int | None) -> Store:
        with self._opening:
            if None not in self._stores:
                self._stores[None] = Store(self.backend.folder)
            if run is not None and run not in self._stores:
                folder = self.replays.state_folder(run)
                self._stores[run] = BorrowingStore(folder, self._stores[None])
            return self._stores[run]

    def remove(self, run: int) -> None:
        with self._opening:
            if store := self._stores.pop(run, None):
                store.close()
            self.replays.remove(run)

    def close(self) -> None:
        self.replays.stop()
        for store in self._stores.values():
            store.close()
