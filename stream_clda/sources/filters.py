"""The language and keyword filters."""

import re

from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Post

# A letter or digit of a script that puts spaces between words; these all lie before Thai.
_SPACED = r"[^\W_\u0e00-\U0010ffff]"


class PostFilter:
    def __init__(self, options: ReadOptions) -> None:
        self._languages = {_language(tag) for tag in options.languages}
        pattern = "|".join(map(_whole_word, options.keywords))
        self._keywords = re.compile(pattern, re.IGNORECASE) if pattern else None

    def keep(self, posts: list[Post]) -> list[Post]:
        """A post that states no language passes the language filter."""
        if wanted := self._languages:
            posts = [post for post in posts if not post.lang or _language(post.lang) in wanted]
        if keywords := self._keywords:
            posts = [post for post in posts if keywords.search(post.text)]
        return posts


def _language(tag: str) -> str:
    return tag.replace("_", "-").partition("-")[0].lower()


def _whole_word(keyword: str) -> str:
    before = f"(?<!{_SPACED})" if re.match(_SPACED, keyword[:1]) else ""
    after = f"(?!{_SPACED})" if re.match(_SPACED, keyword[-1:]) else ""
    return before + re.escape(keyword) + after
