"""Text to word counts, beside scikit-learn's CountVectorizer and a plain polars pipeline."""

import time
from collections import defaultdict
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from benchmarks.corpora import read_posts
from benchmarks.harness import print_table, run
from stream_clda.text.tokens import tokenise

# Each corpus, with how much of a post's time names its segment.
MONTH, YEAR, CENTURY = 7, 4, 2
CORPORA = {
    "congress_2020": MONTH,
    "stocknet_tweets": MONTH,
    "crisislex_t26": MONTH,
    "sotu_paragraphs": CENTURY,
    "nips_1987_1999": YEAR,
    "weibo_2024h1_zh": MONTH,
}


def ours(texts: list[str], langs: list[str | None]) -> None:
    tokenise(texts, langs).counts()


def scikit_learn(texts: list[str], _: list[str | None]) -> None:
    CountVectorizer(stop_words="english").fit_transform(texts)


def polars(texts: list[str], _: list[str | None]) -> None:
    text = pl.col("text").str.normalize("NFKC").str.to_lowercase()
    words = text.str.replace_all(r"https?://\S+|@\w+", " ").str.extract_all(r"\p{L}{2,}")
    table = pl.DataFrame({"text": texts}).select(words).with_row_index().explode("text")
    kept = table.filter(~pl.col("text").is_in(list(ENGLISH_STOP_WORDS)))
    kept.group_by("index", pl.col("text").cast(pl.Categorical)).len()


def posts_a_second(count_words, segments: list[list[dict]]) -> float:
    """One pass, by CPU time, so that nothing is gained from having seen the same posts."""
    inputs = [([p["text"] for p in posts], [p.get("lang") for p in posts]) for posts in segments]
    count_words(["Load the compiled code"], [None])
    started = time.process_time()
    for texts, langs in inputs:
        count_words(texts, langs)
    return sum(map(len, segments)) / (time.process_time() - started)


def row(shared: Path, name: str) -> list[object]:
    segments = defaultdict(list)
    for post in read_posts(shared, name):
        segments[post["time"][: CORPORA[name]]].append(post)
    parts = list(segments.values())
    speeds = [posts_a_second(each, parts) for each in (ours, polars, scikit_learn)]
    return [name, sum(map(len, parts)), len(parts), *speeds]


def main(shared: Path, quick: bool) -> None:
    print_table(
        "Text to word counts, in posts a CPU second",
        ["Corpus", "Posts", "Segments", "stream-clda", "polars", "CountVectorizer"],
        (row(shared, name) for name in (["crisislex_t26"] if quick else CORPORA)),
    )
    print("\nThe peers do less: they find no languages, decode no entities and cut no Chinese.")


if __name__ == "__main__":
    run(main)
