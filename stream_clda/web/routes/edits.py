"""Renaming, hiding and merging the live run's topics."""

from typing import Annotated

from fastapi import Body

from stream_clda.query import topics
from stream_clda.query.records import EditRow, Page, page_of
from stream_clda.web.routes.answers import Done, Routes
from stream_clda.web.routes.parameters import TOPIC_ID, Limit, Offset, TheSite, TopicId
from topics_schema.commands import Hide, Merge, Rename, Undo

LONGEST_LABEL = 120

routes = Routes("edits")


@routes.route("GET", "/edits")
def list_edits(site: TheSite, offset: Offset = 0, limit: Limit = 50) -> Page[EditRow]:
    """Newest first."""
    return page_of(topics.list_edits(site.view())[::-1], offset, limit)


@routes.route("POST", "/topics/{id}/rename")
def rename(
    site: TheSite,
    id: TopicId,
    label: Annotated[str, Body(embed=True, min_length=1, max_length=LONGEST_LABEL)],
) -> Done:
    return Done(site.backend.send(Rename(site.view().find(id), label)))


@routes.route("POST", "/topics/{id}/hide")
def hide(
    site: TheSite, id: TopicId, hidden: Annotated[bool, Body(embed=True, strict=True)]
) -> Done:
    """Hide a topic, or show it again."""
    return Done(site.backend.send(Hide(site.view().find(id), hidden)))


@routes.route("POST", "/topics/{id}/merge")
def merge(
    site: TheSite, id: TopicId, into: Annotated[str, Body(embed=True, pattern=TOPIC_ID)]
) -> Done:
    view = site.view()
    return Done(site.backend.send(Merge(view.find(id), view.find(into))))


@routes.route("POST", "/undo")
def undo(site: TheSite) -> Done:
    """Take back the last edit."""
    return Done(site.backend.send(Undo()))
