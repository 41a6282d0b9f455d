"""`run --dry-run`: what would be read, without fitting or saving anything."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from threading import Event

from msgspec import structs

from stream_clda.cli.terminal import harmless
from stream_clda.engine.intake import Intake
from stream_clda.engine.routing import EARLIEST_TIME
from stream_clda.engine.settings import Requested
from stream_clda.engine.startup import Opener, read_options_for, settings_for
from stream_clda.engine.survey import Survey, stream_window
from stream_clda.engine.windows import Windows
from stream_clda.errors import UserError
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.store.database import Database
from stream_clda.store.state import Store
from stream_clda.text.tokens import tokenise
from stream_clda.times import to_iso
from topics_schema.posts import NO_TIME, Batch, Post, Rejection
from topics_schema.settings import ModelSettings

_EXAMPLES = 5
_WINDOW_ROWS = 30
_LIVE_SECONDS = 5.0
_LANGUAGE_SAMPLE = 2000  # posts


@dataclass
class _Findings:
    survey: Survey = field(default_factory=Survey)
    seconds: Counter[int] = field(default_factory=Counter)  # posts in each
    sample: list[Post] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    rejected: int = 0
    ignored: int = 0

    def add(self, batch: Batch) -> None:
        self.survey.add(batch)
        self.seconds.update(post.time // 10**6 for post in batch.posts)
        self.sample += batch.posts[: _LANGUAGE_SAMPLE - len(self.sample)]
        self.rejections += batch.rejected[: _EXAMPLES - len(self.rejections)]
        self.rejected += len(batch.rejected)
        self.ignored += batch.ignored


def preview(folder: Path, requested: Requested, read: ReadOptions, opener: Opener) -> None:
    if Database.exists(folder):
        with Store(folder) as store:
            settings, fixed = settings_for(store, requested)
    else:
        settings, fixed = settings_for(None, requested)
    sources = opener(read_options_for(settings, read))
    findings = _read(sources)
    if not fixed and "window" not in requested:
        window = stream_window(sources) or findings.survey.window
        settings = structs.replace(settings, window=window)
    print(harmless("\n".join(_lines(findings, settings))))
    if not findings.sample:
        raise UserError("The input has no usable post.")


def _read(sources: Sequence[Source]) -> _Findings:
    findings = _Findings()
    wake, deadline = Event(), time.monotonic() + _LIVE_SECONDS
    with closing(Intake(sources, {source.key: None for source in sources}, wake)) as intake:
        while intake.reading_finite or (intake.open and time.monotonic() < deadline):
            wake.wait(0.1)
            wake.clear()
            for _, batch in intake.take():
                findings.add(batch)
    return findings


def _lines(found: _Findings, settings: ModelSettings) -> Iterator[str]:
    yield f"{found.seconds.total():,} posts, {found.rejected:,} rejected, {found.ignored:,} ignored"
    yield from (f"  {item.source}, {item.place}: {item.reason}" for item in found.rejections)
    times = sorted(second * 10**6 for second in found.seconds if second * 10**6 >= EARLIEST_TIME)
    if times:
        zone = settings.timezone
        yield f"From {to_iso(times[0], zone)} to {to_iso(times[-1], zone)}"
        yield from _window_lines(times, found.seconds, settings)
    if found.sample:
        yield "\nThe first posts, and their words:"
        yield from _example_lines(found.sample, settings)


def _window_lines(
    times: list[int], seconds: Counter[int], settings: ModelSettings
) -> Iterator[str]:
    windows = Windows(settings.window, settings.timezone)
    posts: Counter[int] = Counter()
    start = end = NO_TIME
    for moment in times:
        if moment >= end:
            start, end = windows.around(moment)
        posts[start] += seconds[moment // 10**6]
    yield f"\nPosts in each window of {settings.window} ({len(posts):,} windows):"
    rows = [f"  {to_iso(s, settings.timezone) or 'all'}  {count:>9,}" for s, count in posts.items()]
    half = _WINDOW_ROWS // 2
    yield from rows if len(rows) <= _WINDOW_ROWS else [*rows[:half], "  ...", *rows[-half:]]


def _example_lines(posts: list[Post], settings: ModelSettings) -> Iterator[str]:
    tokens = tokenise([p.text for p in posts], [p.lang for p in posts], settings.stop_words)
    for post, (low, high) in zip(posts[:_EXAMPLES], pairwise(tokens.offsets), strict=False):
        words = [tokens.vocabulary[word] for word in tokens.words[low:high][:40]]
        text = " ".join(post.text.split())[:200]
        yield f"  id {post.id}, time {to_iso(post.time, settings.timezone) or 'none'}"
        yield f"    {text}\n    -> {' '.join(words) or '(no usable word)'}"
