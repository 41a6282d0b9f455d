"""The constants of the method, for each preset."""

from dataclasses import dataclass

from topics_schema.settings import ModelSettings


@dataclass(frozen=True)
class Method:
    alpha: float | None = None  # None learns it
    beta: float = 0.01
    filters: bool = True  # rare words leave the fit, and junk founds no global topic
    weighted: bool = True  # a member weighs as its volume does; otherwise all weigh the same
    decay: float = 0.8  # of a centroid, each time that its topic appears again
    relevance: float = 0.6  # 1 ranks words by probability alone, and 0 by lift alone
    local_terms: int = 100
    compared_terms: int = 60  # the heaviest, which decide a cosine
    join: float = 0.35  # the least cosine at which a local topic joins a global one
    junk_join: float = 0.2
    merge: float = 0.55  # two global topics this close become one
    split: float = 0.3  # two halves of a global topic this far apart become two
    recluster_every: int = 4  # windows
    horizon: int = 24  # windows that a periodic reclustering covers in full
    restarts: int = 3  # of k-means, when K is fixed
    restart_margin: float = 0.01  # by which a restart must beat the current clusters


_PAPER = Method(
    alpha=0.1,
    filters=False,
    weighted=False,
    decay=1.0,
    local_terms=1000,
    compared_terms=1000,
    restarts=10,
    restart_margin=0.0,
)


def method_of(settings: ModelSettings) -> Method:
    return _PAPER if settings.preset == "paper" else Method()
