"""Starting replays, following them, and comparing them with the live run."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Path
from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

from stream_clda.engine.settings import resolve
from stream_clda.errors import UserError
from stream_clda.evaluation.matching import Comparison, compare_states
from stream_clda.query import history, status, timeline
from stream_clda.web.replays import Job
from stream_clda.web.routes.answers import Done, Routes
from stream_clda.web.routes.parameters import LAST_RUN, LONGEST_TIME, TheSite
from stream_clda.web.site import Site

Run = Annotated[int, Path(ge=1, le=LAST_RUN)]
Time = Annotated[str, Field(max_length=LONGEST_TIME)]

routes = Routes("replays")


class ReplayRequest(BaseModel):
    """The range [start, end), and the settings that differ from the live run's."""

    model_config = ConfigDict(extra="forbid", strict=True)

    start: Time | None = None
    end: Time | None = None
    window: Annotated[str, Field(max_length=10)] | None = None
    local_topics: Annotated[int, Field(ge=1, le=200)] | Literal["auto"] | None = None
    global_topics: Annotated[int, Field(ge=1, le=500)] | Literal["auto"] | None = None
    iterations: Annotated[int, Field(ge=1, le=2000)] | Literal["auto"] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None


class Replay(Struct):
    """`finished` counts the posts that are through, out of `job.posts`."""

    run: int
    job: Job
    finished: int = 0
    topics: int = 0


@routes.route("GET", "/replays")
def list_replays(site: TheSite) -> list[Replay]:
    """Newest first."""
    return [_progress(site, run, job) for run, job in site.replays.jobs().items()]


def _progress(site: Site, run: int, job: Job) -> Replay:
    with suppress(UserError):  # it has not made its state yet
        figures = status.status(site.view(run))
        return Replay(run, job, figures.modelled + figures.empty, figures.current_topics)
    return Replay(run, job)


@routes.route("POST", "/replays")
def start_replay(site: TheSite, request: ReplayRequest) -> Replay:
    """Model a range of the stored posts again, beside the live run."""
    view = site.view()
    settings = resolve(
        request.model_dump(exclude={"start", "end"}, exclude_none=True), view.settings
    )
    windows = timeline.between(view, history.history(view), request.start, request.end)
    if not windows:
        raise UserError("That range holds no modelled window. Choose another start or end.")
    posts = sum(window.posts for window in windows)
    job = Job(settings, view.iso(windows[0].start), view.iso(windows[-1].end), posts)
    return Replay(site.replays.start(job), job)


@routes.route("GET", "/replays/{run}/comparison")
def compare_replay(site: TheSite, run: Run) -> Comparison:
    """The live run's topics (`a`), greedily paired with the replay's (`b`)."""
    return compare_states(site.view(), site.view(run))


@routes.route("DELETE", "/replays/{run}")
def delete_replay(site: TheSite, run: Run) -> Done:
    """Stop a replay if it is running, and delete its folder."""
    site.remove(run)
    return Done(f"Deleted replay {run}.")
