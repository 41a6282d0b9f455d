"""Random histories: new windows, refits, emptied and late segments, edits and reclusterings."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest

from stream_clda.engine import draft
from stream_clda.engine.settings import resolve
from stream_clda.errors import UserError
from stream_clda.topics.edits import Overlay
from stream_clda.topics.method import method_of
from tests.engine.merging import Stream, local, words, written
from topics_schema.commands import Hide, Merge, Recluster, Rename, Undo

SETTINGS = {
    "free": {},
    "fixed": {"global_topics": 4},
    "paper": {"preset": "paper", "global_topics": 4},
}


def random_model(chance, window, group, junk):
    """Subjects overlap, blend and slowly give way to others."""
    parts = []
    for _ in range(chance.choice([0, 1, 3, 4, 5, 6])):
        subjects = [max(0, window) // 6 + chance.randrange(6) for _ in range(chance.randint(1, 2))]
        pool = sorted({word for subject in subjects for word in words("w", 5 * subject, 7)})
        vocabulary = [*chance.sample(pool, 6), f"rare{chance.random()}"]
        parts.append(local(vocabulary, chance.choice([2, 30, 400]), chance.random() < junk))
    return written(window, parts, group)


def random_steps(stream, chance, junk):
    newest = 0
    for _ in range(70):
        kind, topics = chance.random(), list(stream.topics) or [1]
        if kind < 0.8:
            newest += kind < 0.5
            window = newest if kind < 0.6 else chance.randint(-3, newest)
            groups = chance.choice([[""], ["b"], ["", "b"]])
            yield stream.merge(*(random_model(chance, window, group, junk) for group in groups))
        elif kind < 0.9:
            yield stream.execute(Recluster(everything=kind < 0.85))
        elif kind < 0.92:
            stream.restart()
        else:
            one, other = chance.choice(topics), chance.choice(topics)
            edit = chance.choice(
                [Rename(one, "Mine"), Hide(one), Merge(one, other), Undo(), Undo()]
            )
            with suppress(UserError):
                yield stream.execute(edit)
    yield stream.append(stream.merger.finish())


def current(log, topic):
    while log.topics[topic].successor:
        topic = log.topics[topic].successor
    return topic


def check_sums(stream):
    log, posts, volume = stream.store.log, Counter(), Counter()
    for part in log.memberships.scan():
        for member in filter(lambda member: member.topic, part.members):
            posts[current(log, member.topic)] += member.posts
            volume[current(log, member.topic)] += member.share * part.posts
    topics = stream.topics
    assert {topic.id: topic.activity.posts for topic in topics.values()} == posts
    assert {topic.id: topic.activity.volume for topic in topics.values()} == pytest.approx(volume)
    assert log.state.posts == sum(part.posts for part in log.memberships.scan())
    assert set(log.state.live) <= set(topics)
    assert all(topic.label and topic.words and topic.theme for topic in topics.values())


def check_count(stream, count, reclustered):
    """Topics that a user has edited cannot be divided to make up the number."""
    log = stream.store.log
    assert len(stream.topics) <= count
    recent = log.models.scan(log.state.horizon_start)
    enough = sum(not topic.junk for model in recent for topic in model.topics) >= count
    if reclustered and enough and not log.edits:
        assert len(stream.topics) == count


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", SETTINGS)
def test_any_history_keeps_the_books(tmp_path, monkeypatch, name, seed):
    monkeypatch.setattr(draft, "method_of", lambda s: replace(method_of(s), horizon=5))
    settings, ended, known = resolve(SETTINGS[name]), set(), set()
    with Stream(tmp_path, settings) as stream:
        steps = random_steps(stream, random.Random(seed), junk=0 if name == "paper" else 0.2)
        for decision in filter(None, steps):
            log = stream.store.log
            check_sums(stream)
            if settings.global_topics:
                reclustered = not (decision.edits is not None or decision.models)
                check_count(stream, 4, reclustered)
            shown = set(stream.topics)
            assert not shown & ended
            assert all(topic > max(known, default=0) for topic in shown - known)
            known |= shown
            ended = known - shown
            assert all(
                {e.topic, e.related or e.topic} <= known and e.label for e in decision.events
            )
            assert all(log.topics[topic].state != "merged" for topic in Overlay(log.edits).edited)
