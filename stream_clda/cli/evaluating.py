"""The commands that score a model and compare it with another."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stream_clda.cli.options import EVERY_CORE, AsJson, Location, Threads, split_list
from stream_clda.errors import UserError

_MOST_VALUES = 20


def evaluate(
    location: Location,
    as_json: AsJson = False,
    sweep: Annotated[
        bool, Option("--sweep", help="Try several numbers of topics, and recommend some.")
    ] = False,
    try_local: Annotated[
        str | None, Option(metavar="L,L,...", help="Sweep these values of --local-topics.")
    ] = None,
    try_global: Annotated[
        str | None, Option(metavar="K,K,...", help="Sweep these values of --global-topics.")
    ] = None,
    sample_seed: Annotated[
        int, Option(metavar="N", min=0, help="Picks the sample and the held-out posts.")
    ] = 0,
    threads: Threads = EVERY_CORE,
) -> None:
    """Score the topics: perplexity, NPMI, diversity, stability."""
    from stream_clda.cli import layout, scorecards
    from stream_clda.evaluation import evaluate as scoring
    from stream_clda.evaluation.sweep import Grid

    grid = Grid(_counts("local", try_local), _counts("global", try_global))
    swept = grid if sweep or try_local or try_global else None
    with location.store() as store:
        found = scoring.evaluate(store, swept, threads, sample_seed)
    (layout.print_json if as_json else scorecards.print_evaluation)(found)


def compare(
    other: Annotated[Path, Argument(metavar="DIR", help="Another state folder.")],
    location: Location,
    as_json: AsJson = False,
) -> None:
    """Pair the topics with another state's, by their top words."""
    from stream_clda.cli import layout, scorecards
    from stream_clda.evaluation.matching import compare_states
    from stream_clda.query.view import View
    from stream_clda.store.database import Database
    from stream_clda.store.state import Store

    if not Database.exists(other):
        raise UserError(
            f"There is no state in {other} to compare with. Name a folder that "
            "`stream-clda run --state DIR` or `stream-clda replay --into DIR` made."
        )
    with location.store() as store, Store(other) as other_store:
        found = compare_states(View(store), View(other_store))
    (layout.print_json if as_json else scorecards.print_comparison)(found)


def _counts(level: str, text: str | None) -> tuple[int, ...]:
    """`auto` is always tried."""
    from stream_clda.engine.settings import resolve

    values, name = split_list(text), f"{level}_topics"
    if len(values) > _MOST_VALUES:
        raise UserError(f"--try-{level} takes at most {_MOST_VALUES} values. Give fewer.")
    try:
        return tuple(filter(None, (getattr(resolve({name: value}), name) for value in values)))
    except UserError as error:
        raise UserError(f"In --try-{level}: {error}") from None
