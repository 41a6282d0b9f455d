"""What a word is. Every rule here looks no further than the nearest white space."""

import html
import unicodedata
from collections.abc import Iterator

import regex
from icu4py.breakers import WordBreaker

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

_ENTITY = regex.compile(ENTITY)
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
_CONTRACTION = regex.compile(r"(?:^.*n't|'(?:s|re|ve|ll|d|m))+$")
# At most three digits, or a year, after the first letter: "covid19", "h1n1" or "census2020".
_NAME_WITH_DIGITS = regex.compile(r"\D++(?:(?:\d\D*+){1,3}+|(?:19|20)\d\d)|[2-6]g")
_LETTERS_BY_NUMBER = regex.compile(r"\d*+(\D{4,}+)\d*+")
_INFLECTION = regex.compile(r"\p{Hiragana}{2}")
_LONGEST_WORD = 50
_PLAIN_MARKS = str.maketrans("’‘ʼ´`‐‑İ", "'''''--i")


def normalise(text: str) -> str:
    """Decode entities, drop invisible characters, and apply NFKC and case folding."""
    if "&" in text:
        text = _ENTITY.sub(_decoded, text.lower())
    if text.isascii():
        return text.lower().replace("`", "'")
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.translate(_PLAIN_MARKS)))
    text = unicodedata.normalize("NFKC", text.casefold())
    return text.replace("\u0e4d\u0e32", "\u0e33")  # NFKC takes this Thai vowel apart


def _decoded(entity: regex.Match[str]) -> str:
    return html.unescape("&" + (entity["name"] or ""))


def find_words(text: str) -> Iterator[Span]:
    """The words of normalised text, stop words included."""
    if "." in text or "@" in text or ":" in text:
        text = _ADDRESS.sub(lambda address: "." * len(address[0]), text)
    for match in _WORD.finditer(text):
        if match.lastgroup == "unspaced":
            yield from _cut(match[0], match.start())
        elif match.lastgroup != "elision":
            yield from _trimmed(match[0], match.start())


def _trimmed(word: str, start: int) -> Iterator[Span]:
    """The word without its possessive ending or its number, if anything is left."""
    if "'" in word:
        word = _CONTRACTION.sub("", word[: _LONGEST_WORD + 1])
    end = start + len(word)
    if not word.isalpha():
        word = _without_number(word.replace("-", ""))
    if 1 < len(word) <= _LONGEST_WORD:
        yield start, end, word


def _without_number(word: str) -> str:
    if not any(map(str.isdecimal, word)) or _NAME_WITH_DIGITS.fullmatch(word):
        return word
    letters = _LETTERS_BY_NUMBER.fullmatch(word)
    return letters[1] if letters else ""


def _cut(run: str, start: int) -> Iterator[Span]:
    """Cut Chinese, Japanese or Thai by ICU's dictionaries."""
    for word in WordBreaker(run, "und"):
        if len(word) > 1 and not _INFLECTION.fullmatch(word):
            yield start, start + len(word), word
        start += len(word)
