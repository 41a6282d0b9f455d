import numpy as np

from stream_clda.text.phrases import find_phrases
from stream_clda.text.tokens import tokenise


def phrases_of(texts, mask=None):
    return find_phrases(tokenise(texts), np.array(mask or [True] * len(texts)))


def test_words_that_keep_together_are_a_phrase():
    texts = ["The Supreme Court is in session", "Ask the supreme court", "Supreme Court, at last"]
    assert phrases_of(texts) == {"supreme_court": 3}


def test_only_masked_posts_count():
    texts = ["town hall"] * 5 + ["fire station"] * 3
    assert phrases_of(texts, [False] + [True] * 6 + [False]) == {"town_hall": 4}
    assert phrases_of(texts, [False] * 8) == {}


def test_a_phrase_crosses_no_stop_word_punctuation_or_post():
    assert phrases_of(["bread and butter", "salt, pepper", "night", "shift"] * 5) == {}


def test_three_words_replace_their_pairs_unless_a_pair_stands_alone_too():
    assert phrases_of(["paid sick leave"] * 4) == {"paid_sick_leave": 4}
    texts = ["paid sick leave"] * 4 + ["sick leave"] * 4
    assert phrases_of(texts) == {"sick_leave": 8, "paid_sick_leave": 4}


def test_common_words_that_meet_by_chance_are_no_phrase():
    assert phrases_of(["rain today"] * 3 + ["rain", "today"] * 30) == {}
