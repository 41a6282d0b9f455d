"""Evaluations and comparisons as text for a terminal."""

from stream_clda.cli.layout import print_line, print_table
from stream_clda.evaluation.matching import ComparedTopic, Comparison
from stream_clda.evaluation.records import Evaluation, Sweep, spelled


def print_evaluation(found: Evaluation) -> None:
    sample = found.sample
    print_line(
        f"Global topics: {found.topics:,}. Posts read: {sample.posts:,} of "
        f"{sample.total_posts:,}. Segments: {sample.segments:,} of {sample.total_segments:,}."
    )
    print_line()
    print_table(("Figure", "Value", "Meaning"), _figures(found))
    if found.sweep:
        _print_sweep(found.sweep)
    for note in found.notes:
        print_line()
        print_line(note)


def _figures(found: Evaluation) -> list[tuple[str, str, str]]:
    held_out = f"Of {found.held_out_tokens:,} held-out tokens. Lower is better"
    return [
        ("Perplexity", _figure(found.perplexity, ",.1f"), held_out),
        ("Unigram", _figure(found.unigram_perplexity, ",.1f"), "Perplexity with no topics"),
        ("NPMI", _figure(found.npmi), "Do a topic's words go together? 0 is chance, 1 always"),
        ("Diversity", _figure(found.diversity), "The share of all topics' top words that differ"),
        ("Stability", _figure(found.stability), "The share of top words that another seed finds"),
    ]


def _print_sweep(sweep: Sweep) -> None:
    local_rows = [
        (spelled(each.local_topics), _figure(each.perplexity, ",.1f"), _mark(each.recommended))
        for each in sweep.local_trials
    ]
    global_rows = [
        (
            spelled(each.global_topics),
            str(each.found),
            *map(_figure, (each.npmi, each.diversity, each.closeness, each.score)),
            _mark(each.recommended),
        )
        for each in sweep.global_trials
    ]
    print_line()
    print_table(("L", "Perplexity", ""), local_rows)
    if global_rows:
        print_line()
        print_table(("K", "Found", "NPMI", "Diversity", "Closeness", "Score", ""), global_rows)
    print_line()
    print_line(f"To use these: stream-clda replay --into NEW_DIR {' '.join(sweep.options)}")


def print_comparison(found: Comparison) -> None:
    rows = [
        *((_figure(p.jaccard), _figure(p.dice), _named(p.a), _named(p.b)) for p in found.pairs),
        *(("", "", _named(topic), "(no match)") for topic in found.only_a),
        *(("", "", "(no match)", _named(topic)) for topic in found.only_b),
    ]
    if not rows:
        return print_line("Neither state has a topic yet.")
    print_table(("Jaccard", "Dice", "This state", "The other"), rows)
    print_line()
    return print_line(
        f"Pairs: {len(found.pairs):,}. Unmatched: {len(found.only_a):,} and {len(found.only_b):,}. "
        f"Mean Jaccard: {_figure(found.mean_jaccard)}. Mean Dice: {_figure(found.mean_dice)}."
    )


def _named(topic: ComparedTopic) -> str:
    return f"{topic.id} {topic.label}"


def _figure(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def _mark(recommended: bool) -> str:
    return "recommended" * recommended
