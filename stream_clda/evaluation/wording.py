"""Evaluations and comparisons as text for people."""

from collections.abc import Iterable, Iterator, Sequence

from stream_clda.evaluation.matching import ComparedTopic, Comparison
from stream_clda.evaluation.records import Evaluation, Sweep, spelled


def describe_evaluation(found: Evaluation) -> str:
    sample = found.sample
    heading = (
        f"Global topics: {found.topics:,}. Posts scored: {sample.posts:,} of "
        f"{sample.total_posts:,}. Segments: {sample.segments:,} of {sample.total_segments:,}."
    )
    blocks = [heading, _table(_figures(found)), *(_sweep(found.sweep) if found.sweep else ())]
    return "\n\n".join(filter(None, [*blocks, "\n".join(found.notes)]))


def _figures(found: Evaluation) -> list[Sequence[str]]:
    held_out = f"on {found.scored_tokens:,} held-out tokens; lower is better"
    return [
        ("Perplexity", _figure(found.perplexity, ",.1f"), held_out),
        ("  unigram", _figure(found.unigram_perplexity, ",.1f"), "the same with no topics"),
        ("NPMI", _figure(found.npmi), "how much a topic's words go together; 0 is chance, 1 best"),
        ("Diversity", _figure(found.diversity), "the share of all topics' top words that differ"),
        ("Stability", _figure(found.stability), "the share of top words that another seed finds"),
    ]


def _sweep(sweep: Sweep) -> Iterator[str]:
    local_rows = [
        (spelled(each.local_topics), _figure(each.perplexity, ",.1f"), _mark(each.recommended))
        for each in sweep.local_trials
    ]
    yield _table([("L", "Perplexity"), *local_rows])
    global_rows = [
        (
            spelled(each.global_topics),
            str(each.found),
            *map(_figure, (each.npmi, each.diversity, each.closeness, each.score)),
            _mark(each.recommended),
        )
        for each in sweep.global_trials
    ]
    if global_rows:
        yield _table([("K", "Found", "NPMI", "Diversity", "Closeness", "Score"), *global_rows])
    yield f"To use these: stream-clda replay --into NEW_DIR {' '.join(sweep.options)}"


def describe_comparison(found: Comparison, name_a: str, name_b: str) -> str:
    means = f"Mean Jaccard {_figure(found.mean_jaccard)}, Sørensen-Dice {_figure(found.mean_dice)}."
    pairs = [
        (_figure(pair.jaccard), _figure(pair.dice), _named(pair.a), _named(pair.b))
        for pair in found.pairs
    ]
    blocks = (
        [_table([("Jaccard", "Dice", name_a, name_b), *pairs]), f"Pairs: {len(pairs):,}. {means}"]
        if pairs
        else ["No topic of one state shares a word with a topic of the other."]
    )
    for name, topics in ((name_a, found.only_a), (name_b, found.only_b)):
        if topics:
            blocks.insert(-1, "\n".join([f"Only in {name}:", *(f"  {_named(t)}" for t in topics)]))
    return "\n\n".join(blocks)


def _named(topic: ComparedTopic) -> str:
    return f"{topic.id} {topic.label}"


def _figure(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def _mark(recommended: bool) -> str:
    return "recommended" * recommended


def _table(rows: Iterable[Sequence[str]]) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    lines = Console(width=1000).render_lines(table, pad=False)
    return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)
