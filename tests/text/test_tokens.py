from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_clda.text.spans import word_spans
from stream_clda.text.stop_words import DEBRIS
from stream_clda.text.tokens import tokenise

UNLISTED = "cy"  # a language with no stop list


def words_of(texts, langs=None, stop_words=()):
    tokens = tokenise(texts, langs, stop_words)
    words = [tokens.vocabulary[word] for word in tokens.words]
    return [" ".join(words[start:end]) for start, end in pairwise(tokens.offsets)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The FIRE bill, and state research", "fire bill state research"),
        ("𝗧𝗖𝗛𝗔𝗧 ｆｕｌｌ ﬁnal Straße İzmir", "tchat full final strasse izmir"),
        ("café cafe\u0301 CAF&Eacute; caf&#233;", "café café café café"),
        ("soft\u00adware zero\u200bwidth Acme™ ❤️love", "software zero width acme love"),
        ("salt &amp; pepper &amp;amp; oil &lt;3 &gt;&gt;news &amp", "salt pepper oil news"),
        ("AT&amp;T R&D U.S. 5G", "at&t r&d u.s 5g"),
        ("read https://t.co/Ab1 (http://a.org/b?c=d) www.a.de bit.ly/x a.com", "read"),
        ("newshttps://t.co/x pic.twitter.com/abc https://a.fr/été", "news"),
        ("cut https://t.c… https:/… https… htt… h…", "cut"),
        ("vote.It ends.Today", "vote ends today"),
        ("RT @some_one: hello @ana.bsky.social @bo@host.social .@Cy jo.b@mail.org", "hello"),
        ("#BlackLivesMatter #stay_home $AAPL", "blacklivesmatter stay home aapl"),
        ("COVID-19 #COVID19 covid19's H1N1 Census2020", "covid19 covid19 covid19 h1n1 census2020"),
        ("3rd 10am 5km $2.5m 1,000 9:30 50% id48213", ""),
        ("Trump's nurses’ we’re don't can’t shouldn't've O'Brien", "trump nurses o'brien"),
        ("we won't say who won", "say won"),
        ("optim- \nization of long-term\ncare", "optimization long term care"),
        ("nul\x00byte lone\ud800half " + "z" * 51, "nul byte lone half"),
    ],
)
def test_english_text_gives_plain_words(text, expected):
    assert words_of([text], ["en"]) == [expected]


def test_posts_with_no_words_keep_their_rows():
    tokens = tokenise(["", "https://t.co/a", "rain rain sun", "the of and", "  \n"])
    assert tokens.vocabulary == ["rain", "sun"]
    assert tokens.counts().toarray().tolist() == [[0, 0], [0, 0], [2, 1], [0, 0], [0, 0]]
    assert tokens.words.tolist() == [0, 0, 1]
    assert tokenise([]).counts().shape == (0, 0)


def test_a_template_with_a_changing_number_or_link_gives_equal_words():
    posts = [
        f"$ACME up {n}.{n}% to ${n * 37} at {n % 12}:05pm, order #{n}, {n}th day http://t.co/x{n}"
        for n in range(1, 400)
    ]
    assert set(words_of(posts)) == {"acme order day"}


def test_only_words_that_touch_are_joined():
    tokens = tokenise(["supreme court of appeal, long-term care. Bill 7 rules\nnews", "desk"])
    joined = [tokens.vocabulary[word] for word in tokens.words[tokens.joined]]
    assert joined == ["court", "term", "care"]


def test_a_users_stop_words_are_normalised_like_posts():
    assert words_of(["Café news on covid19"], stop_words=["CAFÉ", "#COVID-19"]) == ["news"]


def test_a_large_segment_with_many_distinct_words_loses_none():
    letters = str.maketrans("0123456789", "bcdfghjklm")
    posts = [f"word{n} {'filler ' * 5}word{n // 2}".translate(letters) for n in range(100_000)]
    assert words_of(posts, ["en"] * len(posts)) == posts


@pytest.mark.parametrize("unit", ["a", "a.", "a-", "@a.", "&amp;", "a'", "1", "1,", "\u0301", "语"])
def test_one_enormous_chunk_leaves_its_neighbours_alone(unit):
    assert words_of(["rain", unit * 30_000, "sun"])[::2] == ["rain", "sun"]


PIECES = [
    *" \n.,:;!?\"'’“”()#$@&-_/%*…",
    *["rain", "Sun", "a", "l'", "'s", "n't", "19", "2020", "th", "é", "𝗧𝗖", "地震", "http://t.co/"],
    *["&amp;", " ", " ", "com", "❤️", "नमस्ते", "\u00a0", "www"],
]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(texts)
def test_spans_name_the_same_words_as_tokens(posts):
    spanned = [" ".join(w for _, _, w in word_spans(post) if w not in DEBRIS) for post in posts]
    assert words_of(posts, [UNLISTED] * len(posts)) == spanned


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text(), max_size=6))
def test_any_text_gives_a_sorted_vocabulary_whatever_the_order(posts):
    tokens = tokenise(posts)
    assert tokens.vocabulary == sorted({tokens.vocabulary[word] for word in tokens.words})
    assert not set("".join(tokens.vocabulary)) & set(" _")
    assert words_of(posts[::-1])[::-1] == words_of(posts)


def test_spans_point_into_the_original_text():
    text = "😀 𝗕𝗶𝗴 &amp; Straße's ﬁre http://a.b/c COVID-19 東京の地震"
    assert [(text[start:end], word) for start, end, word in word_spans(text)] == [
        ("𝗕𝗶𝗴", "big"),
        ("Straße", "strasse"),
        ("ﬁre", "fire"),
        ("COVID-19", "covid19"),
        ("東京", "東京"),
        ("地震", "地震"),
    ]
