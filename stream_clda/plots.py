"""Figures for notebooks. plotly reads markup in a name, so users' text is escaped."""

from functools import partial
from html import escape
from typing import TYPE_CHECKING

from stream_clda.query.records import Timeline, TopicDetail

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_WORDS = 15
_text = partial(escape, quote=False)


def shares(timeline: Timeline) -> Figure:
    from plotly.graph_objects import Figure

    figure = Figure(_curves(timeline))
    return figure.update_layout(
        template="plotly_white", yaxis={"title": "Share of posts", "tickformat": ".1%"}
    )


def topic(detail: TopicDetail) -> Figure:
    from plotly.subplots import make_subplots

    words = list(detail.weights)[:_WORDS][::-1]
    figure = make_subplots(1, 2, column_widths=[1, 2], subplot_titles=["Words", "Share of posts"])
    figure.add_bar(
        x=[detail.weights[word] for word in words],
        y=[_text(word.replace("_", " ")) for word in words],
        orientation="h",
    )
    figure.add_traces(_curves(detail.curve), rows=1, cols=2)
    figure.update_yaxes(tickformat=".1%", rangemode="tozero", col=2)
    return figure.update_layout(
        template="plotly_white", title=_text(detail.label), showlegend=False
    )


def _curves(timeline: Timeline) -> list[dict[str, object]]:
    starts = [window.start or "all" for window in timeline.windows]
    return [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _text(series.label),
            "x": starts,
            "y": series.share,
        }
        for series in timeline.series
    ]
