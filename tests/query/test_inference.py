import json
from itertools import islice, product
from string import ascii_lowercase

import pytest

from stream_clda.errors import UserError
from stream_clda.query import inference, profiles
from stream_clda.query.view import View
from stream_clda.store.state import Store
from stream_clda.topics.mixer import Mixer
from tests.support import cli, cli_json, exports, model, posts_on, topic_about, write_posts
from topics_schema.decisions import Activity, Centroid


def centroid(terms, volume=1.0):
    return Centroid(terms, Activity(volume=volume))


def test_new_posts_get_their_subjects_and_change_nothing(state, tmp_path, monkeypatch):
    before, posts = exports(state), posts_on(9, ["storm", "bakery"], each=10)
    path = write_posts(tmp_path / "new.jsonl", [{"id": p["id"], "text": p["text"]} for p in posts])
    topics = {name: topic_about(state, name)["id"] for name in ("storm", "bakery")}
    found = cli_json("infer", path, "--state", state)
    assert [(m["id"], m["topic"]) for m in found] == [
        (p["id"], topics[p["subject"]]) for p in posts
    ]
    assert exports(state) == before
    monkeypatch.setattr(inference, "_BLOCK_CELLS", 300)
    assert cli_json("infer", path, "--state", state) == found


def test_a_mixed_text_is_shared_by_its_words(state):
    [found] = cli_json("infer", "--text", "flood gale levee sourdough", "--state", state)
    assert [(link["id"], link["weight"]) for link in found["topics"]] == [
        (topic_about(state, "storm")["id"], pytest.approx(0.75, abs=0.02)),
        (topic_about(state, "bakery")["id"], pytest.approx(0.25, abs=0.02)),
    ]


@pytest.mark.parametrize(
    "text", ["", " ", "zeppelin quokka", "the of", "https://example.org", "🙂"]
)
def test_a_text_with_no_known_word_has_no_topic(state, text):
    output = cli("infer", "--text", text, "--text", "flood", "--json", "--state", state)
    blank, known = json.loads(output, parse_constant=pytest.fail)
    assert blank == {"id": "0", "text": text, "topic": None, "topics": []}
    assert known["topic"] == topic_about(state, "storm")["id"]
    assert cli("infer", "--text", text, "--state", state).endswith("  no topic\n")


def test_blank_posts_in_a_file_keep_their_rows(state, tmp_path):
    path = write_posts(tmp_path / "new.jsonl", [{"text": ""}, {"text": "zzz"}, {"text": "flood"}])
    found = cli_json("infer", path, "--state", state)
    assert [mixture["topic"] for mixture in found] == [
        None,
        None,
        topic_about(state, "storm")["id"],
    ]


def test_an_input_with_no_text_is_refused(state, tmp_path):
    with pytest.raises(UserError, match="--text-field"):
        cli("infer", write_posts(tmp_path / "new.jsonl", [{"id": 1}]), "--state", state)
    with pytest.raises(UserError, match="Give either"):
        cli("infer", "--state", state)


def test_a_word_that_a_centroid_has_dropped_still_finds_its_topic(tmp_path):
    """Each day brings the garden 60 new words, and a centroid keeps 200 terms."""
    rare = iter("zq" + "".join(letters) for letters in product(ascii_lowercase, repeat=3))
    posts = []
    for day in range(6):
        words = list(islice(rare, 60))
        for number, post in enumerate(posts_on(day, ["garden"], each=120)):
            posts.append(post | {"text": f"{post['text']} {words[number % 60]}"})
        posts += posts_on(day, ["bakery"], each=120, seed=1)
    state = model(tmp_path / "state", posts, "--local-topics", "2")
    garden = topic_about(state, "garden")["id"]
    with Store(state) as store:
        first_day = {term for topic in next(store.log.models.scan()).topics for term in topic.terms}
        word = min(
            {t for t in first_day if t.startswith("zq")} - {*store.log.centroids[int(garden)].terms}
        )
    [found] = cli_json("infer", "--text", word, "--state", state)
    assert found["topic"] == garden


def test_centroids_stand_for_the_windows_that_are_not_read(state, monkeypatch):
    monkeypatch.setattr(profiles, "_MOST_TERMS", 1)
    with Store(state) as store:
        view = View(store)
        found = profiles.profiles(view)
        assert {each: found[each].activity.volume for each in found} == pytest.approx(
            {each: view[each].activity.volume for each in found}
        )
    garden = found[int(topic_about(state, "garden")["id"])]
    assert garden.terms["tomato"] == pytest.approx(200 / 10, rel=0.3)


def test_a_text_finds_its_topics_among_thousands():
    words = ["zq" + "".join(letters) for letters in product(ascii_lowercase, repeat=3)][:3000]
    centroids = [centroid({word: 0.5, "people": 0.5}) for word in words]
    mixer = Mixer(centroids, range(1, 3001), ())
    texts = [f"people {words[n]} {words[n]} {words[n]} {words[-n]}" for n in range(1, 200)]
    for number, row in enumerate(mixer.weights(inference.as_posts(texts)), 1):
        assert (row[number], row[-number]) == pytest.approx((0.75, 0.25), abs=0.01)
        assert row.sum() == pytest.approx(1)


def test_a_word_that_two_topics_share_goes_to_the_far_larger_one():
    centroids = [centroid({"vote": 0.2, "recount": 0.8}), centroid({"vote": 0.1, "poll": 0.9}, 100)]
    weights = Mixer(centroids, [1, 2], ()).weights(inference.as_posts(["vote", "recount"]))
    assert weights.tolist() == [[0, 1], [1, 0]]
