"""Made-up posts about known subjects, for the demo and for tests."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from random import Random

from stream_clda import times
from stream_clda.sources import simulated_story
from stream_clda.sources.simulated_subjects import Subject
from topics_schema.posts import Batch, Post

START = times.parse_time("2024-01-01")

# Nothing but function words, so that a post's words are all its subject's.
# The places are for people, an action, things and a place.
_SENTENCES = (
    "The {0} are {1} the {2} {3}.",
    "Why are the {0} still {1} the {2} {3}?",
    "Some {0} have been {1} the {2} {3} again.",
    "Our {0} will be {1} the {2} {3}!",
    "So many {0} were {1} the {2} {3}.",
    "Are any {0} {1} the {2} {3} yet?",
    "Only a few {0} are {1} the {2} {3} now.",
    "I was with the {0} who were {1} the {2} {3}.",
)
_SKEWS = (0.7, 0, 1.3, 1.3)  # so that a subject's first thing and place lead its words
_BATCHES_A_SECOND = 4
_HEAD_START = 8  # windows, so that a live demo has topics at once


def window_posts(
    shares: Mapping[Subject, float], window: int, size: int, seed: int = 0
) -> list[Post]:
    """One hour's posts, each with its subject's name in `fields["subject"]`."""
    random = Random(f"{seed}/{window}")
    drawn = Counter(random.choices(list(shares), list(shares.values()), k=size))
    written = [(each.name, text) for each in drawn for text in _texts(each, drawn[each], random)]
    random.shuffle(written)
    opens = START + window * times.HOUR
    return [
        Post(
            f"{seed}-{window}-{at}", opens + at * times.HOUR // size, text, {"subject": name}, "en"
        )
        for at, (name, text) in enumerate(written)
    ]


def _texts(subject: Subject, posts: int, random: Random) -> list[str]:
    """Posts of two sentences."""
    forms = random.choices(_SENTENCES, k=2 * posts)
    parts = [
        random.choices(phrases, [(rank + 1) ** -skew for rank in range(len(phrases))], k=2 * posts)
        for phrases, skew in zip(subject.parts, _SKEWS, strict=True)
    ]
    sentences = list(map(str.format, forms, *parts, strict=True))
    return list(map("{} {}".format, sentences[::2], sentences[1::2], strict=True))


@dataclass(frozen=True)
class SimulatedSource:
    """The town's story in windows of an hour. A position is the number of posts already given.

    Unpaced and with a number of `windows`, it ends. Otherwise it is live and endless: after
    `head_start` windows at once, each takes `seconds_per_window`, and no post precedes its time.
    """

    seed: int = 0
    windows: int | None = 36
    posts_per_window: int = 1500
    seconds_per_window: float = 0
    head_start: int = _HEAD_START

    @property
    def name(self) -> str:
        return "the simulated stream"

    @property
    def key(self) -> str:
        return f"simulated:{self.seed}:{self.posts_per_window}:{START}"

    @property
    def live(self) -> bool:
        return self.windows is None or self.seconds_per_window > 0

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        given = int(position or 0)
        first = given // self.posts_per_window
        for window in count(first) if self.live else range(first, self.windows or 0):
            shares = simulated_story.shares(window)
            posts = window_posts(shares, window, self.posts_per_window, self.seed)
            posts = posts[given % self.posts_per_window :]
            for part in self._paced(posts, window) if self.live else [posts]:
                given += len(part)
                yield Batch(part, position=str(given))

    def _paced(self, posts: list[Post], window: int) -> Iterator[list[Post]]:
        seconds = self.seconds_per_window if window >= self.head_start else 0
        step = math.ceil(self.posts_per_window / max(1, seconds * _BATCHES_A_SECOND))
        if posts[-1].time > times.now():
            step = 1
        for at in range(0, len(posts), step):
            part = posts[at : at + step]
            early = (part[-1].time - times.now()) / times.SECOND
            time.sleep(max(early, seconds * len(part) / self.posts_per_window))
            yield part
