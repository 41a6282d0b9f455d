from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from stream_clda.engine.routing import Router
from stream_clda.engine.segmenter import Segmenter
from stream_clda.store.state import Store
from stream_clda.times import HOUR
from topics_schema.posts import Batch, Post, Removal
from topics_schema.settings import ModelSettings

IDS, AUTHORS = st.sampled_from("1234"), st.sampled_from(["ash", "birch"])
POSTS = st.builds(
    lambda id_, hour, version: Post(
        id_, hour * HOUR, f"text {version}", author="ash" if id_ < "3" else None, version=version
    ),
    IDS,
    st.integers(-1, 2),
    st.integers(0, 2),
)
REMOVALS = st.one_of(
    st.builds(Removal, id=IDS, author=st.none()),
    st.builds(Removal, id=IDS, author=st.none(), below=st.integers(1, 2)),
    st.builds(Removal, id=st.none(), author=AUTHORS),
)


def store_all(items):
    with TemporaryDirectory() as folder, Store(Path(folder), writable=True) as store:
        for item in items:
            batch = Batch([item]) if isinstance(item, Post) else Batch(removals=[item], ignored=1)
            Segmenter(store).add(batch, "test")
        segments = [segment for segment in store.segments.scan() if segment.posts]
        posts = {(p.id, p.time, p.text) for s in segments for p in store.archive.posts(s.id)}
        return posts, {s.id: (s.digest, s.posts) for s in segments}, Segmenter(store).counts


@given(
    st.lists(POSTS | REMOVALS, max_size=12).flatmap(
        lambda xs: st.tuples(st.just(xs), st.permutations(xs))
    )
)
def test_what_is_stored_depends_on_the_items_and_not_on_their_order(orders):
    items, shuffled = orders
    removals = [item for item in items if isinstance(item, Removal)]
    expected = {
        (post.id, post.time, post.text)
        for post in items
        if isinstance(post, Post)
        and not any(
            (r.id == post.id or (r.author and r.author == post.author)) and post.version < r.below
            for r in removals
        )
    }
    posts, segments, counts = store_all(items)
    assert posts == expected
    assert store_all(shuffled)[:2] == (posts, segments)
    assert (counts.received, counts.pending) == (len(items), len(expected))
    assert sum(structs.astuple(counts)[1:]) == counts.received


def test_groups_and_shards_divide_a_window_without_loss():
    posts = [Post(str(n), n, "text", {"User": {"Party": "AB"[n % 2]}}) for n in range(400)]
    segments, _ = Router(ModelSettings(segment_by="user.party", shards=2)).split(posts)
    assert {(s.group, s.shard) for s in segments} == {("A", 0), ("A", 1), ("B", 0), ("B", 1)}
    assert sum(map(len, segments.values())) == 400
    assert all(70 < len(members) < 130 for members in segments.values())
