import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from stream_clda.sources.messages import MessageDecoder
from stream_clda.sources.source import ReadOptions
from tests.sources.reading import essentials, lines, micros, read
from tests.sources.samples import NOON, jetstream, status
from topics_schema.posts import Batch, Removal

AT_NOON = micros(NOON)
TWEET = {"id": 1, "id_str": "1", "created_at": "Sun Mar 01 12:00:00 +0000 2020", "text": "cut…"}
RETWEET = {"id": "2", "created_at": NOON, "text": "RT @ann: cut…", "author_id": "9"}
RETWEET["referenced_tweets"] = [{"type": "retweeted", "id": "1"}]
PAGE = {
    "data": [RETWEET, {"id": str(1000 << 32), "text": "no time", "author_id": "9"}],
    "includes": {"tweets": [{"id": "1", "text": "cut…", "note_tweet": {"text": "all of it"}}]},
}
COMMENT = {"id": "c", "created_utc": "1583064000", "body": "reply", "subreddit": "boats"}
STORY = {"id": 1, "type": "story", "by": "ann", "time": 1583064000, "title": "Ask"}


def test_x_v1_gives_full_texts_and_follows_deletes(saved):
    long = TWEET | {"extended_tweet": {"full_text": "fish &amp; chips"}, "user": {"id_str": "9"}}
    retweet = TWEET | {"id_str": "2", "text": "RT @ann: fi…", "retweeted_status": long}
    notices = {"delete": {"status": {"id_str": "5"}}}, {"limit": {"track": 3}}
    batch = read(saved(lines(long, retweet, *notices)))
    assert essentials(batch) == [
        ("1", AT_NOON, "fish & chips"),
        ("2", AT_NOON, "RT @ann: fish & chips"),
    ]
    assert (batch.posts[0].author, batch.removals, batch.ignored) == ("9", [Removal("5")], 2)
    assert "fish" not in str([post.fields for post in batch.posts])


def test_an_x_archive(saved):
    text = "window.YTD.tweets.part0 = " + json.dumps([{"tweet": TWEET}], indent=2)
    assert essentials(read(saved(text, "tweets.js"))) == [("1", AT_NOON, "cut…")]


def test_x_v2_pages_streams_and_edits(saved):
    edit = {"id": "4", "created_at": NOON, "text": "new", "edit_history_tweet_ids": ["3", "4"]}
    batch = read(saved(lines(PAGE, {"data": edit}, {"meta": {"result_count": 0}})))
    assert essentials(batch) == [
        ("2", AT_NOON, "RT @ann: all of it"),
        (str(1000 << 32), (1288834974657 + 1024000) * 1000, "no time"),
        ("4", AT_NOON, "new"),
    ]
    assert (batch.removals, batch.ignored, batch.rejected) == ([Removal("3")], 1, [])


def test_reddit_and_hacker_news(saved):
    link = {"id": "s", "created_utc": 1583064000.0, "title": "Ferry", "selftext": "[removed]"}
    asked = STORY | {"text": "It&#x27;s <i>so</i><p>slow"}
    gone = COMMENT | {"body": "[deleted]"}, {"id": 2, "type": "comment", "deleted": True}, None
    batch = read(saved(lines(COMMENT, link, asked, STORY | {"dead": True}, *gone)))
    texts = {"c": "reply", "s": "Ferry", "1": "Ask\n\nIt's so\nslow"}
    assert essentials(batch) == [(name, AT_NOON, text) for name, text in texts.items()]
    assert (batch.ignored, batch.removals) == (4, [Removal("2")])


def test_mastodon_statuses_and_recorded_streams(saved):
    link = '<a href="x"><span class="invisible">https://</span><span>a.org/b</span></a>'
    first = status(
        1, content=f"<p>a &lt; b<br>{link}</p><p>#<span>tag</span></p>", spoiler_text="CW"
    )
    edit = status(1, edited_at="2020-03-02T00:00:00Z")
    events = {
        "update": json.dumps(first),
        "status.update": json.dumps(edit),
        "delete": "7",
        "x": "",
    }
    recorded = ":)\n" + "".join(f"event: {k}\ndata: {v}\n\n:thump\n" for k, v in events.items())
    frames = [{"stream": ["public"], "event": k, "payload": v} for k, v in events.items()]
    for batch in (read(saved(recorded, "stream")), read(saved(lines(*frames)))):
        assert essentials(batch) == [
            ("1", AT_NOON, "CW\n\na < b\nhttps://a.org/b\n#tag"),
            ("1", AT_NOON, "harbour ferry 1"),
        ]
        version = micros("2020-03-02T00:00:00Z")
        assert [post.version for post in batch.posts] == [0, version]
        assert (batch.removals, batch.ignored) == ([Removal("1", below=version), Removal("7")], 2)
    boost = status(2, content="", reblog=status(1))
    assert essentials(read(saved(lines(boost)))) == [("2", AT_NOON, "harbour ferry 1")]


def as_v1(frame):
    event = frame["payload"]
    kind = event["$type"].rpartition("#")[2]
    envelope = {"did": event["did"], "time_us": micros(event["time"]), "kind": kind}
    return envelope | {kind: event.get(kind, event)}


def test_both_versions_of_jetstream(saved):
    frames = [
        jetstream(1),
        jetstream(2, operation="update", rkey="1"),
        jetstream(3, operation="delete", rkey="1", record=None),
        jetstream(4, collection="app.bsky.feed.like"),
        jetstream(5, "account", account={"active": False, "status": "deactivated"}),
        jetstream(6, "account", account={"active": False, "status": "deleted"}),
    ]
    uri = "at://did:plc:ann/app.bsky.feed.post/1"
    for records in (frames, map(as_v1, frames)):
        batch = read(saved(lines(*records)))
        assert essentials(batch) == [(uri, AT_NOON + n, f"harbour ferry {n}") for n in (1, 2)]
        assert {post.author for post in batch.posts} == {"did:plc:ann"}
        removals = [Removal(uri, below=AT_NOON + 2), Removal(uri), Removal(author="did:plc:ann")]
        assert (batch.removals, batch.ignored) == (removals, 4)


ODD = st.sampled_from(
    [None, True, -1, 1e300, 10**30, "", "\ud800", "x", [], [[]], [1], {}, {"a": 1}]
)
SAMPLES = [TWEET, RETWEET, {"data": RETWEET, "includes": PAGE["includes"]}, COMMENT, STORY]
SAMPLES += [status(1, edited_at=NOON), jetstream(1), as_v1(jetstream(1))]
SAMPLES += [
    {"event": "update", "payload": status(1)},
    {"date": "2020-03-01", "time": "1:00", "text": ""},
]
SAMPLES += [{"op": "edit", "id": "1", "time": NOON, "text": "a", "version": 1, "lang": "en"}]
SAMPLES += [{"$exact": "post", "id": "1", "time": NOON, "text": "a", "fields": {}, "version": 1}]


def spoiled(value, draw):
    if isinstance(value, list):
        return [spoiled(item, draw) for item in value]
    if not isinstance(value, dict) or not value or draw(st.integers(0, 4)) == 4:
        return draw(ODD)
    key = draw(st.sampled_from(list(value)))
    return value | {key: spoiled(value[key], draw)}


@settings(
    derandomize=True, max_examples=600, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(SAMPLES), st.data())
def test_a_record_with_a_wrong_value_is_still_one_storable_item(sample, data):
    raw = json.dumps(spoiled(sample, data.draw)).encode()
    batch = MessageDecoder("posts", ReadOptions()).decode([raw], str, str)
    assert len(batch.posts) + len(batch.rejected) + batch.ignored == 1
    assert msgpack.decode(msgpack.encode(batch), type=Batch) == batch
