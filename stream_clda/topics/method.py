"""The constants of the method, for each preset."""

from dataclasses import dataclass

from topics_schema.settings import ModelSettings


@dataclass(frozen=True)
class Method:
    alpha: float = 0.025  # small, since a post is mostly about one subject
    beta: float = 0.05
    sweeps: int = 60
    anchored: bool = True  # the sampler starts from groups of posts; otherwise at random
    filters: bool = True  # repeats and rare words leave the fit, and junk founds no topic
    weighted: bool = True  # larger and more typical members weigh more; otherwise all the same
    decay: float = 0.95  # of a centroid's term, each time that the topic appears again
    disuse: float = 0.6  # the same, for a term that the window hardly uses
    relevance: float = 0.6  # 1 ranks words by probability alone, and 0 by lift alone
    local_terms: int = 100
    compared_terms: int = 60  # the heaviest, which decide a cosine
    join: float = 0.36  # the least cosine at which a large local topic joins a global one
    half_join_tokens: float = 400  # a local topic of this size joins at half of that
    lowest_join: float = 0.1
    news_join: float = 0.3  # the least for one whose words are new, however small it is
    loyalty: float = 0.1  # when K is free, a member moves only to a centre this much nearer
    merge: float = 0.65  # two global topics this close become one
    split: float = 0.25  # two halves of a global topic this far apart become two
    recluster_every: int = 4  # windows; twice as many once the horizon is full
    horizon: int = 24  # windows that a periodic reclustering covers in full
    restarts: int = 3  # of k-means, when K is fixed
    restart_margin: float = 0.01  # by which a restart must beat the current clusters
    spread: bool = True  # a restart draws its centres far apart; otherwise all are as likely

    def least_cosine(self, tokens: float) -> float:
        """Chance blurs a small topic's words, so less likeness is asked of it."""
        return max(self.lowest_join, self.join * tokens / (tokens + self.half_join_tokens))


_PAPER = Method(
    alpha=0.1,
    beta=0.01,
    sweeps=1000,
    anchored=False,
    filters=False,
    relevance=1.0,
    weighted=False,
    decay=1.0,
    disuse=1.0,
    local_terms=1000,
    compared_terms=1000,
    restarts=10,
    restart_margin=0.0,
    spread=False,
)


def method_of(settings: ModelSettings) -> Method:
    return _PAPER if settings.preset == "paper" else Method()
