"""A Markov chain over the topics of one corpus's tokens."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.lda.prior import new_histograms
from stream_clda.lda.schedule import plan
from stream_clda.lda.state import Scratch, new_scratch, new_state
from stream_clda.lda.sweep import Course, Work, run_sweeps

_WEIGHTS_PER_CALL = 1_000_000_000  # a fraction of a second, after which Python can see Ctrl-C
_NAP_SECONDS = 0.0002
_PULL = 1000  # imaginary tokens


class Chain:
    """Runs a course of sweeps on `counts`, (documents, words). The first places the tokens."""

    def __init__(
        self, counts: sparse.csr_matrix, n_topics: int, alpha: float, course: Course
    ) -> None:
        self.schedule = schedule = plan(counts, n_topics)
        self.state = new_state(schedule, n_topics, alpha)
        self.swept = 0
        self._course = course
        parts = len(schedule.blocks)
        self._work = Work(
            schedule.steps,
            schedule.blocks,
            schedule.word_parts,
            schedule.doc_parts,
            progress=np.zeros(2, np.int64),
            claims=np.zeros(parts, np.int64),
            totals=np.zeros(schedule.width, np.int32),
            block_totals=np.zeros((parts, schedule.width), np.int32),
            word_sums=np.zeros(len(self.state.word_topic), np.float32),
            doc_sums=np.zeros(len(self.state.doc_topic), np.float32),
            histograms=new_histograms(schedule.lengths, n_topics),
        )

    def advance(self, sweeps: int, threads: int = 1) -> None:
        """Run the course's next sweeps."""
        width, end = self.schedule.width, min(self.swept + sweeps, len(self._course.keys))
        parts = len(self._work.blocks)
        threads = max(1, min(threads, parts))
        own, *others = ((new_scratch(width), index * parts // threads) for index in range(threads))
        per_call = max(1, _WEIGHTS_PER_CALL // (len(self.state.topics) * (width + 64)))
        with ThreadPoolExecutor(threads) as pool:
            while self.swept < end:
                stop = min(self.swept + per_call, end)
                helpers = [pool.submit(self._sample, *other, stop) for other in others]
                self._sample(*own, stop)
                for helper in helpers:
                    helper.result()
                self.swept = stop

    def guide(self, start: NDArray[np.intp], sweeps: int, threads: int) -> None:
        """Run sweeps that pull each document to its topic in `start`, unless that is negative."""
        guided = np.flatnonzero(start >= 0)
        cells = self.schedule.doc_rows[guided] * self.schedule.width + start[guided]
        self.state.doc_topic[cells] += _PULL
        self.advance(sweeps, threads)
        self.state.doc_topic[cells] -= _PULL

    def averages(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Mean counts over the kept sweeps: (topics, words) and (documents, topics)."""
        kept = np.float32(np.count_nonzero(self._course.keeps[: self.swept]))
        word_topic = self._table(self._work.word_sums, self.schedule.word_rows)
        doc_topic = self._table(self._work.doc_sums, self.schedule.doc_rows)
        doc_topic /= kept
        return np.divide(word_topic.T, kept, order="C"), doc_topic

    def _table(self, cells: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.float32]:
        return cells.reshape(len(rows), -1)[rows, : self.state.n_topics]

    def _sample(self, scratch: Scratch, home: int, stop: int) -> None:
        while not run_sweeps(self.state, scratch, self._work, self._course, home, stop):
            time.sleep(_NAP_SECONDS)
