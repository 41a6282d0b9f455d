"""Drops the text of old rejections, for `--retention`."""

from msgspec import structs

from stream_clda.store.state import Store
from topics_schema.posts import NO_TIME

_MARKS = 100  # in one period of retention


def expire_excerpts(store: Store, rejected: int, clock: int, retention: int) -> None:
    """A rejection has no time, so marks say how many there were by a time on the clock.

    Those below the first mark have lost their excerpts already.
    """
    before = store.excerpts.get() or [(NO_TIME, 0)]
    marks = list(before)
    if rejected > marks[-1][1] and clock >= marks[-1][0] + retention // _MARKS:
        marks.append((clock, rejected))
    while marks[1:] and marks[1][0] <= clock - retention:
        del marks[0]
    if marks == before:
        return
    first, end = before[0][1], marks[0][1]
    with store.transaction():
        for number, rejection in enumerate(store.rejections.scan(first, end), first):
            if rejection.excerpt:
                store.rejections.put(number, structs.replace(rejection, excerpt=""))
        store.excerpts.put((), marks)
