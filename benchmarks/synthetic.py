"""Corpora of made-up words, drawn from an LDA model whose topics can change over time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

_START = datetime(2020, 1, 1, tzinfo=UTC)
_CONSONANTS, _VOWELS = np.frombuffer(b"bdfgklmnprstvz", np.uint8), np.frombuffer(b"aeiou", np.uint8)
_WORD_BYTES = 8  # seven letters and a space
_TOPICS_IN_A_POST = np.array([0.6, 0.25, 0.1, 0.05])


@dataclass(frozen=True)
class Shape:
    """One window is one hour. With a `lifetime`, each topic gets new words that often."""

    windows: int
    posts: int  # in each window
    length: float = 12  # tokens in a post, on average
    topics: int = 12
    words: int = 20_000
    lifetime: int | None = None  # windows
    focus: int = 1  # topics that one post draws from, up to four
    steepness: float = 1.2  # of each topic's Zipf law


def write_corpus(path: Path, shape: Shape) -> Path:
    with path.open("wb") as file:
        file.writelines(windows_of(shape))
    return path


def windows_of(shape: Shape) -> Iterator[bytes]:
    """Each window's posts, as JSON Lines."""
    for window in range(shape.windows):
        time = (_START + timedelta(hours=window)).isoformat().encode()
        yield b"".join(
            b'{"id":"%d-%d","time":"%s","text":"%s"}\n' % (window, number, time, text)
            for number, text in enumerate(texts_of(shape, window))
        )


def texts_of(shape: Shape, window: int) -> list[bytes]:
    random = np.random.default_rng(window)
    lengths = 1 + random.poisson(shape.length - 1, shape.posts)
    mix = _TOPICS_IN_A_POST[: shape.focus]
    slots = random.choice(shape.focus, lengths.sum(), p=mix / mix.sum())
    chosen = random.integers(shape.topics, size=(shape.posts, shape.focus))
    topics = chosen[np.repeat(np.arange(shape.posts), lengths), slots]
    ranks = np.searchsorted(_zipf(shape), random.random(len(topics)))
    words = (ranks * 7919 + topics * 104_729) % shape.words  # each topic has its own order
    if shape.lifetime:
        age = (window + topics * shape.lifetime // shape.topics) // shape.lifetime
        words += shape.words * age
    text = _spell(words)
    ends = np.cumsum(lengths) * _WORD_BYTES
    return [
        text[end - size : end - 1] for end, size in zip(ends, lengths * _WORD_BYTES, strict=True)
    ]


def _zipf(shape: Shape) -> np.ndarray:
    totals = np.cumsum(np.arange(1, shape.words + 1) ** -shape.steepness)
    return totals / totals[-1]


def _spell(words: np.ndarray) -> bytes:
    letters = np.full((len(words), _WORD_BYTES), ord(" "), np.uint8)
    for place in range(_WORD_BYTES - 1):
        alphabet = _VOWELS if place % 2 else _CONSONANTS
        words, digit = np.divmod(words, len(alphabet))
        letters[:, place] = alphabet[digit]
    return letters.tobytes()
