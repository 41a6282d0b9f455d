"""What a word is. Every rule here looks no further than the nearest white space."""

import html
import re
import unicodedata

import regex

from stream_clda.text.unspaced import cut

Span = tuple[int, int, str]

ENTITY = r"&(?:amp;)*(?P<name>#?[a-z0-9]{2,31};)|&amp\b"
# Between the halves of a word that is divided at the end of a line.
LINE_END_HYPHEN = r"-(?<=[A-Za-z]-) ?\r?\n(?=[a-z])"

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]&&[\p{L}\p{M}]]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_WORDLIKE = rf"[{_LETTER}\p{{M}}\d]"
_REST_OF_LINK = rf"[!-~{_WORDLIKE}]*+"
# People also forget the space after a full stop, so everyday words such as "it" are left out.
_DOMAINS = "com|org|net|edu|gov|mil|info|biz|io|co|ly|tv|fm|gg|uk|eu|fr|br|jp|cn|ru|nl"

# `concurrent=False` keeps the GIL, which costs more to win back than these short matches take.
_ENTITY = re.compile(ENTITY)
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640--\u200b]", regex.V1)
_ADDRESS = regex.compile(
    rf"""
    (?: https?: | ftp: | \bwww\. ) {_REST_OF_LINK}
    | (?<![a-z0-9-]) (?:
        [a-z0-9._+-]{{1,64}}+ @ [a-z0-9-]++ (?: \.[a-z0-9-]++ )++                  # e-mail
        | (?: [a-z0-9-]{{1,63}}+ \. ){{1,8}}                                       # bare link
          (?: [a-z]{{2,}}+ / {_REST_OF_LINK} | (?: {_DOMAINS} ) (?!{_WORDLIKE}) )
    )
    | @ (?: [_{_WORDLIKE}]++ (?: [.@-] [_{_WORDLIKE}]++ )*+ | \w++ )               # mention
    """,
    regex.V1 | regex.VERBOSE,
)
_WORD = regex.compile(
    rf"""
    (?P<unspaced> {_UNSPACED}++ )
    | (?P<elision> (?: [cdjlmnst] | (?:jus|lors|puis|quoi)?qu | (?:a|da|de|ne|su|que)ll | un )
        ' (?= [aeiouyhàâéèêîôœ] ) )
    | {_LETTER} (?: \. {_LETTER} (?!{_WORDLIKE}) )++                               # u.s
    | {_LETTER}{{1,2}} & {_LETTER} (?!{_WORDLIKE})                                 # at&t
    | [{_LETTER}\d] {_WORDLIKE}*+ (?: ['·] {_LETTER} {_WORDLIKE}*+ )*+             # o'brien
      (?: (?<=[a-z]) - \d\d?+ (?! [.,:/-]?\d | {_LETTER} ) )?                      # covid-19
    """,
    regex.V1 | regex.VERBOSE,
)
_CONTRACTION = re.compile(r"(?:^.*n't|'(?:s|re|ve|ll|d|m))+$")
# At most three digits, or a year, after the first letter: "covid19", "h1n1" or "census2020".
_NAME_WITH_DIGITS = re.compile(r"\D++(?:(?:\d\D*+){1,3}+|(?:19|20)\d\d)|[2-6]g")
_LETTERS_BY_NUMBER = re.compile(r"\d*+(\D{4,}+)\d*+")
_LONGEST_WORD = 50
_PLAIN_MARKS = str.maketrans("’‘ʼ´`‐‑İ™℠", "'''''--i®®")


def normalise(text: str) -> str:
    """Decode entities, drop invisible characters, and apply NFKC and case folding."""
    if "&" in text:
        text = _ENTITY.sub(_decoded, text.lower())
    if text.isascii():
        return text.lower().replace("`", "'")
    visible = _INVISIBLE.sub("", text.translate(_PLAIN_MARKS), concurrent=False)
    text = unicodedata.normalize("NFKC", visible)
    text = unicodedata.normalize("NFKC", text.casefold())
    return text.replace("\u0e4d\u0e32", "\u0e33")  # NFKC takes this Thai vowel apart


def _decoded(entity: re.Match[str]) -> str:
    return html.unescape("&" + (entity["name"] or ""))


def find_words(text: str) -> list[Span]:
    """The words of normalised text, stop words included."""
    if "." in text or "@" in text or ":" in text:
        text = _ADDRESS.sub(lambda address: "." * len(address[0]), text, concurrent=False)
    spans: list[Span] = []
    for match in _WORD.finditer(text, concurrent=False):
        if match.lastgroup == "unspaced":
            spans += cut(match[0], match.start())
        elif match.lastgroup != "elision":
            start, end, word = _trimmed(match[0], match.start())
            if 1 < len(word) <= _LONGEST_WORD:
                spans.append((start, end, word))
    return spans


def _trimmed(word: str, start: int) -> Span:
    """The word without its possessive ending or its number."""
    if word.isalpha() or len(word) > _LONGEST_WORD:
        return start, start + len(word), word
    if "'" in word:
        word = _CONTRACTION.sub("", word)
    return start, start + len(word), _without_number(word.replace("-", ""))


def _without_number(word: str) -> str:
    if not any(map(str.isdecimal, word)) or _NAME_WITH_DIGITS.fullmatch(word):
        return word
    letters = _LETTERS_BY_NUMBER.fullmatch(word)
    return letters[1] if letters else ""
