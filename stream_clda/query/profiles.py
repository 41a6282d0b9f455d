"""The words by which inference knows each global topic."""

from collections import defaultdict
from collections.abc import Iterator

from stream_clda.query.local_topics import locals_of
from stream_clda.query.view import View
from topics_schema.decisions import Activity, Centroid
from topics_schema.models import Terms

_MOST_TERMS = 100_000  # read from local topics, so that the cost does not grow with history


def profiles(view: View) -> dict[int, Centroid]:
    """Each topic's newest members summed in full, with its centroid standing for the older ones.

    A centroid alone keeps few terms and favours the last windows, so it lacks many of the words
    that the topic's posts use.
    """
    sums: defaultdict[int, Terms] = defaultdict(dict)
    summed: defaultdict[int, float] = defaultdict(float)
    for topic_id, terms, volume in _newest_members(view):
        _add(sums[topic_id], terms, volume)
        summed[topic_id] += volume
    whole: defaultdict[int, float] = defaultdict(float)
    for topic_id, centroid in _centroids(view):
        whole[topic_id] += centroid.activity.volume
        if (older := whole[topic_id] - summed[topic_id]) > 1e-6:
            _add(sums[topic_id], centroid.terms, older / sum(centroid.terms.values()))
            summed[topic_id] += older
    return {each: Centroid(sums[each], Activity(volume=summed[each])) for each in sorted(sums)}


def _newest_members(view: View) -> Iterator[tuple[int, Terms, float]]:
    read = 0
    for membership in view.memberships(backwards=True):
        for local in locals_of(view, membership.segment):
            read += len(local.topic.terms)
            if local.owner:
                worded = local.model.posts - local.model.empty
                yield local.owner, local.topic.terms, local.topic.share * worded
        if read >= _MOST_TERMS:
            return


def _centroids(view: View) -> Iterator[tuple[int, Centroid]]:
    """A topic has several if users merged others into it."""
    for each in range(1, view.state.next_topic):
        if (topic_id := view.resolve(each)) and view[each].successor is None:
            centroid = view.store.log.centroids.get(each)
            if centroid and centroid.terms:
                yield topic_id, centroid


def _add(total: Terms, terms: Terms, factor: float) -> None:
    for term, weight in terms.items():
        total[term] = total.get(term, 0.0) + factor * weight
