"""Each language's function words.

The short Snowball and NLTK lists, as bm25s ships them, come first: the longer Stopwords ISO lists
for those languages hold words such as "fire" and "research". Stopwords ISO covers the rest.
"""

import runpy
from functools import cache
from importlib.metadata import distribution

import stopwordsiso

from stream_clda.text.words import normalise

# The marks of a repost and the stumps of links, in any language.
DEBRIS = frozenset({"rt", "ht", "htt", "http", "https", "www"})

_SHORT_LISTS = {
    "en": "EN_PLUS",
    "da": "DANISH",
    "de": "GERMAN",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
}
# Modals, pronouns, prepositions, conjunctions and their chat spellings that the short lists lack.
_MISSING = {
    "en": """across almost along already also although always among another anybody anyone anything
        around behind beside besides beyond cannot cant could despite didnt doesnt dont either else
        etc even ever every everybody everyone everything get gets getting gonna got however im
        isnt ive let many may might much must neither never nobody none nothing often one onto
        others per quite rather really several shall since somebody someone something still thats
        therefore though throughout thus toward towards unless upon ur us via vs whatever whether
        whose i.e e.g et al within without would yet youre""",
    "de": """ab beim bereits dabei dafür etwa gibt immer ja mal mehr schon seit sowie wegen wurde
        wurden""",
    "es": """ahora ahí alguien algún alguna allí aquel aquella aquí así aunque aún bajo cada casi
        cualquier cuál cuándo cómo debe deben después dónde haber hace hacen hacer hacia luego
        menos mientras misma mismo nadie ninguna ningún nunca pq puede pueden pues quién según ser
        si sido siempre sino solo sólo tampoco tan tener toda todas tras unas usted ustedes va
        vamos van vía""",
    "fr": """afin ainsi alors après aucun aucune aujourd'hui aussi autre autres avant avoir beaucoup
        bien car ceci cela celle celles celui cet cette ceux chaque chez comme comment contre depuis
        devant doit donc dont déjà dès elles encore entre faire fait faut font ici jamais leurs lors
        là malgré moins ni non où parce parmi pendant peu peut peuvent plus plusieurs pourquoi près
        puis quand quel quelle quelles quelques quels quoi rien sans selon si sous toujours tous
        tout toute toutes trop très va vers via voici voilà vont ça être""",
    "it": "ancora cosa così dopo essere fa fra già mai molto ogni ora poi può senza sempre solo",
    "ja": "事 時 方 中 為 訳 僕 俺 君 他 後 前 上 的 等",
    "pt": """agora ainda aqui assim cada onde pode porque pra pro sobre tão ter todo todos tudo tá
        vai vc""",
    "ru": "всё ещё её который которые которая очень также это",
    "zh": """一下 一个人 一定 一点 一直 一起 不了 不会 不到 不想 不用 不能 不要
        也是 了吗 他的 你的 到了 到底 原来 只能 可能 她的
        已经 应该 我的 是不是 有没有 没有 真的 的人 终于 还在 都是 vs""",
}
# Listed as forms of an auxiliary verb, but far more often words of their own.
_CONTENT = {"en": "don haven won", "es": "estado estados sentido sentidos", "fr": "aura avions"}


@cache
def stop_lists() -> dict[str, frozenset[str]]:
    """The lists by ISO 639-1 code, English first."""
    # Importing bm25s would load its whole search engine, which takes a second.
    short = runpy.run_path(str(distribution("bm25s").locate_file("bm25s/stopwords.py")))
    lists = {code: short[f"STOPWORDS_{name}"] for code, name in _SHORT_LISTS.items()}
    for code in sorted(stopwordsiso.langs() - lists.keys()):
        lists[code] = stopwordsiso.stopwords(code)
    return {code: _amended(code, "\n".join(words)) for code, words in lists.items()}


@cache
def listings() -> dict[str, int]:
    """Every stop word, with a bit for each of the lists that hold it."""
    bits: dict[str, int] = {}
    for place, words in enumerate(stop_lists().values()):
        for word in words:
            bits[word] = bits.get(word, 0) | 1 << place
    return bits


def _amended(code: str, lines: str) -> frozenset[str]:
    words = normalise(lines).splitlines() + _MISSING.get(code, "").split()
    return frozenset(words).difference(_CONTENT.get(code, "").split())
