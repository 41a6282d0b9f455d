"""Ids for the posts that come without one."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from topics_schema.posts import Post


class ContentIds:
    """An id is a hash of time and text, and the number of times that it has occurred so far."""

    def __init__(self) -> None:
        # Sorted runs that halve in length, which cost 8 bytes a post where a dict costs 100.
        self._runs: list[NDArray[np.uint64]] = []

    def assign(self, posts: list[Post]) -> None:
        hashes = [xxh3_64_intdigest(post.text.encode(), post.time % 2**64) for post in posts]
        run = np.array(hashes, dtype=np.uint64)
        in_batch: Counter[int] = Counter()
        for post, content, before in zip(posts, hashes, self._count(run), strict=True):
            number = in_batch[content] = in_batch.get(content, 0) + 1
            post.id = f"{content:016x}-{before + number}"
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
        run.sort()
        self._runs.append(run)

    def _count(self, hashes: NDArray[np.uint64]) -> list[int]:
        counts = np.zeros(len(hashes), dtype=np.intp)
        for run in self._runs:
            counts += run.searchsorted(hashes, "right") - run.searchsorted(hashes, "left")
        return list(counts.tolist())
