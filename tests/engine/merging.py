"""A merger on a real store, fed with made-up posts or with local topics written by hand."""

import random
from collections import Counter

from stream_clda.engine.fit import fit_segment
from stream_clda.engine.merger import Merger
from stream_clda.store.state import Store
from topics_schema.models import LocalModel, LocalTopic, SegmentId
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

HOUR = 3_600_000_000


def segment(window, group=""):
    return SegmentId(window * HOUR, (window + 1) * HOUR, group)


def words(subject, first=0, count=12):
    """Words that only this subject has, such as "trainqab"."""
    return [f"{subject}q{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(first, first + count)]


def local(vocabulary, posts=100, junk=False):
    """The words weigh 1/2, 1/3, 1/4 and so on. `written` fills in the share."""
    total = sum(1 / (rank + 2) for rank in range(len(vocabulary)))
    terms = {word: 1 / (rank + 2) / total for rank, word in enumerate(vocabulary)}
    return terms, posts, junk


def written(window, parts, group=""):
    """A model from `local` topics, whose posts have five words."""
    total, uses = sum(posts for _, posts, _ in parts), Counter()
    topics = []
    for terms, posts, junk in parts:
        uses.update({word: round(5 * posts * weight) for word, weight in terms.items()})
        topics.append(LocalTopic(terms, list(terms), posts / total, posts, 1, junk, [], 50 * posts))
    return LocalModel(segment(window, group), 1, "", total, 0, 5 * total, topics, dict(uses))


def about(window, **posts):
    return written(window, [local(words(subject), count) for subject, count in posts.items()])


def texts(vocabulary, count, seed=0, length=5):
    chance = random.Random(f"{vocabulary[0]}/{seed}")
    return [" ".join(chance.sample(vocabulary, length)) for _ in range(count)]


def fitted(window, lines, **settings):
    posts = [Post(str(number), window * HOUR, text) for number, text in enumerate(lines)]
    return fit_segment(segment(window), 1, posts, ModelSettings(**settings))


class Stream:
    def __init__(self, folder, settings=None):
        self.store = Store(folder, writable=True)
        with self.store.transaction():
            self.store.saved_settings.put((), settings or ModelSettings())
        self.merger = Merger(self.store)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close()

    def restart(self):
        self.store.close()
        self.store = Store(self.store.folder, writable=True)
        self.merger = Merger(self.store)

    def append(self, decision):
        if decision:
            with self.store.transaction():
                self.store.log.append(decision)
        return decision

    def merge(self, *models):
        return self.append(self.merger.merge(list(models)))

    def execute(self, command):
        return self.append(self.merger.execute(command))

    @property
    def topics(self):
        stored = self.store.log.topics.scan()
        return {topic.id: topic for topic in stored if topic.state not in ("merged", "withdrawn")}

    def topic(self, subject):
        [found] = [t for t in self.topics.values() if next(iter(t.words)).startswith(subject)]
        return found

    def events(self, topic=None, after=-1):
        found = [e for e in self.store.log.events.scan() if topic in (None, e.topic)]
        return [(e.time // HOUR, e.kind) for e in found if e.time > after * HOUR]
