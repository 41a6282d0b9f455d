"""A segment's posts as words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np
from scipy import sparse

from stream_clda.text.chunks import GAP, read_chunks
from stream_clda.text.kernels import Flags, Numbers, Offsets
from stream_clda.text.languages import find_stop_words
from stream_clda.text.stop_words import DEBRIS
from stream_clda.text.words import find_words, normalise


@dataclass(frozen=True)
class Tokens:
    """Post p's words are `words[offsets[p]:offsets[p + 1]]`, in the order of its text."""

    vocabulary: list[str]  # sorted; a word holds no space or underscore
    words: Numbers  # places in the vocabulary
    offsets: Offsets
    joined: Flags  # whether a token directly follows the one before it

    def counts(self) -> sparse.csr_matrix[np.int32]:
        """Posts x vocabulary."""
        shape = len(self.offsets) - 1, len(self.vocabulary)
        ones = np.ones(len(self.words), np.int32)
        counts = sparse.csr_matrix((ones, self.words, self.offsets), shape, copy=True)
        counts.sum_duplicates()
        return counts


def tokenise(
    texts: Sequence[str],
    langs: Sequence[str | None] | None = None,
    stop_words: Collection[str] = (),
) -> Tokens:
    """The words of one segment's posts, without their languages' stop words or `stop_words`."""
    chunked = read_chunks(texts)
    stops, rows = find_stop_words(chunked, [None] * len(texts) if langs is None else langs)
    unwanted = _unwanted(" ".join(stop_words))
    stops |= np.fromiter(map(unwanted.__contains__, chunked.vocabulary), np.bool_)
    words, offsets, joined = chunked.select(~stops, rows)
    used = np.zeros(len(chunked.vocabulary), np.bool_)
    used[words] = True
    places = used.cumsum(dtype=np.int32) - 1
    return Tokens(list(compress(chunked.vocabulary, used.tolist())), places[words], offsets, joined)


@lru_cache(1)  # a long list costs more to read than a small segment
def _unwanted(stop_words: str) -> frozenset[str]:
    return DEBRIS | {GAP, *(word for _, _, word in find_words(normalise(stop_words)))}
