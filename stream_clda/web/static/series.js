// Turns a timeline from the API into a chart, and into rows for a CSV file.

import { chart, imageButton, inert } from "./chart.js";
import { csvButton } from "./csv.js";
import { h } from "./dom.js";
import { wallClock, wallTime, windowName } from "./format.js";
import { dot } from "./widgets.js";

const BAR_WIDTH = 0.82;

const HOVER = { share: "%{y:.1%} of the posts", posts: "%{y:,} posts" };

function shape(style, windows, colour) {
  if (style === "lines") {
    const mode = windows.length > 100 ? "lines" : "lines+markers";
    return { type: "scatter", mode, line: { color: colour, width: 2 }, marker: { size: 5 } };
  }
  const lengths = windows
    .filter(({ start, posts }) => start && posts)
    .map(({ start, end }) => wallClock(end) - wallClock(start));
  const width = BAR_WIDTH * lengths.sort((a, b) => a - b)[lengths.length >> 1] || undefined;
  const seam = windows.length > 60 ? 0 : 0.6;
  return { type: "bar", width, marker: { color: colour, line: { width: seam } } };
}

/**
 * `colour(series)` gives a series' colour. `onpoint(series, window)` is told of a click, and
 * `onzoom(start, end)` of the windows that were dragged over.
 */
export function seriesChart(
  { windows, series, run_length: runLength },
  { label, measure = "share", style, colour, onpoint, onzoom },
) {
  const names = windows.map(({ start }) => windowName(start));
  const x = windows.map(({ start }, place) => (start ? wallTime(start) : names[place]));
  const data = series.map((each) => ({
    ...shape(style, windows, colour(each)),
    name: inert(each.label),
    x,
    y: each[measure],
    customdata: runLength > 1 ? names.map((name) => `${runLength} windows from ${name}`) : names,
    hovertemplate: `<b>${inert(each.label)}</b><br>%{customdata}<br>${HOVER[measure]}<extra></extra>`,
  }));
  const few = windows.length <= 6 && { tickvals: x, ticktext: names };
  const layout = {
    barmode: "stack",
    xaxis: { ...few },
    yaxis: { tickformat: measure === "share" ? "~%" : ",~r" },
  };
  const zoomed = (from, to) => {
    const inside = windows.filter((_, place) => x[place] >= from && x[place] <= to);
    if (inside.length) onzoom(inside[0].start, inside.at(-1).end);
  };
  return chart(label, {
    data,
    layout: { ...layout, uirevision: onzoom ? location.hash : label },
    onpoint: ({ curveNumber, pointIndex }) => {
      if (windows[pointIndex]?.posts) onpoint?.(series[curveNumber], windows[pointIndex]);
    },
    onzoom: onzoom && zoomed,
  });
}

export function seriesDownloads(name, { windows, series }) {
  const rows = ({ id, label, share, posts }) =>
    windows.map(({ start, end }, place) => ({
      start,
      end,
      id,
      label,
      share: share[place],
      posts: posts[place],
    }));
  return [csvButton(name, () => series.flatMap(rows)), imageButton(name)];
}

/** One entry for each series of the chart in the same card. Pointing at one picks it out. */
export function legend(entries) {
  const pick = (place) => (event) =>
    event.target.closest(".card").querySelector("time-chart").pickOut(place);
  const handlers = (place) => ({
    onpointerenter: pick(place),
    onpointerleave: pick(null),
    onfocus: pick(place),
    onblur: pick(null),
  });
  const entry = ({ label, colour, href, kind }, place) =>
    h(
      href ? "a.topic" : "span.topic",
      { href, ...handlers(place) },
      dot(colour, kind),
      h("span", null, label),
    );
  return h(".legend", null, entries.map(entry));
}

export const MEASURES = { share: "Share", posts: "Posts" };
export const measureIn = (options) => (options.measure === "posts" ? "posts" : "share");
