import json
from itertools import product
from string import ascii_lowercase

import pytest

from stream_clda.errors import UserError
from stream_clda.query import inference
from stream_clda.topics.mixer import Mixer
from tests.support import cli, cli_json, exports, posts_on, topic_about, write_posts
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
