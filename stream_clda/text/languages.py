"""Which language's stop words apply to each post."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.text.chunks import Chunked
from stream_clda.text.kernels import Flags, Numbers
from stream_clda.text.stop_words import listings, stop_lists

# A language is its place among the stop lists, or one of these.
_ENGLISH, _UNKNOWN, _UNLISTED = 0, -1, 63
_OTHER_CODES = {"in": "id", "iw": "he", "nb": "no", "nn": "no", "fil": "tl"}
# A language needs this many more stop words in a post for each tenfold of rarity in the segment.
_RARITY_COST = 0.8
_ABSENT = 0.01  # stands for the number of posts of a language that leads in none


def find_stop_words(chunked: Chunked, langs: Sequence[str | None]) -> tuple[Flags, Numbers]:
    """A table of the stop words (languages in use x vocabulary), and each post's row in it."""
    listed = np.fromiter(map(listings().get, chunked.vocabulary, repeat(0)), np.int64)
    numbers = {lang: _language(lang) for lang in set(langs)}
    languages = np.fromiter(map(numbers.__getitem__, langs), np.int32, len(langs))
    if _UNKNOWN in numbers.values():
        languages = _guess(_hits(chunked, listed, languages == _UNKNOWN), languages)
    used, rows = np.unique(languages, return_inverse=True)
    return _table(listed, used), rows.astype(np.int32)


def _table(listed: NDArray[np.int64], languages: NDArray[np.integer]) -> Flags:
    return (listed >> languages[:, None] & 1).astype(np.bool_)


def _language(lang: str | None) -> int:
    code = (lang or "").strip().lower().replace("_", "-").partition("-")[0]
    code = _OTHER_CODES.get(code, code)
    if code in stop_lists():
        return list(stop_lists()).index(code)
    return _UNLISTED if len(code) == 2 and code.isalpha() else _UNKNOWN


def _hits(chunked: Chunked, listed: NDArray[np.int64], posts: Flags) -> NDArray[np.int16]:
    """The number of distinct stop words of each language in the chosen posts."""
    stops = listed != 0
    words, offsets, _ = chunked.select(stops[None], posts.astype(np.int32) - 1)
    offsets = np.append(0, offsets[1:][posts])
    columns = (stops.cumsum(dtype=np.int32) - 1)[words]
    shape = len(offsets) - 1, int(stops.sum())
    present = sparse.csr_matrix((np.ones(len(words), np.bool_), columns, offsets), shape)
    present.sum_duplicates()
    table = _table(listed[stops], np.arange(len(stop_lists()))).T.astype(np.int16, order="C")
    return np.asarray(present @ table)


def _guess(hits: NDArray[np.int16], languages: Numbers) -> Numbers:
    """Give posts with no language the one that fits best, favouring those common in the segment."""
    leaders = hits.argmax(axis=1)[hits.max(axis=1) >= 2]
    found = np.concatenate([leaders, languages[languages != _UNKNOWN]])
    posts = np.bincount(found, minlength=_UNLISTED)[: hits.shape[1]] + _ABSENT
    posts[_ENGLISH] += 0.5
    guessed = languages.copy()
    familiarity = (_RARITY_COST * np.log10(posts)).astype(np.float32)
    guessed[languages == _UNKNOWN] = (hits + familiarity).argmax(axis=1)
    return guessed
