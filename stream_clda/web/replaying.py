"""The process that runs one replay for the page, on one thread and behind everything else."""

import os
import signal
from functools import partial
from pathlib import Path

from msgspec import structs

from stream_clda.children import Parent
from stream_clda.errors import UserError
from stream_clda.store.state import Store
from stream_clda.times import parse_time
from stream_clda.web.borrowing import BorrowingStore
from stream_clda.web.replays import MOST_SECONDS, Order


def run(order: Order) -> None:
    from stream_clda.engine.embedded import RunOptions
    from stream_clda.engine.replay import Span, replay

    job = order.job
    span = Span(parse_time(job.start), parse_time(job.end)) if job.start and job.end else Span()
    with Store(Path(order.source)) as original:
        replay(
            original,
            Path(order.into),
            span,
            structs.asdict(job.settings),
            RunOptions(threads=1),
            open_store=partial(BorrowingStore, lender=original, writable=True),
        )


def main() -> None:
    parent = Parent()
    order: Order = parent.receive(Order)

    def give_up(*_: object) -> None:
        parent.send(f"It ran for over {MOST_SECONDS // 60} minutes. Use `stream-clda replay`.")
        os._exit(1)

    os.nice(10)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(MOST_SECONDS)
    try:
        run(order)
        parent.send("")
    except UserError as refusal:
        parent.send(str(refusal))


if __name__ == "__main__":
    main()
