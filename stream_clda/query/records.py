"""What queries return, ready for JSON.

Ids are text. Times are ISO 8601 in the state's zone, and None in a state without windows. A window
is named by its start. A share counts each post by the topic's weight in it, and `posts` counts the
posts that the topic leads.
"""

from collections.abc import Sequence

from msgspec import Struct

from topics_schema.decisions import EventKind, TopicState
from topics_schema.settings import ModelSettings


class Page[Item](Struct, frozen=True):
    """Part of a list. For posts, `total` counts repeats too."""

    items: list[Item]
    total: int
    next_offset: int | None


def page_of[Item](items: Sequence[Item], offset: int, limit: int | None) -> Page[Item]:
    end = len(items) if limit is None else offset + limit
    return Page(list(items[offset:end]), len(items), end if end < len(items) else None)


class WindowRow(Struct, frozen=True):
    """A window. In a series, one with no posts stands for a whole gap."""

    start: str | None
    end: str | None
    posts: int


class TopicRow(Struct, frozen=True):
    """A global topic. `share` and `window_posts` are of one window, by default the newest."""

    id: str
    label: str
    words: list[str]
    share: float
    state: TopicState
    posts: int
    window_posts: int
    first_seen: str | None
    last_seen: str | None
    peak: str | None
    theme: str
    hidden: bool


class TopicLink(Struct, frozen=True):
    """A global topic with one figure: a similarity, a share or a weight."""

    id: str
    label: str
    weight: float


class Theme(Struct, frozen=True):
    id: str
    label: str
    share: float
    posts: int
    topics: list[TopicRow]


class Series(Struct, frozen=True):
    """One value for each window of its timeline, and None in a gap."""

    id: str
    label: str
    share: list[float | None]
    posts: list[int | None]


class Timeline(Struct, frozen=True):
    windows: list[WindowRow]
    series: list[Series]
    run_length: int = 1  # the most windows that were joined into one of `windows`


class Lifespan(Struct, frozen=True):
    """`curve` is the topic's share in equal runs of windows, the same runs for every topic."""

    topic: TopicRow
    faded: str | None
    curve: list[float]


class GroupRow(Struct, frozen=True):
    """A group of `--segment-by`, with its share of each of the compared topics."""

    group: str
    posts: int
    shares: list[float]


class GroupComparison(Struct, frozen=True):
    topics: list[TopicLink]
    groups: list[GroupRow]


class EventRow(Struct, frozen=True):
    """An event as it was announced. `current_topic` is where its topic's id leads now."""

    id: str
    time: str | None
    kind: EventKind
    topic: str
    related: str | None
    current_topic: str | None
    label: str
    words: list[str]
    evidence: dict[str, float]


class Span(Struct, frozen=True):
    """A piece of a post's text. A post's spans join up to its text."""

    text: str
    topic: str | None = None
    match: bool = False  # a word that was searched for


class PostRow(Struct, frozen=True):
    id: str
    time: str | None
    text: str
    url: str | None  # http or https only
    group: str
    topic: str | None
    weight: float
    repeats: int  # the posts with the same words in its segment, itself included
    spans: list[Span]


class Quotation(Struct, frozen=True):
    id: str
    time: str | None
    text: str
    url: str | None


class LocalTopicRow(Struct, frozen=True):
    segment: str
    start: str | None
    group: str
    local: str
    topic: str | None
    share: float  # of its segment
    posts: int
    words: list[str]


class WordChange(Struct, frozen=True):
    """A topic's leading words in two windows."""

    before: str | None
    after: str | None
    entered: list[str]
    left: list[str]
    stayed: list[str]


class TopicDetail(TopicRow, frozen=True):
    theme_label: str
    weights: dict[str, float]  # the probability of each word shown
    curve: Timeline
    local_topics: Page[LocalTopicRow]  # newest first
    events: list[EventRow]  # newest first
    parent: TopicLink | None  # the topic that it split from
    children: list[TopicLink]  # those that split from it
    absorbed: list[TopicLink]  # those that merged into it, by the model or by an edit
    change: WordChange
    related: list[TopicLink]
    examples: list[Quotation]


class Highlight(Struct, frozen=True):
    """A topic with news in a window. Its count there is `topic.window_posts`."""

    topic: TopicRow
    sparkline: list[float]  # its share in the windows up to this one
    quotation: Quotation | None
    evidence: dict[str, float]


class ProvisionalShares(Struct, frozen=True):
    """The open window, from folding its posts into the current topics. A fit will replace it."""

    window: WindowRow
    topics: list[TopicLink]
    provisional: bool = True


class Now(Struct, frozen=True):
    """One window's news. Before the first window closes, `waiting` says what for."""

    window: WindowRow | None = None
    previous: str | None = None
    next: str | None = None
    waiting: str | None = None
    new: list[Highlight] = []
    surging: list[Highlight] = []
    fading: list[Highlight] = []
    returning: list[Highlight] = []
    themes: list[Theme] = []
    theme_sparklines: dict[str, list[float]] = {}  # by theme, as in a highlight
    provisional: ProvisionalShares | None = None


class SearchResult(Struct, frozen=True):
    """Posts that use every one of `words`. A topic's weight is the part of them that it leads."""

    words: list[str]
    curve: Timeline
    topics: list[TopicLink]
    posts: Page[PostRow]


class Mixture(Struct, frozen=True):
    """A text's global topics, heaviest first. With no known word it has none."""

    id: str
    text: str
    topic: str | None
    topics: list[TopicLink]


class EditRow(Struct, frozen=True):
    kind: str  # rename, hide, show or merge
    topic: str
    value: str | None  # the new label, or the topic merged into


class Status(Struct, frozen=True):
    """`received` is the sum of the seven counts after it."""

    received: int
    modelled: int
    pending: int
    empty: int
    duplicates: int
    rejected: int
    deleted: int
    ignored: int
    settings: ModelSettings
    watermark: str | None
    lag: float | None  # seconds from the watermark to the clock, when a live run last reported
    updated: str | None
    posts_per_second: float
    fit_seconds: float
    unfitted_segments: int
    first_window: WindowRow | None
    newest_window: WindowRow | None
    current_topics: int
    sequence: int  # of the merger's last decision: it grows whenever the topics change
