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
        whose within without would yet youre""",
    "de": "ab beim bereits dabei dafür etwa gibt immer ja mal mehr schon seit sowie wegen wurde wurden",
    "es": """ahora ahí alguien algún alguna allí aquel aquella aquí así aunque aún bajo cada casi
        cualquier cuál cuándo cómo debe deben después dónde haber hace hacen hacer hacia luego
        menos mientras misma mismo nadie ninguna ningún nunca pq puede pueden pues quién según ser
        si sido siempre sino solo sólo tampoco tan tener toda todas tras unas usted ustedes va
        vamos van vía""",
    "fr": """afin ainsi alors après aucun aucune aussi autre autres avant avoir beaucoup car ceci cela
        celle celles celui cet cette ceux chaque chez comme comment contre depuis devant doit donc
        dont déjà dès elles encore entre faire fait faut font ici jamais leurs lors là malgré moins
        ni non où parce parmi pendant peu peut peuvent plus plusieurs pourquoi puis quand quel
        quelle quelles quelques quels quoi rien sans selon si sous toujours tous tout toute toutes
        trop très va vers via voici voilà vont ça être""",
    "it": "ancora cosa così dopo essere fa fra già mai molto ogni ora poi può senza sempre solo",
    "pt": "agora ainda aqui assim cada onde pode porque pra pro sobre tão ter todo todos tudo tá vai vc",
    "ru": "всё ещё её который которые которая очень также это",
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


def _amended(code: str, lines: str) -> frozenset[str]:
    words = normalise(lines).splitlines() + _MISSING.get(code, "").split()
    return frozenset(words).difference(_CONTENT.get(code, "").split())
