"""Keeps the global topics. It only reads the log, and its caller appends each decision."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import chain, islice
from statistics import median

from msgspec import structs

from stream_clda.engine.draft import Draft
from stream_clda.engine.narration import narrate
from stream_clda.engine.reclustering import recluster
from stream_clda.engine.windows import NO_WINDOW
from stream_clda.errors import UserError
from stream_clda.store.log import SHELF_WORDS
from stream_clda.store.state import Store
from stream_clda.times import FOREVER
from stream_clda.topics.assign import assign
from stream_clda.topics.centroids import amended
from stream_clda.topics.edits import edited
from stream_clda.topics.method import method_of
from stream_clda.topics.space import Space
from stream_clda.topics.talk import Talk
from topics_schema.commands import Recluster, TopicCommand
from topics_schema.decisions import Decision, Member, Membership, Window
from topics_schema.models import LocalModel, Terms
from topics_schema.posts import NO_TIME

_SHELF_MATCHES = 2  # leading words that a local topic shares with a shelved one, to be compared
_SHELF_CANDIDATES = 4  # for each local topic
_STRAY_POSTS = 5
_NEWS_WINDOWS = 12  # against which a local topic's words count as new


class Merger:
    def __init__(self, store: Store) -> None:
        self._log = store.log
        self._settings = store.settings
        self._space = Space(method_of(self._settings).compared_terms)

    def merge(self, models: list[LocalModel]) -> Decision:
        """Take in new revisions of one window's segments."""
        draft = self._draft()
        start = models[0].segment.start
        replaced = [
            (self._log.models[model.segment], old)
            for model in models
            if (old := self._log.memberships.get(model.segment))
        ]
        earlier = [window for window in draft.state.windows if window.start < start]
        before = cache(lambda: Talk.pooled(list(map(draft.talk, earlier[-_NEWS_WINDOWS:]))))
        newborn: dict[int, Terms] = {}
        for model in sorted(models, key=lambda model: model.segment):
            self._assign(draft, model, before, newborn)  # before the old revision leaves
        self._sum(draft, start, replaced)
        self._count_window(draft, start, models[0].segment.end)
        due = self._reclustering_is_due(draft)
        if due:
            recluster(draft)
        narrate(draft, regroup=due)
        return draft.decision()

    def execute(self, command: TopicCommand) -> Decision:
        if isinstance(command, Recluster):
            return self.recluster(everything=command.everything)
        draft = self._draft()

        def current(topic: int) -> int:
            if not 0 < topic < 2**62 or self._log.topics.get(topic) is None:
                raise UserError(f"There is no topic {topic}. `stream-clda topics` lists them.")
            return draft.current(topic)

        return structs.replace(draft.decision(), edits=edited(self._log.edits, command, current))

    def finish(self, start: list[Terms] | None = None) -> Decision | None:
        """A fixed K ends a finite input with k-means, from the centres in `start` if given."""
        if not self.unfinished:
            return None
        return self.recluster(
            everything=self._settings.preset == "paper" or bool(start), start=start
        )

    @property
    def unfinished(self) -> bool:
        return self._settings.global_topics is not None and not self._log.state.settled

    def recluster(self, *, everything: bool, start: list[Terms] | None = None) -> Decision:
        draft = self._draft()
        recluster(draft, everything=everything, start=start)
        narrate(draft, regroup=True)
        draft.set_state(settled=True)
        return draft.decision()

    def _draft(self) -> Draft:
        if self._space.cluttered:
            self._space = Space(method_of(self._settings).compared_terms)
        return Draft(self._log, self._settings, self._space)

    def _assign(
        self, draft: Draft, model: LocalModel, before: Callable[[], Talk], newborn: dict[int, Terms]
    ) -> None:
        """`newborn` gathers the topics that this window's segments have founded."""
        known = draft.live | self._shelved_near(draft, model)
        centroids = {topic: draft.centroid(topic).terms for topic in sorted(known)} | newborn
        limit = self._settings.global_topics
        topics = (
            assign(model, before, centroids, draft.space, draft.method, limit, draft.new_id)
            if model.topics
            else []
        )
        for topic, local in zip(topics, model.topics, strict=True):
            if topic is not None and draft.is_new(topic):
                newborn.setdefault(topic, local.terms)
        members = [
            Member(topic, local.share, local.posts)
            for topic, local in zip(topics, model.topics, strict=True)
        ]
        draft.models[model.segment] = model
        draft.memberships[model.segment] = Membership(
            model.segment, model.posts, model.empty, model.tokens, members
        )

    def _shelved_near(self, draft: Draft, model: LocalModel) -> set[int]:
        if draft.state.horizon_start == NO_TIME:
            return set()
        leading = [list(islice(local.terms, SHELF_WORDS)) for local in model.topics]
        shelf = self._log.shelved_under(set(chain.from_iterable(leading)))
        found: set[int] = set()
        for words in leading:
            hits = Counter(chain.from_iterable(filter(None, map(shelf.get, words))))
            best = hits.most_common()[:_SHELF_CANDIDATES]
            found.update([topic for topic, count in best if count >= _SHELF_MATCHES])
        return {topic for topic in map(draft.current, found) if draft.centroid(topic).terms}

    def _sum(self, draft: Draft, start: int, replaced: list[tuple[LocalModel, Membership]]) -> None:
        """Bring the centroids up to date with the members that came and went."""
        added = draft.by_topic(zip(draft.models.values(), draft.memberships.values(), strict=True))
        withdrawn = draft.by_topic(replaced)
        touched = sorted(added.keys() | withdrawn.keys())
        late = start < draft.state.horizon_start
        if late:
            for topic in touched:
                changes = added.get(topic, ()), withdrawn.get(topic, ())
                draft.bases[topic] = amended(draft.base(topic), *changes, draft.space, draft.method)
        if late and self._settings.global_topics is None:
            draft.shelved.update(touched)
        else:
            draft.live.update(added)
        centroids = {topic: draft.centroid(topic) for topic in touched}
        if late or any(
            start in old.activity.recent or start < old.activity.last_seen
            for old in centroids.values()
        ):
            draft.rebuild(touched, draft.members_between(draft.state.horizon_start, FOREVER))
        else:
            draft.centroids |= draft.extend(centroids, added)
        before = sum(model.posts for model, _ in replaced)
        posts = draft.state.posts + sum(model.posts for model in draft.models.values()) - before
        draft.set_state(posts=posts, settled=False)

    def _count_window(self, draft: Draft, start: int, end: int) -> None:
        """A window with no topic, or with a few stray posts, does not become "now"."""
        state = draft.state
        if start < state.horizon_start:
            return
        memberships = draft.between(start, start + 1)
        posts = sum(membership.posts for membership in memberships)
        windows = [window for window in state.windows if window.start != start]
        least = min(_STRAY_POSTS, median(window.posts for window in windows) / 10) if windows else 1
        if posts >= least and any(m.topic for part in memberships for m in part.members):
            windows = sorted([*windows, Window(start, end, posts)], key=lambda w: w.start)
        moved_on = (
            windows[-1:] and state.windows[-1:] and windows[-1].start != state.windows[-1].start
        )
        draft.set_state(
            windows=windows,
            time=max(state.time, windows[-1].end) if windows else state.time,
            unclustered=state.unclustered + (len(windows) > len(state.windows)),
            announced=[] if moved_on else state.announced,
        )

    def _reclustering_is_due(self, draft: Draft) -> bool:
        count = self._settings.global_topics
        every = draft.method.recluster_every * (1 if draft.state.horizon_start == NO_TIME else 2)
        return (
            draft.state.unclustered >= every
            or self._settings.window == NO_WINDOW
            or (count is not None and len(self._log.state.live) < count)
        )
