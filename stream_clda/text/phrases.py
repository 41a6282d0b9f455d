"""Runs of two or three words that belong together, such as "supreme_court"."""

import numpy as np
from numpy.typing import NDArray

from stream_clda.text.kernels import Flags, Offsets
from stream_clda.text.tokens import Tokens

_FEWEST_USES = 3
_LEAST_COHESION = 0.25  # a phrase's uses, over the mean uses of its words
_ABSORBED = 0.8  # the share of a pair's uses inside one triple at which only the triple is kept


def find_phrases(tokens: Tokens, posts: Flags) -> dict[str, int]:
    """The phrases of the masked posts with their counts, commonest first."""
    places = _places(tokens.offsets, posts)
    words, joined = tokens.words[places].astype(np.int64), tokens.joined[places]
    uses = np.bincount(words)
    ends = np.flatnonzero(joined)
    ends = ends[words[ends] != words[ends - 1]]
    pairs, ends, numbers = _common(words, ends, words[ends - 1] * len(uses) + words[ends], 2, uses)
    chained = np.flatnonzero(np.diff(ends) == 1)
    ends = ends[chained + 1]
    triples, _, _ = _common(words, ends, numbers[chained] * len(uses) + words[ends], 3, uses)
    for triple, count in triples.items():
        for pair in triple[:2], triple[1:]:
            if count >= _ABSORBED * pairs.get(pair, np.inf):
                del pairs[pair]
    ranked = sorted((pairs | triples).items(), key=lambda item: (-item[1], item[0]))
    return {"_".join(tokens.vocabulary[word] for word in run): count for run, count in ranked}


def _places(offsets: Offsets, posts: Flags) -> Offsets:
    """The places of the masked posts' tokens."""
    chosen = np.flatnonzero(posts)
    sizes = offsets[chosen + 1] - offsets[chosen]
    shifts = np.repeat(offsets[chosen + 1] - sizes.cumsum(), sizes)
    return np.arange(len(shifts)) + shifts.astype(np.int64)


def _common(
    words: Offsets, ends: Offsets, keys: Offsets, size: int, uses: NDArray[np.intp]
) -> tuple[dict[tuple[int, ...], int], Offsets, Offsets]:
    """Count the runs of `size` words that finish at `ends`, where equal runs have equal keys.

    Returns the phrases among them, then the ends of all repeated runs and a number for each.
    """
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    samples = np.empty(len(counts), np.int64)
    samples[numbers] = ends
    common = counts >= _FEWEST_USES
    runs, totals = words[samples[common, None] + np.arange(1 - size, 1)], counts[common]
    cohesive = totals * size >= _LEAST_COHESION * uses[runs].sum(axis=1)
    phrases = zip(map(tuple, runs[cohesive].tolist()), totals[cohesive].tolist(), strict=True)
    repeated = common[numbers]
    return dict(phrases), ends[repeated], numbers[repeated]
