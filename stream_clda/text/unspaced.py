"""Words of the scripts that are written without spaces: Chinese, Japanese and Thai."""

from collections.abc import Iterator
from itertools import groupby

import stopwordsiso
from icu4py.breakers import WordBreaker

_PARTICLES = frozenset("がをはのもにで")
_SURNAMES = frozenset(
    "王李张刘陈杨赵黄吴徐孙胡朱郭罗郑梁谢宋唐韩冯邓曹彭肖董袁潘蒋蔡杜苏魏吕沈姚卢姜崔谭贾习"
)
_FUNCTION_WORDS = frozenset(stopwordsiso.stopwords("zh"))
_LONGEST_NAME = 4
_LONGEST_INFLECTION = 3


def cut(run: str, start: int) -> Iterator[tuple[int, int, str]]:
    """Cut a run of letters, which begins at `start`, by ICU's dictionaries."""
    pieces = list(_with_names(list(WordBreaker(run, "und"))))
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        if _is_word(piece, following):
            yield start, start + len(piece), piece
        start += len(piece)


def _with_names(pieces: list[str]) -> Iterator[str]:
    """Mend names, which ICU leaves as single characters or as a surname and a word."""
    surname = ""
    for single, group in groupby(pieces, _may_be_in_name):
        run = list(group)
        if single and len(run) == 1 and run[0] in _SURNAMES:
            surname = run[0]
            continue
        if surname:
            run[:1] = [surname + run[0]] if len(run[0]) == 2 else [surname, run[0]]
            surname = ""
        yield from ["".join(run)] if single and len(run) <= _LONGEST_NAME else run
    if surname:
        yield surname


def _may_be_in_name(piece: str) -> bool:
    return len(piece) == 1 and _is_han(piece) and piece not in _FUNCTION_WORDS


def _is_word(piece: str, following: str) -> bool:
    if len(piece) == 1:
        return _is_han(piece) and following[:1] in _PARTICLES  # a Japanese noun
    return len(piece) > _LONGEST_INFLECTION or not (max(piece) <= "ゖ" and min(piece) >= "ぁ")


def _is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"
