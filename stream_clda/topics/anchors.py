"""Groups documents around anchor words, to give the sampler a start that the data decides.

An anchor's language is that of the documents that use it, mixed with the whole segment's. A
document's gain is its log-likelihood in that language, less that in the segment's. Anchors are
chosen one by one, each adding the most to the documents' best gains so far.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from stream_clda.lda.compiling import kernel, subroutine
from stream_clda.topics.terms import Floats, Ints

NO_GROUP = -1
_OWN_PART = 0.35  # of an anchor's language
_CANDIDATES = 2000  # the commonest words
_FEWEST_DOCUMENTS = 3
_LEAST_GAIN = 4.0  # nats
_LARGE_GAIN, _LARGE_GAIN_A_WORD = 6.0, 0.0017  # more, and for each word of the segment
_REFINEMENTS = 3
_SAMPLE = 300  # of a candidate's documents, on which its gain is estimated
_SALIENT_WORDS = 40  # stand for a longer document

Places = NDArray[np.uint32]
Lifts = NDArray[np.float32]


class _Search(NamedTuple):
    starts: Places  # document d uses words[starts[d]:starts[d + 1]]
    words: Places
    word_starts: NDArray[np.int64]  # and likewise the documents of a word
    documents: Places
    odds: Floats  # (words,): _OWN_PART's odds, over the word's probability in the segment
    uses: Floats  # (words,): working space
    lifts: Floats  # (words,): working space
    best: Floats  # (documents,): the best gain so far
    groups: Ints  # (documents,)


def anchor_groups(counts: csr_matrix, wanted: int, most: int) -> tuple[Ints, int]:
    """Each document's group or NO_GROUP, and the number of groups.

    Up to `wanted`, any real gain makes an anchor. Up to `most`, only a large one does.
    """
    present = _salient(counts)
    by_word = present.tocsc()
    frequencies = np.diff(by_word.indptr)
    commonest = np.argsort(-frequencies, kind="stable")[:_CANDIDATES]
    candidates = commonest[frequencies[commonest] >= _FEWEST_DOCUMENTS]
    search = _Search(
        starts=present.indptr.astype(np.uint32),
        words=present.indices.astype(np.uint32),
        word_starts=by_word.indptr.astype(np.int64),
        documents=by_word.indices.astype(np.uint32),
        odds=_OWN_PART / (1 - _OWN_PART) * present.nnz / np.maximum(frequencies, 1),
        uses=np.zeros(len(frequencies)),
        lifts=np.zeros(len(frequencies)),
        best=np.zeros(present.shape[0]),
        groups=np.full(present.shape[0], NO_GROUP),
    )
    bounds = np.full(len(candidates), np.inf)
    least = np.full(most, _LEAST_GAIN)
    least[wanted:] += _LARGE_GAIN + _LARGE_GAIN_A_WORD * present.nnz
    found = choose_anchors(search, candidates, bounds, least)
    if found:
        _refine(search, found)
    return search.groups, found


def _refine(search: _Search, count: int) -> None:
    """Move each document to the group whose language suits it best, a few times over."""
    lengths, width = np.diff(search.starts), count + 1  # the first column is NO_GROUP's
    cells = search.words.astype(np.intp) * width + 1
    for _ in range(_REFINEMENTS):
        uses = np.bincount(cells + np.repeat(search.groups, lengths))
        sizes = np.bincount(search.groups + 1, lengths, width)
        repeated = np.flatnonzero(uses > 1)
        words, groups = np.divmod(repeated, width)
        shares = (uses[repeated] - 1) / sizes[groups]
        lifts = np.zeros((len(search.odds), width), np.float32)
        lifts[words, groups] = np.log1p(search.odds[words] * shares, dtype=np.float32)
        lifts[:, 0] = -np.log(1 - _OWN_PART)
        choose_groups(
            search.starts, search.words, lifts, np.zeros(width, np.float32), search.groups
        )


def _salient(counts: csr_matrix) -> csr_matrix:
    """Cut long documents to their weightiest words by tf-idf."""
    lengths = np.diff(counts.indptr)
    if lengths.max() <= _SALIENT_WORDS:
        return counts
    rarity = np.log((len(lengths) + 1) / np.maximum(np.bincount(counts.indices), 1))
    weights = counts.data * rarity[counts.indices]
    salient = counts.copy()
    for document in np.flatnonzero(lengths > _SALIENT_WORDS):
        low, high = counts.indptr[document : document + 2]
        salient.data[low + np.argsort(-weights[low:high], kind="stable")[_SALIENT_WORDS:]] = 0
    salient.eliminate_zeros()
    return salient


@subroutine
def _learn(search: _Search, anchor: int, stride: int) -> None:
    """Fill `lifts` from the anchor's documents. A word's use in a document is left out for it."""
    low, high = search.word_starts[anchor], search.word_starts[anchor + 1]
    total = 0.0
    for at in range(low, high, stride):
        document = search.documents[at]
        for place in range(search.starts[document], search.starts[document + 1]):
            search.uses[search.words[place]] += 1
            total += 1
    for at in range(low, high, stride):
        document = search.documents[at]
        for place in range(search.starts[document], search.starts[document + 1]):
            word = search.words[place]
            if search.uses[word] > 1:
                search.lifts[word] = np.log(1 + search.odds[word] * (search.uses[word] - 1) / total)
            search.uses[word] = 0
    search.lifts[anchor] = -np.log(1 - _OWN_PART)  # the anchor itself is no evidence


@subroutine
def _gain(search: _Search, document: int) -> float:
    gain = 0.0
    for place in range(search.starts[document], search.starts[document + 1]):
        gain += search.lifts[search.words[place]] + np.log(1 - _OWN_PART)
    return gain


@subroutine
def _worth(search: _Search, anchor: int, group: int) -> float:
    """What the anchor would add. Given a group, it also takes the documents that it suits best."""
    low, high = search.word_starts[anchor], search.word_starts[anchor + 1]
    stride = (high - low - 1) // _SAMPLE + 1 if group == NO_GROUP else 1
    _learn(search, anchor, stride)
    added, gaining = 0.0, 0
    for at in range(low, high, stride):
        extra = _gain(search, search.documents[at]) - search.best[search.documents[at]]
        added += max(0.0, extra)
        gaining += extra > 0
    for document in range(0 if group == NO_GROUP else len(search.best)):
        gain = _gain(search, document)
        if gain > search.best[document]:
            search.best[document], search.groups[document] = gain, group
    for at in range(low, high, stride):
        document = search.documents[at]
        for place in range(search.starts[document], search.starts[document + 1]):
            search.lifts[search.words[place]] = 0
    return added * stride if gaining >= _FEWEST_DOCUMENTS else 0.0


@kernel
def choose_anchors(search: _Search, candidates: Ints, bounds: Floats, least: Floats) -> int:
    """A worth can only fall, so just the candidate with the highest bound is looked at again."""
    found, checked = 0, -1
    while found < len(least):
        top, highest = -1, least[found]
        for place in range(len(bounds)):
            if bounds[place] > highest:
                top, highest = place, bounds[place]
        if top < 0:
            break
        chosen = top == checked
        worth = _worth(search, candidates[top], found if chosen else NO_GROUP)
        bounds[top] = 0.0 if chosen else worth
        found += chosen
        checked = top
    return found


@kernel
def choose_groups(starts: Places, words: Places, lifts: Lifts, sums: Lifts, groups: Ints) -> None:
    """Give each document the column of `lifts`, less one, in which its words add up to most."""
    for document in range(len(groups)):
        for place in range(starts[document], starts[document + 1]):
            word = words[place]
            for column in range(len(sums)):
                sums[column] += lifts[word, column]
        highest = -1.0
        for column in range(len(sums)):
            if sums[column] > highest:
                highest, groups[document] = sums[column], column - 1
            sums[column] = 0
