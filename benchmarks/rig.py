"""A real broker and real workers as child processes, for the Kafka benchmarks and tests."""

import os
import signal
import socket
import subprocess
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from msgspec import json

from benchmarks.harness import CLI
from stream_clda.kafka.backend import ClusterBackend
from stream_clda.kafka.connection import Connection
from stream_clda.kafka.progress import standing
from stream_clda.kafka.retrying import once
from stream_clda.store.state import Store
from stream_clda.times import to_iso
from topics_schema.kafka_topics import KafkaTopic
from topics_schema.posts import Post

LOCAL_KAFKA = Path(__file__).parents[1] / "deploy" / "local-kafka"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition: Callable, what: str, seconds: float = 120, every: float = 0.1):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up waiting for {what}")
        time.sleep(every)
    return value


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def plain(post: Post) -> dict:
    return {"id": post.id, "time": to_iso(post.time), "text": post.text}


def write_posts(path: Path, posts: Iterable[Post]) -> Path:
    path.write_bytes(b"".join(json.encode(plain(post)) + b"\n" for post in posts))
    return path


class Process:
    """A child whose output goes to a file."""

    def __init__(self, command: Sequence[object], log: Path, **options) -> None:
        self._log = log
        with log.open("wb") as output:
            self.child = subprocess.Popen(
                list(map(str, command)), stdout=output, stderr=output, **options
            )

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    @property
    def running(self) -> bool:
        return self.child.poll() is None

    def says(self, text: str) -> None:
        until(lambda: text in self.output or not self.running, repr(text), every=0.01)
        assert text in self.output, self.output

    def end(self, number: int = signal.SIGKILL) -> int:
        self.child.send_signal(number)
        return self.child.wait(60)


class Broker:
    def __init__(self, folder: Path, *settings: str) -> None:
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._folder = folder
        self._settings = ("group.min.session.timeout.ms=1000", *settings)
        folder.mkdir(parents=True, exist_ok=True)
        self.start()

    def start(self) -> None:
        command = [LOCAL_KAFKA, self.port, self._folder, *self._settings]
        self._process = process = Process(command, self._folder / "output.log")
        until(lambda: listens(self.port) or not process.running, "the broker", 600)
        if not process.running:
            raise OSError(f"The broker did not start: {process.output[-1500:]}")

    def stop(self) -> None:
        self._process.end(signal.SIGTERM)

    def close(self) -> None:
        self._process.end()


class Rig:
    """One cluster, under a prefix of its own."""

    def __init__(self, address: str, folder: Path, session_timeout: str = "3s") -> None:
        self.folder = folder
        self.prefix = f"test-{uuid.uuid4().hex[:8]}"
        self.address = address
        self.where = ["--broker", address, "--prefix", self.prefix]
        self.processes: list[Process] = []
        self._session_timeout = session_timeout
        folder.mkdir(parents=True, exist_ok=True)

    def spawn(self, command: Sequence[object], **options) -> Process:
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process(command, log, cwd=self.folder, **options))
        return self.processes[-1]

    def worker(self, state: str, *options: object, serve: bool = False) -> Process:
        command = [*CLI, "worker", *self.where, "--state", state, "--threads", 1]
        command += [
            "--session-timeout",
            self._session_timeout,
            "--serve" if serve else "--no-serve",
        ]
        return self.spawn([*command, *options])

    def drain(self, state: str, *options: object) -> Process:
        worker = self.worker(state, "--drain", *options)
        assert worker.child.wait(240) == 0, worker.output
        return worker

    def cli(self, *arguments: object, **environment: str) -> subprocess.CompletedProcess:
        command = [*CLI, *map(str, arguments), *self.where]
        return subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def ask(self, task: Callable):
        return once(Connection(self.address, self.prefix), task)

    def send(self, messages: Iterable, topic: str | None = None, partitions=range(6)) -> None:
        """As any producer would: posts, objects, bytes or None, dealt out to the partitions."""

        async def send(logs) -> None:
            name, sends = topic or f"{self.prefix}.posts", []
            async with logs.connection.producer(enable_idempotence=True) as producer:
                for number, message in enumerate(messages):
                    value = plain(message) if isinstance(message, Post) else message
                    value = value if value is None or type(value) is bytes else json.encode(value)
                    partition = partitions[number % len(partitions)]
                    sends.append(await producer.send(name, value, b"key", partition))
                for receipt in sends:
                    await receipt

        self.ask(send)

    def messages(self, topic: KafkaTopic) -> list:
        async def read(logs) -> list:
            ends = await logs.ends(await logs.partitions(topic.name(self.prefix)))
            return [
                entry.message
                for part, end in sorted(ends.items())
                async for entry in logs.entries(topic, 0, end, part.partition)
            ]

        return self.ask(read)

    def count(self, name: str) -> int:
        latest = self.ask(standing)
        return sum(report.counts[name] for report in latest.reports) if latest else 0

    @contextmanager
    def store(self, state: str = "reader") -> Iterator[Store]:
        backend = ClusterBackend(self.address, self.prefix, self.folder / state, follow=False)
        with closing(backend), Store(backend.folder) as store:
            yield store

    def settle(self, received: int) -> None:
        """Wait until this many items have come, and every segment's last fit is merged."""

        def settled() -> bool:
            if self.count("received") < received or self.count("pending"):
                return False
            with self.store() as store:
                merged = {model.segment: model.digest for model in store.log.models.scan()}
                done = all(merged.get(s.id, "0") == s.digest for s in store.segments.scan())
                return done and not store.counts[()].pending

        until(settled, f"{received} items to be modelled", every=0.3)

    def close(self) -> None:
        for process in self.processes:
            process.end()
