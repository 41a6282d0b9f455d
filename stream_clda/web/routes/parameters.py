"""The parameters that routes share, each with its bounds."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from stream_clda.query.view import View
from stream_clda.web.site import Site

TOPIC_ID = r"^[0-9]{1,15}$"
LONGEST_TIME = 40
LAST_RUN = 999_999


def _time(description: str) -> object:
    return Query(max_length=LONGEST_TIME, description=f"{description}, in ISO 8601")


TopicId = Annotated[
    str, Path(pattern=TOPIC_ID, examples=["1"], description="A merged id leads to its successor")
]
TopicFilter = Annotated[str | None, Query(pattern=TOPIC_ID)]
ThemeFilter = Annotated[str | None, Query(pattern=TOPIC_ID)]
Group = Annotated[str | None, Query(max_length=1000, description="A value of --segment-by")]
Window = Annotated[str | None, _time("Any time inside the window")]
Start = Annotated[str | None, _time("Leave out windows that end by this time")]
End = Annotated[str | None, _time("Leave out windows that start at or after this time")]
Offset = Annotated[int, Query(ge=0, le=100_000)]
Limit = Annotated[int, Query(ge=1, le=200)]


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def _view(
    site: TheSite,
    at: Annotated[str | None, _time("Answer with what was known at this time")] = None,
    run: Annotated[int | None, Query(ge=1, le=LAST_RUN, description="A replay's number")] = None,
) -> View:
    return site.view(run, at)


TheView = Annotated[View, Depends(_view)]
