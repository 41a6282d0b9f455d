import json

from hypothesis import given, settings
from hypothesis import strategies as st

from stream_clda.sources.messages import MessageDecoder, encode_batch
from stream_clda.sources.source import ReadOptions
from tests.sources.reading import joined, micros, problems
from topics_schema.posts import NO_TIME, Batch, Post, Rejection, Removal

NAME = st.text(min_size=1, max_size=5)
MAYBE = st.none() | NAME
FIELDS = st.dictionaries(
    st.sampled_from(["op", "text", "time", "id", "$exact"]),
    st.none() | st.integers(-9, 2**63) | st.floats(-9, 9) | NAME | st.just(["delete", {"a": 1}]),
)
TIME = st.just(NO_TIME) | st.integers(-(10**16), 10**15)
POST = st.builds(
    Post, NAME, TIME, st.text(), st.none() | FIELDS, MAYBE, MAYBE, MAYBE, st.integers(0, 9)
)
REMOVAL = st.builds(Removal, id=NAME, below=st.integers(1, 9)) | st.builds(Removal, author=NAME)
REJECTION = st.builds(Rejection, NAME, NAME, NAME, NAME)


def decode(values, clock=None, decoder=None, first=0):
    decoder = decoder or MessageDecoder("posts", ReadOptions())
    return decoder.decode(
        values, lambda n: f"offset {first + n}", lambda n: f"0-{first + n}", clock
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.builds(Batch, st.lists(POST), st.lists(REMOVAL), st.lists(REJECTION), st.integers(0, 9)))
def test_a_batch_comes_back_from_its_messages_unchanged(batch):
    assert decode(encode_batch(batch)) == batch


def test_bad_messages_are_rejected_and_a_post_with_no_id_is_named_by_its_offset():
    times = ["2020-03-01", "2020-03-03", "03/04/2020"]
    values = [json.dumps({"time": time, "text": "a"}).encode() for time in times]
    batch = decode([None, b"\xff", *values], clock=micros("2020-03-01T12:00:00Z"))
    assert [post.id for post in batch.posts] == ["0-2"]
    causes = ["0: its value is null", "1: it is not UTF-8", "3: its time is more", "--date-order"]
    assert all(cause in found for cause, found in zip(causes, problems(batch), strict=True))


CHANGE = st.tuples(
    st.sampled_from(["id", "time", "text", "lang", "url", "user"]),
    st.sampled_from([None, "", " a ", 5, 1583064000, "2020-03-01", "2999-01-01T00:00:00Z", ["a"]]),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(CHANGE, max_size=1), min_size=1, max_size=4))
def test_a_message_gives_the_same_alone_as_among_others(changes):
    post = {
        "id": "1",
        "time": "2020-03-01T12:00:00Z",
        "text": "a",
        "lang": "en",
        "url": "",
        "user": 1,
    }
    values = [json.dumps(post | dict(change)).encode() for change in changes]
    alone = joined(decode([value], first=n) for n, value in enumerate(values))
    practised = MessageDecoder("posts", ReadOptions())
    decode(values, decoder=practised)
    assert decode(values, decoder=practised) == alone
