"""The settings that decide a model. They are fixed when a state is created."""

from typing import Literal

from msgspec import Struct


class ModelSettings(Struct, frozen=True):
    """For a count, None means that it follows the data."""

    window: str = "1h"
    timezone: str = "UTC"
    segment_by: str | None = None
    shards: int = 1
    local_topics: int | None = None
    global_topics: int | None = None
    iterations: int | None = None
    seed: int = 0
    preset: Literal["default", "paper"] = "default"
    kmeans_start: Literal["samples", "lda"] = "samples"
    stop_words: tuple[str, ...] = ()
