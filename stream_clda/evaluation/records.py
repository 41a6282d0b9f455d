"""What an evaluation gives. A figure that cannot be measured is None, and a note says why."""

from msgspec import Struct


class Coverage(Struct, frozen=True):
    """The sample that was scored, beside all that the state has fitted."""

    segments: int
    posts: int
    total_segments: int
    total_posts: int
    seed: int


class LocalTrial(Struct, frozen=True):
    """One value of L. None is the number that follows the data."""

    local_topics: int | None
    perplexity: float
    recommended: bool = False


class GlobalTrial(Struct, frozen=True):
    """One value of K. None is the number that follows the data."""

    global_topics: int | None
    found: int
    npmi: float | None
    diversity: float
    closeness: float  # the mean cosine between a local topic and its global one
    score: float
    recommended: bool = False


class Sweep(Struct, frozen=True):
    local_trials: list[LocalTrial]
    global_trials: list[GlobalTrial]  # with the recommended L
    options: list[str]  # the recommended values, as `run` and `replay` take them


class Evaluation(Struct, frozen=True):
    topics: int
    perplexity: float | None
    unigram_perplexity: float | None
    held_out_tokens: int
    npmi: float | None
    diversity: float | None
    stability: float | None
    sample: Coverage
    notes: list[str]
    sweep: Sweep | None = None


def spelled(count: int | None) -> str:
    """A number of topics, as an option takes it."""
    return str(count or "auto")
