"""The public corpora and the referee that the benchmarks share, from the `--shared` folder."""

import importlib.util
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS


@cache
def referee(shared: Path):
    """The module that counts words and scores topics in the same way for every library."""
    spec = importlib.util.spec_from_file_location("referee", shared / "tools" / "referee.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def read_posts(shared: Path, name: str) -> list[dict]:
    """The posts of one corpus, such as `congress_2020`."""
    return referee(shared).read_posts(shared / "data" / "corpora" / f"{name}.jsonl.gz")


def count_words(shared: Path, texts, min_docs: int = 3) -> sparse.csr_matrix:
    """Documents x words, without English stop words."""
    return referee(shared).bag_of_words(texts, ENGLISH_STOP_WORDS, min_docs)[0]


@cache
def tweet_texts(shared: Path) -> list[str]:
    """What US Congress accounts tweeted in March 2020."""
    posts = read_posts(shared, "congress_2020")
    return [post["text"] for post in posts if post["time"].startswith("2020-03")]


def tweets(shared: Path) -> sparse.csr_matrix:
    """A month of tweets."""
    return count_words(shared, tweet_texts(shared))


def nips(shared: Path) -> sparse.csr_matrix:
    """The NIPS papers of 1996 to 1999."""
    papers = read_posts(shared, "nips_1987_1999")
    return count_words(shared, [paper["text"] for paper in papers if paper["time"] >= "1996"])


def ap(shared: Path) -> sparse.csr_matrix:
    """2,246 Associated Press articles."""
    lines = (shared / "data" / "bag-of-words" / "ap.dat").read_text().splitlines()
    entries = [
        (row, *map(int, pair.split(":")))
        for row, line in enumerate(lines)
        for pair in line.split()[1:]
    ]
    rows, words, counts = np.array(entries).T
    return sparse.csr_matrix((counts, (rows, words)))


CORPORA = {"Tweets": tweets, "NIPS": nips, "AP": ap}
