"""Replays that were started from the page: one at a time, in numbered folders of the state."""

import shutil
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Literal

from msgspec import Struct, json, structs

from stream_clda.children import Child
from stream_clda.errors import UserError
from stream_clda.query.view import NotFoundError
from stream_clda.store.database import Database
from stream_clda.store.files import write_whole
from topics_schema.settings import ModelSettings

MOST_REPLAYS = 8
MOST_SECONDS = 3600


class Job(Struct, frozen=True):
    """A replay of the windows in [start, end), which hold `posts` posts."""

    settings: ModelSettings
    start: str | None
    end: str | None
    posts: int
    state: Literal["running", "done", "failed"] = "running"
    error: str | None = None


class Order(Struct):
    """What the replaying process is told. It answers with an error, or with "" for none."""

    source: str
    into: str
    job: Job


class Replays:
    def __init__(self, state_folder: Path) -> None:
        self._source = state_folder.absolute()
        self._folder = self._source / "replays"
        self._running: dict[int, tuple[Child, Thread]] = {}
        self._starting = Lock()

    def jobs(self) -> dict[int, Job]:
        """By number, newest first."""
        jobs = {}
        for path in self._folder.glob("[0-9]*/job.json"):
            with suppress(NotFoundError, ValueError):  # removed meanwhile, or not ours
                jobs[int(path.parent.name)] = self.job(int(path.parent.name))
        return dict(sorted(jobs.items(), reverse=True))

    def job(self, run: int) -> Job:
        is_ours = run in self._running  # asked first, as its end is saved before it leaves there
        try:
            job = json.decode((self._folder / str(run) / "job.json").read_bytes(), type=Job)
        except FileNotFoundError:
            raise NotFoundError(f"There is no replay {run}.") from None
        if job.state == "running" and not is_ours:
            return structs.replace(job, state="failed", error="Its server stopped.")
        return job

    def state_folder(self, run: int) -> Path:
        self.job(run)
        folder = self._folder / str(run) / "state"
        if not Database.exists(folder):
            raise NotFoundError(f"Replay {run} has no results yet.")
        return folder

    def start(self, job: Job) -> int:
        with self._starting:
            if self._running:
                raise UserError("A replay is running. Wait for it, or delete it.")
            if len(self.jobs()) >= MOST_REPLAYS:
                raise UserError(f"The page keeps up to {MOST_REPLAYS} replays. Delete one first.")
            run = self._new_folder()
            child = Child("stream_clda.web.replaying")
            watcher = Thread(target=self._watch, args=(run, job, child), daemon=True)
            self._running[run] = child, watcher
            self._save(run, job)
            child.send(Order(str(self._source), str(self._folder / str(run) / "state"), job))
            watcher.start()
            return run

    def _new_folder(self) -> int:
        """A number is not used twice, so an old link never shows another replay."""
        counter = self._folder / "last"
        try:
            run = 1 + (int(counter.read_text()) if counter.exists() else 0)
            (self._folder / str(run)).mkdir(parents=True, exist_ok=True)
            counter.write_text(str(run))
        except OSError as error:
            raise UserError(f"Cannot write to the state folder: {error.strerror}.") from None
        return run

    def _watch(self, run: int, job: Job, child: Child) -> None:
        try:
            with child:
                error = child.receive(str)
            error = "It was stopped." if error is None else error or None
            self._save(run, structs.replace(job, state="failed" if error else "done", error=error))
        finally:
            del self._running[run]

    def _save(self, run: int, job: Job) -> None:
        write_whole(self._folder / str(run) / "job.json", json.encode(job))

    def remove(self, run: int) -> None:
        with self._starting:
            self.job(run)
            if run in self._running:
                self.stop()
            shutil.rmtree(self._folder / str(run))

    def stop(self) -> None:
        for child, watcher in list(self._running.values()):
            child.stop()
            watcher.join()
