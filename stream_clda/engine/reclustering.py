"""Reruns k-means over the horizon or over everything, and carries the ids across."""

from collections import defaultdict

import numpy as np
from msgspec import Struct, structs
from scipy.sparse import csr_matrix

from stream_clda.engine.draft import Draft, Notice
from stream_clda.times import FOREVER
from stream_clda.topics import regroup
from stream_clda.topics.activity import appearances
from stream_clda.topics.centroids import joined
from stream_clda.topics.edits import Overlay
from stream_clda.topics.identity import Succession, inherit
from stream_clda.topics.kmeans import Points
from stream_clda.topics.terms import nearest
from topics_schema.decisions import Centroid, Membership
from topics_schema.models import LocalTopic, SegmentId, Terms
from topics_schema.posts import NO_TIME


class _Item(Struct, frozen=True):
    """A local topic, or a base, which stands for all of a topic's members before the horizon."""

    terms: Terms
    weight: float
    topic: int | None
    place: tuple[SegmentId, int] | None = None
    local: LocalTopic | None = None

    @property
    def sound(self) -> bool:
        return self.topic is not None and not (self.local and self.local.junk)


def recluster(draft: Draft, *, everything: bool = False, start: list[Terms] | None = None) -> None:
    memberships = draft.between(NO_TIME if everything else draft.state.horizon_start, FOREVER)
    items = _members(draft, memberships) + ([] if everything else _bases(draft))
    moved: set[int] = set()
    if any(item.sound for item in items):
        topics, succession = _cluster(draft, items, start or [])
        moved = _move(draft, memberships, items, topics)
        _record(draft, succession)
    _advance_horizon(draft, moved, everything=everything)
    draft.set_state(unclustered=0)
    draft.space.forget_unused()


def _members(draft: Draft, memberships: list[Membership]) -> list[_Item]:
    current = {m.topic: None for part in memberships for m in part.members}
    resolved = {topic: topic and draft.current(topic) for topic in current}
    items = []
    for part in memberships:
        found = zip(appearances(draft.model(part.segment), draft.method), part.members, strict=True)
        for number, (seen, member) in enumerate(found):
            topic, place = resolved[member.topic], (part.segment, number)
            items.append(_Item(seen.local.terms, seen.weight, topic, place, seen.local))
    return items


def _bases(draft: Draft) -> list[_Item]:
    bases = {topic: draft.base(topic).terms for topic in sorted(draft.live)}
    return [_Item(terms, sum(terms.values()), topic) for topic, terms in bases.items() if terms]


def _cluster(
    draft: Draft, items: list[_Item], start: list[Terms]
) -> tuple[list[int | None], Succession]:
    """Each item's topic. Junk shapes no cluster, and joins one afterwards if it is near."""
    sound = [item for item in items if item.sound]
    junk = [item for item in items if not item.sound]
    rows = draft.space.rows([*(item.terms for item in sound + junk), *start])
    members = _as_members(draft, sound, rows[: len(sound)])
    count = draft.settings.global_topics
    if count is None:
        clusters = regroup.with_free_count(members, draft.method)
    else:
        count -= len({item.topic for item in junk} - {None, *members.topics.tolist()})
        centres = rows[len(items) :] if start else None
        seed = draft.settings.seed
        clusters = regroup.with_fixed_count(members, max(count, 1), draft.method, seed, centres)
    # An id follows its user's edits, or else its base, since earlier members cannot be moved.
    weights = members.points.weights
    claims = weights + weights.sum() * (members.points.pinned + 2.0 * members.edited)
    succession = inherit(members.topics, clusters, claims, iter(draft.new_id, None))
    placed = _place_junk(draft, junk, rows[len(sound) : len(items)], members, succession)
    found = {True: iter(succession.ids.tolist()), False: iter(placed)}
    return [next(found[item.sound]) for item in items], succession


def _as_members(draft: Draft, items: list[_Item], rows: csr_matrix) -> regroup.Members:
    topics = np.array([item.topic for item in items])
    windows = np.array([item.place[0].start if item.place else NO_TIME for item in items])
    edited = np.isin(topics, list(Overlay(draft.log.edits).edited))
    pinned = edited | np.array([item.place is None for item in items])
    points = Points(rows, np.array([item.weight for item in items]), pinned)
    return regroup.Members(points, topics, np.unique(-windows, return_inverse=True)[1], edited)


def _place_junk(
    draft: Draft, junk: list[_Item], rows: csr_matrix, members: regroup.Members, new: Succession
) -> list[int | None]:
    """A topic that has nothing but junk keeps it."""
    if not junk:
        return []
    ids, numbers = np.unique(new.ids, return_inverse=True)
    clustered = {None, *members.topics.tolist()}
    places, cosines = nearest(rows, members.points.centres(numbers))
    least = [draft.method.least_cosine(item.local.tokens if item.local else 0) for item in junk]
    return [
        item.topic if item.topic not in clustered else int(topic) if near else None
        for item, topic, near in zip(junk, ids[places], cosines >= least, strict=True)
    ]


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
                [draft.base(successor), draft.base(topic)], draft.space, draft.method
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
