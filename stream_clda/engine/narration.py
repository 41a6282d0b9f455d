"""The last step of a decision: words, labels, themes, states and events."""

from functools import cache

from msgspec import structs

from stream_clda.engine.draft import Draft, Notice
from stream_clda.topics import labels, themes
from stream_clda.topics.life import Judge
from topics_schema.decisions import GlobalTopic


def narrate(draft: Draft, *, regroup: bool) -> None:
    _retire(draft)
    _label(draft)
    _group(draft, anew=regroup)
    _judge(draft)


def _retire(draft: Draft) -> None:
    """Drop the topics that merged or lost every member. Their ids are never used again."""
    for topic in sorted(draft.centroids.keys() | draft.topics.keys()):
        merged = draft.topic(topic).successor is not None
        if not merged and draft.centroid(topic).terms:
            continue
        draft.live.discard(topic)
        draft.shelved.discard(topic)
        if not merged:
            draft.set_topic(topic, state="withdrawn", activity=draft.centroid(topic).activity)
        if draft.is_new(topic):  # nobody has seen it
            draft.topics.pop(topic, None)
            draft.centroids.pop(topic, None)


def _label(draft: Draft) -> None:
    shown = sorted(draft.live | draft.shelved)
    changed = [topic for topic in shown if topic in draft.centroids]
    others = [topic for topic in shown if topic not in draft.centroids]
    usages = draft.space.usage([draft.centroid(t).terms for t in changed + others], len(changed))
    taken = {draft.topic(topic).label for topic in others}
    for topic, usage in zip(changed, usages, strict=True):
        centroid = draft.centroids[topic]
        words = labels.shown_words(centroid.terms, usage, draft.method.relevance)
        total = draft.space.word_total(centroid.terms)
        label = labels.label_for(words, taken)
        taken.add(label)
        draft.topics[topic] = structs.replace(
            draft.topic(topic),
            label=label,
            words={word: round(1e6 * centroid.terms[word] / total) / 1e6 for word in words},
            activity=centroid.activity,
        )


def _group(draft: Draft, *, anew: bool) -> None:
    shown = sorted(draft.live | draft.shelved)
    old = [draft.topic(topic).theme for topic in shown]
    if shown and (anew or themes.NO_THEME in old):
        centroids = [draft.centroid(topic).terms for topic in shown]
        new = themes.group(draft.space.rows(centroids), old, anew=anew)
        for topic, theme in zip(shown, new, strict=True):
            draft.set_topic(topic, theme=theme)


def _judge(draft: Draft) -> None:
    """Announce a change of state once, however often its window is fitted."""
    windows, announced = draft.state.windows, list(draft.state.announced)
    if not windows:
        return
    judge = Judge(windows, cache(draft.talk))
    for topic in map(draft.topic, sorted(draft.live | draft.shelved)):
        if draft.is_new(topic.id):
            topic = _welcome(draft, topic, judge)
        verdict = judge.verdict(topic)
        if verdict.state != topic.state:
            draft.set_topic(topic.id, state=verdict.state)
        for kind in () if draft.is_new(topic.id) else verdict.events:
            if kind != topic.state and (topic.id, kind) not in announced:
                announced.append((topic.id, kind))
                draft.notices.append(Notice(windows[-1].start, kind, topic.id, verdict.evidence))
    draft.set_state(announced=announced)


def _welcome(draft: Draft, topic: GlobalTopic, judge: Judge) -> GlobalTopic:
    """A topic whose words were as common before is found, not born."""
    evidence = judge.birth(topic) if topic.parent is None else None
    if evidence is None:
        draft.set_topic(topic.id, state="active")
    else:
        draft.notices.append(Notice(topic.activity.first_seen, "born", topic.id, evidence))
    return draft.topic(topic.id)
