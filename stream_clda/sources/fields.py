"""Which fields hold a post's text, time and id, going by their names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stream_clda.sources.records import AmbiguityError, RecordError
from stream_clda.sources.source import ReadOptions

# Each list is in order of preference. Names are compared without case, spaces or punctuation.
_TEXT = """fulltext text content body selftext message tweet tweettext posttext rawcontent
    postcontent comment commenttext caption post review reviewtext abstract document texte texto
    testo tekst contenu contenido inhalt 内容 正文 本文 текст"""
_TITLE = "title headline titre titulo título titel 标题"
_LESSER_TEXT = "description summary"
_TIME = """time createdat createdutc timestamp datetime created publishedat published postedat
    posted pubdate timestampms ts date datum fecha zeitpunkt 时间 日期 日時 дата"""
_LESSER_TIME = "day month year"
_CLOCK = "time hour heure hora uhrzeit zeit ora"
_ID = "idstr id tweetid idtweet postid statusid commentid messageid docid documentid uuid guid uri"
_LANG = "lang language"
_AUTHOR = "author authorid userid username screenname user"
_URL = "permalink url link"

_TEXT_WORDS = {"text", "content", "body", "message"}
_TIME_WORDS = {"date", "time", "datetime", "timestamp", "created", "posted", "published", "sent"}
# These make a name one of something else, as in user_created, time_zone or text_length.
_OTHER_WORDS = """user account author zone updated edited modified retrieved scraped collected
    fetched deleted birth join by id type length count flair url html"""


@dataclass(frozen=True)
class Fields:
    text: tuple[str, ...]  # joined, as a title and a body are
    times: tuple[str, ...]  # the first is used, and the others must agree with it
    clock: str | None  # the time of day, where it stands apart from the date
    calendar: tuple[str, ...]  # the month and the day, where the time is a year
    id: str | None
    lang: str | None
    author: str | None
    url: str | None
    copies: tuple[str, ...]  # might repeat the text

    def __str__(self) -> str:
        time = [*self.times[:1], *self.calendar, *filter(None, [self.clock])]
        roles = {"text": self.text, "time": time, "id": [self.id] if self.id else []}
        return ", ".join(
            f"{role} from {' and '.join(map(repr, names))}" if names else f"no {role}"
            for role, names in roles.items()
        )


def choose_fields(keys: Sequence[str], options: ReadOptions) -> Fields:
    text = _given(keys, options.text_field, "--text-field") or _text_keys(keys)
    if not text:
        raise _missing("text", keys)
    times, clock = _time_keys(keys, options.time_field)
    if not times and options.time_required:
        raise _missing("time", keys)
    ids = _given(keys, options.id_field, "--id-field") or _named(keys, _ID)
    lang, author, url = (_first(_named(keys, names)) for names in (_LANG, _AUTHOR, _URL))
    copies = tuple(key for key in _named(keys, _TEXT) if key not in text)
    calendar = _calendar_keys(keys, times, options.time_field)
    clock = None if clock in calendar else clock
    return Fields(
        tuple(text), tuple(times), clock, calendar, _first(ids), lang, author, url, copies
    )


def named_fields(options: ReadOptions) -> list[str]:
    """The names and paths that the options give for text, time and id."""
    given = (options.text_field, options.time_field, options.id_field)
    return [name for option in given if option for name in (option, *_parts(option))]


def named_paths(options: ReadOptions) -> list[str]:
    return [name for name in named_fields(options) if "." in name]


def time_keys(keys: Sequence[str], options: ReadOptions) -> list[str]:
    """Every field that may hold a date."""
    times, clock = _time_keys(keys, options.time_field)
    return [*times, clock] if clock else times


def count_usual_names(cells: Sequence[str], options: ReadOptions) -> tuple[int, int]:
    """How much a row looks like a header: its known names, and its names with a known word."""
    usual = " ".join([_TEXT, _TITLE, _LESSER_TEXT, _TIME, _ID, *map(_plain, named_fields(options))])
    names = [cell for cell in cells if len(cell) < 100 and not cell.strip().isdigit()]
    return len(set(_named(names, usual))), len(_with_word(names, _TEXT_WORDS | _TIME_WORDS))


def _text_keys(keys: Sequence[str]) -> list[str]:
    title = _named(keys, _TITLE)[:1]
    body = _named(keys, _TEXT)[:1] or _with_word(keys, _TEXT_WORDS)
    if len(body) > 1:
        raise AmbiguityError(f"{_listed(body)} could each be the text. Name one with --text-field")
    if body == ["text"] and "time" in keys:
        return body  # a plain post, whose other fields are only kept
    return title + (body or _named(keys, _LESSER_TEXT)[:1])


def _time_keys(keys: Sequence[str], option: str | None) -> tuple[list[str], str | None]:
    if given := _given(keys, option, "--time-field"):
        return given[:1], _first(given[1:])
    times = _named(keys, _TIME) or _with_word(keys, _TIME_WORDS) or _named(keys, _LESSER_TIME)[-1:]
    dates = [key for key in times if {"date", "datum", "fecha", "day"} & set(_words(key))]
    clocks = [key for key in _with_word(keys, set(_CLOCK.split())) if key not in dates]
    whole = [key for key in times if key not in dates and key not in clocks]
    if dates and clocks and (not whole or _named(clocks, "time")):
        return dates[:1], (_named(clocks, _CLOCK) or clocks)[0]
    return (["time"] if "time" in times else times), None


def _calendar_keys(keys: Sequence[str], times: list[str], option: str | None) -> tuple[str, ...]:
    names = _given(keys, option, "--time-field") or keys
    is_split = _named(times, "year") and _named(names, "month")
    return tuple(_named(names, "month day")) if is_split else ()


def _given(keys: Sequence[str], option: str | None, flag: str) -> list[str]:
    if not option:
        return []
    by_name = {key.casefold(): key for key in keys} | {key: key for key in keys}
    for names in ([option], _parts(option)):
        found = [by_name.get(name) or by_name.get(name.casefold()) for name in names]
        if found and all(found):
            return list(filter(None, found))
    raise RecordError(f"it has no field {option!r}, which {flag} names; it has {_listed(keys)}")


def _parts(option: str) -> list[str]:
    return [part.strip() for part in re.split("[+,]", option) if part.strip()]


def _missing(role: str, keys: Sequence[str]) -> RecordError:
    return RecordError(f"it has no {role} field among {_listed(keys)}. Name it with --{role}-field")


def _named(keys: Sequence[str], names: str) -> list[str]:
    by_name = {_plain(key): key for key in reversed(keys)}
    return [by_name[name] for name in names.split() if name in by_name]


def _with_word(keys: Sequence[str], wanted: set[str]) -> list[str]:
    others = set(_OTHER_WORDS.split())
    return [
        key
        for key in keys
        if len(words := _words(key)) <= 4
        and wanted.intersection(words)
        and others.isdisjoint(words)
    ]


def _plain(key: str) -> str:
    return "".join(_words(key))


def _words(key: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).casefold())


def _first(keys: Iterable[str]) -> str | None:
    return next(iter(keys), None)


def _listed(keys: Sequence[str]) -> str:
    shown = ", ".join(repr(key[:40]) for key in keys[:30]) or "no fields"
    return shown + (", …" if len(keys) > 30 else "")
