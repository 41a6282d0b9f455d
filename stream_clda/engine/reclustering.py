"""Reruns k-means over the horizon or over everything, and carries the ids across."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from stream_clda.engine.draft import Draft, Notice
from stream_clda.times import FOREVER
from stream_clda.topics import regroup
from stream_clda.topics.centroids import appearances, joined
from stream_clda.topics.edits import Overlay
from stream_clda.topics.identity import Succession, inherit
from stream_clda.topics.kmeans import Points
from stream_clda.topics.terms import directions, nearest
from topics_schema.decisions import Centroid, Membership
from topics_schema.models import SegmentId, Terms
from topics_schema.posts import NO_TIME


@dataclass(frozen=True, slots=True)
class _Item:
    """A local topic, or a base, which stands for all of a topic's members before the horizon."""

    terms: Terms
    weight: float
    topic: int | None
    window: int = NO_TIME
    place: tuple[SegmentId, int] | None = None
    junk: bool = False


def recluster(draft: Draft, *, everything: bool = False, start: list[Terms] | None = None) -> None:
    memberships = draft.between(NO_TIME if everything else draft.state.horizon_start, FOREVER)
    items = _members(draft, memberships) + ([] if everything else _bases(draft))
    moved: set[int] = set()
    if any(item.topic and not item.junk for item in items):
        topics, succession = _cluster(draft, items, start or [])
        moved = _move(draft, memberships, items, topics)
        _record(draft, succession)
    _advance_horizon(draft, moved, everything=everything)
    draft.set_state(unclustered=0)


def _members(draft: Draft, memberships: list[Membership]) -> list[_Item]:
    current = {m.topic: None for part in memberships for m in part.members}
    resolved = {topic: topic and draft.current(topic) for topic in current}
    return [
        _Item(a.local.terms, a.weight, resolved[m.topic], a.start, (part.segment, n), a.local.junk)
        for part in memberships
        for n, (a, m) in enumerate(
            zip(appearances(draft.model(part.segment), draft.method), part.members, strict=True)
        )
    ]


def _bases(draft: Draft) -> list[_Item]:
    bases = {topic: draft.base(topic).terms for topic in sorted(draft.live)}
    return [_Item(terms, sum(terms.values()), topic) for topic, terms in bases.items() if terms]


def _cluster(
    draft: Draft, items: list[_Item], start: list[Terms]
) -> tuple[list[int | None], Succession]:
    """Each item's topic. Junk shapes no cluster, and joins one afterwards if it is near."""
    method, count = draft.method, draft.settings.global_topics
    rows = directions([*(item.terms for item in items), *start], method.compared_terms)
    sound = [place for place, item in enumerate(items) if item.topic and not item.junk]
    points = Points(rows[sound], np.array([items[place].weight for place in sound]))
    old = np.array([items[place].topic for place in sound])
    pinned = np.isin(old, list(Overlay(draft.log.edits).edited))
    members = regroup.Members(points, old, np.array([items[p].window for p in sound]), pinned)
    if count is None:
        clusters = regroup.with_free_count(members, method)
    else:
        centres = rows[len(items) :] if start else None
        clusters = regroup.with_fixed_count(members, count, method, draft.settings.seed, centres)
    # An edited topic keeps its id whatever joins it.
    claims = np.where(pinned, points.weights + points.weights.sum(), points.weights)
    succession = inherit(old, clusters, claims, iter(draft.new_id, None))
    topics: list[int | None] = [None] * len(items)
    for place, topic in zip(sound, succession.ids.tolist(), strict=True):
        topics[place] = topic
    if loose := [place for place, topic in enumerate(topics) if topic is None]:
        ids, numbers = np.unique(succession.ids, return_inverse=True)
        found = zip(loose, *nearest(rows[loose], points.centres(numbers)), strict=True)
        for place, number, cosine in found:
            was = items[place].topic
            if was is not None and was not in old:  # a topic of junk alone keeps what it has
                topics[place] = was
            elif cosine >= method.junk_join:
                topics[place] = int(ids[number])
    return topics, succession


def _move(
    draft: Draft, memberships: list[Membership], items: list[_Item], topics: list[int | None]
) -> set[int]:
    """Save the members that changed topic, and return the topics that they left and joined."""
    changes: defaultdict[SegmentId, dict[int, int | None]] = defaultdict(dict)
    moved: set[int] = set()
    for item, topic in zip(items, topics, strict=True):
        if item.place and topic != item.topic:
            changes[item.place[0]][item.place[1]] = topic
            moved.update(filter(None, (item.topic, topic)))
    for membership in memberships:
        if changed := changes.get(membership.segment):
            members = [
                structs.replace(member, topic=changed[number]) if number in changed else member
                for number, member in enumerate(membership.members)
            ]
            draft.memberships[membership.segment] = structs.replace(membership, members=members)
    return moved


def _record(draft: Draft, succession: Succession) -> None:
    now = draft.state.windows[-1].start if draft.state.windows else NO_TIME
    for topic, parent in succession.parents.items():
        if not draft.is_new(parent):
            draft.set_topic(topic, parent=parent, theme=draft.topic(parent).theme)
            draft.notices.append(Notice(now, "split", topic, {}, parent))
    for topic, successor in succession.successors.items():
        draft.set_topic(topic, state="merged", successor=successor)
        if draft.base(topic).terms:
            draft.bases[successor] = joined(
                [draft.base(successor), draft.base(topic)], draft.method
            )
            draft.bases[topic] = Centroid()
        if not draft.is_new(topic):
            draft.notices.append(Notice(now, "merged", topic, {}, successor))


def _advance_horizon(draft: Draft, moved: set[int], *, everything: bool) -> None:
    """Sum the members that leave the horizon into bases, and shelve topics with none left in it."""
    state = draft.state
    windows = state.windows[-draft.method.horizon :]
    start = windows[0].start if len(windows) < len(state.windows) else state.horizon_start
    if everything:
        draft.bases |= dict.fromkeys(sorted(moved), Centroid())
        earlier = draft.members_between(NO_TIME, state.horizon_start)
        draft.bases |= draft.extend(dict.fromkeys(sorted(earlier), Centroid()), earlier)
    leaving = draft.members_between(state.horizon_start, start)
    draft.bases |= draft.extend({topic: draft.base(topic) for topic in sorted(leaving)}, leaving)
    horizon = draft.members_between(start, FOREVER)
    heirs = {
        notice.related for notice in draft.notices if notice.kind == "merged" and notice.related
    }
    draft.rebuild({draft.current(topic) for topic in moved | heirs}, horizon)
    known = {topic for topic in draft.live | moved if draft.current(topic) == topic}
    draft.live = known if draft.settings.global_topics else set(horizon)
    draft.shelved |= known - draft.live
    draft.set_state(windows=windows, horizon_start=start)
