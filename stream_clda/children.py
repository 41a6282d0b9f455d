"""Child processes that never outlive their parent, and JSON lines between the two.

However the parent ends, the system closes the child's standard input, and the child sees that.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Self

from msgspec import json

_GRACE = 3  # seconds to tidy up after SIGTERM


class Child:
    """The parent's end. The child runs `module` and uses `Parent` or `answer_each`."""

    def __init__(self, module: str) -> None:
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],  # -P: import nothing from the current folder
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            start_new_session=True,  # Ctrl-C is for the parent
        )

    def send(self, message: object) -> None:
        assert self._process.stdin
        _write(self._process.stdin, message)

    def receive(self, kind: Any) -> Any:
        """The next message, or None when the child has ended."""
        assert self._process.stdout
        line = self._process.stdout.readline()
        return json.decode(line, type=kind) if line else None

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(timeout=_GRACE)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def close(self) -> None:
        with self._process:
            self.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Parent:
    """The child's end. When the parent goes, this process ends too."""

    def __init__(self) -> None:
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        # Unbuffered, since a thread that waits in a buffered read would block the exit.
        with open(0, "rb", buffering=0, closefd=False) as lines:
            for line in lines:
                self._lines.put(line)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE)
        os._exit(1)

    def send(self, message: object) -> None:
        _write(sys.stdout.buffer, message)

    def receive(self, kind: Any) -> Any:
        return json.decode(self._lines.get(), type=kind)


def answer_each(kind: Any, answer: Callable[[Any], object]) -> None:
    """The child's end, where every message gets one quick answer."""
    with suppress(BrokenPipeError), open(1, "wb", closefd=False) as replies:
        for line in sys.stdin.buffer:
            if line.endswith(b"\n"):  # or else the parent died in the middle
                _write(replies, answer(json.decode(line, type=kind)))


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(json.encode(message) + b"\n")
    pipe.flush()
