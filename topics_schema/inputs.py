"""The plain messages that any producer can send to `posts`. Other fields of a post are kept."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Id = str | int
Time = Annotated[
    str | float, Meta(description="ISO 8601, or seconds, milliseconds or microseconds since 1970")
]


class NewPost(Struct):
    """With no id, a post is named after its partition and offset."""

    time: Time
    text: str
    id: Id | None = None
    lang: str | None = None
    author: Id | None = None
    url: str | None = None


class EditPost(Struct):
    """Replaces the post's lower versions. A new post has version 0."""

    op: Literal["edit"]
    id: Id
    time: Time
    text: str
    version: Annotated[int, Meta(gt=0)]


class DeletePost(Struct):
    op: Literal["delete"]
    id: Id


class DeleteAccount(Struct):
    op: Literal["delete"]
    author: Id
