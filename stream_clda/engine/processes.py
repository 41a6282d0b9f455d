"""Fits a long backlog of small segments in other processes, as such fits mostly hold the GIL."""

import gc
from contextlib import suppress
from queue import SimpleQueue

from msgspec import DecodeError

from stream_clda.children import Child, answer_each
from stream_clda.engine.fit import Fitted, fit_segment
from topics_schema.models import SegmentId
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

LONG_BACKLOG = 150  # segments, which repay the start of a process
_SMALL_POSTS = 2000  # in a segment
_SMALL_TEXT = 300_000  # characters
_MOST_PROCESSES = 4  # more would only wait for the merger

_Request = tuple[SegmentId, int, list[Post], ModelSettings]


class FitProcesses:
    def __init__(self, threads: int) -> None:
        self._wanted = min(threads, _MOST_PROCESSES) if threads > 1 else 0
        self._started: list[Child] = []
        self._idle: SimpleQueue[Child] = SimpleQueue()

    def expect(self, segments: int, posts: int) -> None:
        """Start the processes if this backlog needs them."""
        if segments >= LONG_BACKLOG and posts <= _SMALL_POSTS * segments:
            while len(self._started) < self._wanted:
                self._started.append(Child(__name__))
                self._idle.put(self._started[-1])

    def fit(
        self,
        segment: SegmentId,
        revision: int,
        posts: list[Post],
        settings: ModelSettings,
        threads: int,
    ) -> Fitted:
        """As `fit_segment`. What fails in a process is fitted here, where its error shows."""
        if self._started and sum([len(post.text) for post in posts]) <= _SMALL_TEXT:
            bare = [Post(post.id, post.time, post.text, None, post.lang) for post in posts]
            if fitted := self._ask((segment, revision, bare, settings)):
                return fitted
        return fit_segment(segment, revision, posts, settings, threads)

    def close(self) -> None:
        for child in self._started:
            with suppress(BrokenPipeError):  # it had died before a request
                child.close()

    def _ask(self, request: _Request) -> Fitted | None:
        child = self._idle.get()
        try:
            child.send(request)
            fitted: Fitted | None = child.receive(Fitted)
        except OSError, DecodeError:
            child.stop()  # its next line might answer this request
            return None
        finally:
            self._idle.put(child)
        return fitted


if __name__ == "__main__":
    gc.freeze()  # the libraries' objects need no more collecting
    answer_each(_Request, lambda request: fit_segment(*request))
