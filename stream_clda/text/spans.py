"""Where a post's words stand in its text."""

import regex

from stream_clda.text.words import ENTITY, LINE_END_HYPHEN, Span, find_words, normalise

# The smallest stretches of text that can be normalised apart.
_UNIT = regex.compile(rf"(?P<hyphen>{LINE_END_HYPHEN})|(?i:{ENTITY})|\X")


def word_spans(text: str) -> list[Span]:
    """Start, end and normalised form of each word, stop words included."""
    units = [
        (normalise(unit[0]), unit.span()) for unit in _UNIT.finditer(text) if not unit["hyphen"]
    ]
    origins = [span for plain, span in units for _ in plain]
    words = find_words("".join(plain for plain, _ in units))
    return [(origins[start][0], origins[end - 1][1], word) for start, end, word in words]
