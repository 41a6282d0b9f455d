import pytest

from stream_clda.text.stop_words import stop_lists
from tests.text.test_tokens import words_of

ENGLISH = "The war is over and their son will not die"
GERMAN = "Die Stadt war nicht mit dem Plan zufrieden"
FRENCH = "L'hôpital et son équipe sont dans la rue qu’on aime"
SPANISH = "El estado de las escuelas es un problema para todos"
CONTENT = [
    "war son die",
    "stadt plan zufrieden",
    "hôpital équipe rue aime",
    "estado escuelas problema",
]


@pytest.mark.parametrize(
    "langs",
    [
        ["en", "de", "fr", "es"],
        ["en-GB", "DE", "fr_CA", "es-419"],
        None,
        ["und", "", None, "Spanish"],
    ],
)
def test_one_languages_list_leaves_anothers_words(langs):
    assert words_of([ENGLISH, GERMAN, FRENCH, SPANISH], langs) == CONTENT


def test_the_language_field_outranks_the_text():
    assert words_of(["die war"] * 3, ["en", "de", "cy"]) == ["die war", "", "die war"]


def test_the_segment_decides_for_a_post_that_shows_no_language():
    assert words_of([ENGLISH] * 20 + ["War news"])[-1] == "war news"
    assert words_of([GERMAN] * 20 + ["War super"])[-1] == "super"


def test_a_clear_post_in_a_rare_language_gets_its_own_list():
    assert words_of([ENGLISH] * 2000 + [GERMAN])[-2:] == CONTENT[:2]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("zh", "北京的大学生喜欢电影", "北京 大学生 喜欢 电影"),
        ("zh", "iPhone手机，@小明 https://t.cn/a1价格", "iphone 手机 价格"),
        ("zh", "赵丽颖的电影", "赵丽颖 电影"),
        ("ja", "東京で地震がありました。猫がニュースに", "東京 地震 猫 ニュース"),
        ("th", "น้ำท่วมที่กรุงเทพ", "น้ำ ท่วม กรุงเทพ"),
        ("hi", "भारत में चुनाव हो रहे हैं।", "भारत चुनाव"),
        ("ta", "சென்னை மழை", "சென்னை மழை"),
        ("ar", "زلـــزال في المغرب", "زلزال المغرب"),
        ("ko", "서울 지진 그리고 뉴스", "서울 지진 뉴스"),
        ("ru", "Это метеорит над Челябинском", "метеорит челябинском"),
        ("it", "Il terremoto dell'Emilia e l’alluvione", "terremoto emilia alluvione"),
    ],
)
def test_each_script_gives_whole_content_words(lang, text, expected):
    assert words_of([text], [lang]) == [expected]


def test_every_list_has_a_bit_of_its_own():
    assert 50 < len(stop_lists()) < 63
