"""The commands that model posts in this process."""

import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from stream_clda.cli.options import (
    DEFAULT_STATE,
    Address,
    FieldOptions,
    Inputs,
    Location,
    ModelOptions,
    RuntimeOptions,
    StateFolder,
)
from stream_clda.cli.terminal import ProgressLine, say
from stream_clda.errors import UserError

if TYPE_CHECKING:
    from stream_clda.sources.source import Source
    from stream_clda.store.state import Store

_DEMO_PACE = 3.0  # seconds for each window


def run(
    inputs: Inputs,
    model: ModelOptions,
    fields: FieldOptions,
    runtime: RuntimeOptions,
    address: Address,
    state: StateFolder = DEFAULT_STATE,
    serve: Annotated[bool, Option("--serve", help="Add the web view.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be read.")] = False,
) -> None:
    """Model files or a live stream, adding to the state."""
    from stream_clda.engine.settings import resolve
    from stream_clda.engine.startup import prepare
    from stream_clda.sources.inputs import open_inputs
    from stream_clda.store.state import Store

    opener = partial(open_inputs, inputs)
    if dry_run:
        from stream_clda.cli.preview import preview

        return preview(state, model.requested(), fields.read_options(), opener)
    resolve(model.requested())  # mistakes show before a folder is made
    runtime.check()
    opener(fields.read_options())
    with Store(state, writable=True) as store:
        sources = prepare(store, model.requested(), fields.read_options(), opener)
        _model(store, sources, runtime, address if serve else None)
    return None


def demo(
    runtime: RuntimeOptions,
    address: Address,
    state: StateFolder = DEFAULT_STATE,
    serve: Annotated[bool, Option(help="--no-serve prints the topics and exits.")] = True,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32 - 1)] = 0,
) -> None:
    """Model a simulated stream, with the web view."""
    from stream_clda.sources.simulated import SimulatedSource
    from topics_schema.settings import ModelSettings

    runtime.check()
    source = SimulatedSource(seed)
    if serve:
        source = SimulatedSource(seed, windows=None, seconds_per_window=_DEMO_PACE)
    with _demo_store(state) as store:
        with store.transaction():
            store.simulated.put((), True)
            store.saved_settings.put((), ModelSettings(seed=seed))
        say("These posts are simulated: a made-up town, one window an hour.")
        _model(store, [source], runtime, address if serve else None, simulated=True)


def replay(
    location: Location,
    model: ModelOptions,
    runtime: RuntimeOptions,
    into: Annotated[Path, Option(metavar="DIR", help="The new state folder.")],
    start: Annotated[str | None, Option("--from", metavar="TIME", help="Inclusive.")] = None,
    end: Annotated[str | None, Option("--to", metavar="TIME", help="Exclusive.")] = None,
    speed: Annotated[
        float | None,
        Option(metavar="X", min=1e-3, max=1e12, help="Times real time. Default: full speed."),
    ] = None,
) -> None:
    """Run stored posts again, into a new state.

    It keeps the model settings that are not given.
    """
    from stream_clda.engine import replay as engine
    from stream_clda.engine.settings import resolve
    from stream_clda.store.state import Store
    from stream_clda.times import parse_time

    if runtime.webhook:
        raise UserError("A replay announces nothing. Leave out --webhook.")
    progress = ProgressLine()
    with location.store() as original, _stopping_cleanly(endless=False):
        zone = model.timezone or original.settings.timezone
        resolve(model.requested(), original.settings)
        times = {"start": start, "end": end}
        span = engine.Span(speed=speed, **{n: parse_time(t, zone) for n, t in times.items() if t})
        engine.replay(original, into, span, model.requested(), runtime.run_options(), progress)
    with Store(into) as store:
        _conclude(store, progress)


def _model(
    store: Store,
    sources: Sequence[Source],
    runtime: RuntimeOptions,
    address: Address | None,
    *,
    simulated: bool = False,
) -> None:
    with ExitStack() as beside:
        endless = address is not None or any(source.live for source in sources)
        resumes = not simulated and all(source.key != "-" for source in sources)
        beside.enter_context(_stopping_cleanly(endless=endless, resumes=resumes))
        if address:
            from stream_clda.engine.backend import FolderBackend
            from stream_clda.web.server import serve_in_background

            backend = FolderBackend(store.folder)
            page = serve_in_background(backend, address.host, address.port)
            say(f"The web view is at {beside.enter_context(page)}")
        if runtime.webhook:
            from stream_clda.webhook import delivering

            beside.enter_context(delivering(store.folder, runtime.webhook))
        from stream_clda.engine.embedded import run_embedded

        progress = ProgressLine()
        run_embedded(store, sources, replace(runtime.run_options(), ordered=simulated), progress)
        _conclude(store, progress)
        if address:
            say("All input is modelled. The web view stays until Ctrl-C.")
            store.close()  # commands and other runs may write now
            while True:
                time.sleep(60)


def _conclude(store: Store, progress: ProgressLine) -> None:
    from stream_clda.cli.printing import print_overview
    from stream_clda.query.view import View

    progress.finish(store.counts[()])
    print_overview(View(store))
    sys.stdout.flush()


@contextmanager
def _demo_store(folder: Path) -> Iterator[Store]:
    """An empty state. Simulated posts never mix with real ones."""
    from tempfile import TemporaryDirectory

    from stream_clda.store.database import Database
    from stream_clda.store.state import Store

    with ExitStack() as resources:
        if Database.exists(folder):
            with Store(folder) as found:
                if not found.disposable:
                    say(f"{folder} holds real posts, so the demo uses a temporary folder.")
                    folder = Path(resources.enter_context(TemporaryDirectory()))
        store = resources.enter_context(Store(folder, writable=True))
        store.clear()
        yield store


@contextmanager
def _stopping_cleanly(*, endless: bool, resumes: bool = True) -> Iterator[None]:
    """SIGTERM acts as Ctrl-C. For a run that has no other end, either one is a success."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        advice = " What was read is saved, and the same command goes on from there."
        say("Stopped." + advice * resumes)
        if not endless:
            raise
    finally:
        signal.signal(signal.SIGTERM, usual)
