"""The last step of a decision: words, labels, themes, states and events."""

from msgspec import structs

from stream_clda.engine.draft import Draft, Notice
from stream_clda.topics import labels, themes
from stream_clda.topics.life import judge
from stream_clda.topics.terms import is_phrase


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
    usage = labels.background([draft.centroid(topic).terms for topic in shown]) if changed else {}
    taken = {draft.topic(topic).label for topic in shown if topic not in draft.centroids}
    for topic in changed:
        centroid = draft.centroids[topic]
        words = labels.shown_words(centroid.terms, usage, draft.method.relevance)
        total = sum(weight for term, weight in centroid.terms.items() if not is_phrase(term))
        label = labels.label_for(words, taken)
        taken.add(label)
        draft.topics[topic] = structs.replace(
            draft.topic(topic),
            label=label,
            words={word: round(centroid.terms[word] / total, 6) for word in words},
            activity=centroid.activity,
        )


def _group(draft: Draft, *, anew: bool) -> None:
    shown = sorted(draft.live | draft.shelved)
    old = [draft.topic(topic).theme for topic in shown]
    if shown and (anew or themes.NO_THEME in old):
        centroids = [draft.centroid(topic).terms for topic in shown]
        new = themes.group(centroids, old, draft.settings.seed, anew=anew)
        for topic, theme in zip(shown, new, strict=True):
            draft.set_topic(topic, theme=theme)


def _judge(draft: Draft) -> None:
    """Announce a change of state once, however often its window is fitted."""
    windows, announced = draft.state.windows, list(draft.state.announced)
    for topic in sorted(draft.live | draft.shelved) if windows else ():
        old = draft.topic(topic)
        verdict = judge(old.activity, windows)
        draft.set_topic(topic, state=verdict.state)
        if draft.is_new(topic):
            if old.parent is None:
                posts = round(old.activity.recent.get(old.activity.first_seen, 0))
                evidence = verdict.evidence if verdict.state == "new" else {"posts": float(posts)}
                draft.notices.append(Notice(old.activity.first_seen, "born", topic, evidence))
            continue
        for kind in verdict.events:
            if kind not in ("born", old.state) and (topic, kind) not in announced:
                announced.append((topic, kind))
                draft.notices.append(Notice(windows[-1].start, kind, topic, verdict.evidence))
    draft.set_state(announced=announced)
