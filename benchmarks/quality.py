"""Are the topics coherent and stable, and are the life events true? Default settings throughout."""

import csv
import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.corpora import read_posts, referee
from benchmarks.harness import CLI, measure, print_table, run
from stream_clda.engine.fit import fit_segment
from stream_clda.engine.merger import Merger
from stream_clda.sources import simulated
from stream_clda.sources.simulated_subjects import STEADY, VISITING
from stream_clda.store.state import Store
from topics_schema.decisions import Event
from topics_schema.models import LocalModel, SegmentId
from topics_schema.posts import Post
from topics_schema.settings import ModelSettings

NEWS = ["impeachment", "coronavirus", "floyd", "postal", "barrett"]
NEWS += ["lewis", "census", "beirut", "soleimani", "ginsburg"]
DATED_NEWS = ["floyd", "barrett", "postal"]
THIN_STREAMS = [("stocknet_tweets", "1w"), ("sotu_paragraphs", "1y")]
PLANTED_SHARE = 0.02
ALARMS = ("born", "surging")

Rows = list[dict[str, str]]


def main(shared: Path, quick: bool) -> None:
    congress(shared, seeds=2 if quick else 3)
    thin_streams(shared, THIN_STREAMS[-1:] if quick else THIN_STREAMS)
    months = defaultdict(list)
    for post in read_posts(shared, "congress_2020"):
        months[post["time"][:7]].append(Post(str(post["id"]), 0, post["text"]))
    rows = [simulated_births(size, 2 if quick else 20) for size in (500, 1500)]
    rows += real_births(shared, list(months.values()), quick)
    header = ["Stream", "Planted", "Born in their window", "Steady windows", "False alarms"]
    print_table("New subjects with 2% of a window's posts", header, rows)


def exported(shared: Path, corpus: str, *options: str) -> dict[str, Rows]:
    with TemporaryDirectory() as folder:
        state, source = Path(folder, "state"), shared / "data" / "corpora" / f"{corpus}.jsonl.gz"
        measure([*CLI, "run", source, "--state", state, *options])
        measure([*CLI, "export", "--state", state, "--out", folder])
        names = "global_topics", "events", "prevalence", "segments"
        return {name: _rows(Path(folder, f"{name}.csv")) for name in names}


def _rows(path: Path) -> Rows:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def coherences(shared: Path, corpus: str, runs: Sequence[dict[str, Rows]]) -> list[float]:
    texts = [post["text"] for post in read_posts(shared, corpus)]
    bags = referee(shared).bag_of_words(texts, ENGLISH_STOP_WORDS)
    shown = ([row["words"].split() for row in tables["global_topics"]] for tables in runs)
    return [referee(shared).coherence_of_words(words, *bags) for words in shown]


def unassigned(tables: dict[str, Rows]) -> str:
    assigned = sum(int(row["posts"]) for row in tables["global_topics"])
    return f"{1 - assigned / sum(int(row['posts']) for row in tables['segments']):.1%}"


def leads(word: str, row: dict[str, str]) -> bool:
    return any(word in term.split("_") for term in row["words"].split()[:5])


def shared_words(topics: Rows, others: Rows) -> float:
    """The share of a topic's top ten that its best match has, weighted by posts."""
    tops, other_tops = ([set(r["words"].split()[:10]) for r in rows] for rows in (topics, others))
    best = [max(len(top & other) for other in other_tops) / 10 for top in tops]
    return fmean(best, [int(row["posts"]) for row in topics])


def congress(shared: Path, seeds: int) -> None:
    options = [("--window", "1mo", "--seed", str(seed)) for seed in range(seeds)]
    runs = [exported(shared, "congress_2020", *each) for each in options]
    rows = []
    for seed, npmi in enumerate(coherences(shared, "congress_2020", runs)):
        topics, events = runs[seed]["global_topics"], runs[seed]["events"]
        missed = [word for word in NEWS if not any(leads(word, row) for row in topics)]
        dates = [
            ", ".join(
                f"{e['kind']} {e['time'][:7]}"
                for e in events
                if e["kind"] in ALARMS and leads(w, e)
            )
            for w in DATED_NEWS
        ]
        rows.append([seed, len(topics), unassigned(runs[seed]), npmi, ", ".join(missed), *dates])
    header = ["Seed", "Topics", "Unassigned", "NPMI", "Missed, of ten events", *DATED_NEWS]
    print_table("congress_2020 by month", header, rows)
    pairs = combinations(enumerate(tables["global_topics"] for tables in runs), 2)
    rows = [[f"{a} and {b}", shared_words(x, y), shared_words(y, x)] for (a, x), (b, y) in pairs]
    print_table("Top ten words that two seeds share", ["Seeds", "First's", "Second's"], rows)


def thin_streams(shared: Path, streams: list[tuple[str, str]]) -> None:
    rows = []
    for corpus, window in streams:
        tables = exported(shared, corpus, "--window", window)
        starts = sorted(row["start"] for row in tables["segments"])
        ends = [starts[len(starts) * quarter // 4 - 1] for quarter in range(1, 5)]
        known = [sum(row["first_seen"] <= end for row in tables["global_topics"]) for end in ends]
        [npmi] = coherences(shared, corpus, [tables])
        rows.append(
            [f"{corpus}, {window}", len(starts), str(known)[1:-1], unassigned(tables), npmi]
        )
    header = ["Stream", "Windows", "Topics after each quarter", "Unassigned", "NPMI"]
    print_table("Thin streams", header, rows)


def fit(window: int, posts: list[Post], seed: int = 0) -> LocalModel:
    return fit_segment(SegmentId(window, window + 1), 1, posts, ModelSettings(seed=seed), 2).model


def alarms(models: Sequence[LocalModel]) -> list[Event]:
    """The births and surges after the first window."""
    with TemporaryDirectory() as folder, Store(Path(folder), writable=True) as store:
        merger = Merger(store)
        for model in models:
            with store.transaction():
                store.log.append(merger.merge([model]))
        return [event for event in store.log.events.scan() if event.kind in ALARMS and event.time]


def plant(history: list[LocalModel], posts: list[Post], planted: list[Post], seed: int = 0) -> bool:
    """Whether a topic is born whose first five words are mostly the planted posts' own."""
    own, usual = ([post.text.lower() for post in part] for part in (planted, posts))

    def is_own(term: str) -> bool:
        word = term.split("_")[0]
        return sum(word in text for text in own) > sum(word in text for text in usual)

    window = len(history)
    events = alarms([*history, fit(window, posts + planted, seed)])
    born = [event for event in events if (event.time, event.kind) == (window, "born")]
    return any(sum(map(is_own, event.words[:5])) >= 3 for event in born)


def simulated_births(size: int, seeds: int) -> list[object]:
    found = false = 0
    few = round(PLANTED_SHARE * size)
    for seed in range(seeds):
        mix = dict.fromkeys(STEADY, 1.0)
        history = [fit(w, simulated.window_posts(mix, w, size, seed), seed) for w in range(11)]
        usual = simulated.window_posts(mix, 11, size - few, seed)
        visit = simulated.window_posts({VISITING[seed % len(VISITING)]: 1.0}, 12, few, seed)
        found += plant(history, usual, visit, seed)
        false += len(alarms(history))
    return [f"Simulated, {size:,} posts a window", seeds, found, 10 * seeds, false]


def real_births(shared: Path, months: list[list[Post]], quick: bool) -> list[list[object]]:
    """Each crisis is planted in a month. The steady stream is the whole year, shuffled."""
    crises = defaultdict(list)
    for post in read_posts(shared, "crisislex_t26"):
        crises[post["label"]].append(Post(str(post["id"]), 0, post["text"]))
    planted = list(crises.values())[:: 4 if quick else 1]
    year = [post for month in months for post in month]
    random.Random(0).shuffle(year)
    rows: list[list[object]] = []
    for size in (3000,) if quick else (3000, len(year) // len(months)):
        samples = [random.Random(0).sample(month, min(size, len(month))) for month in months]
        history = [fit(window, posts) for window, posts in enumerate(samples)]
        found = 0
        for number, crisis in enumerate(planted):
            month = 1 + number % (len(months) - 1)
            few = random.Random(0).sample(crisis, round(PLANTED_SHARE * len(samples[month])))
            found += plant(history[:month], samples[month], few)
        false = len(alarms([fit(w, year[w * size : (w + 1) * size]) for w in range(11)]))
        rows.append(
            [f"congress_2020, up to {size:,} posts a month", len(planted), found, 10, false]
        )
    return rows


if __name__ == "__main__":
    run(main)
