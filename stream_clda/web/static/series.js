// Turns a timeline from the API into a chart, and into rows for a CSV file.

import { chart, imageButton, inert } from "./chart.js";
import { csvButton } from "./csv.js";
import { h } from "./dom.js";
import { wallClock, wallTime, windowName } from "./format.js";
import { dot } from "./widgets.js";

const MOST_BARS = 2500; // past this many, areas draw much faster
const BAR_WIDTH = 0.82;

const HOVER = { share: "%{y:.1%} of the window", posts: "%{y:,} posts" };

function shape(style, windows, colour, crowded) {
  if (style === "lines") {
    const mode = windows.length > 100 ? "lines" : "lines+markers";
    return { type: "scatter", mode, line: { color: colour, width: 2 }, marker: { size: 5 } };
  }
  if (crowded) {
    const line = { color: colour, width: 0, shape: "hv" }; // steps, so that a gap stays empty
    return { type: "scatter", mode: "lines", stackgroup: "all", line, fillcolor: colour };
  }
  const { start, end } = windows.at(-1) ?? {};
  const width = start ? BAR_WIDTH * Math.max(wallClock(end) - wallClock(start), 1) : undefined;
  const seam = windows.length > 60 ? 0 : 0.6;
  return { type: "bar", width, marker: { color: colour, line: { width: seam } } };
}

/**
 * `colour(series)` gives a series' colour. `onpoint(series, window)` is told of a click, and
 * `onzoom(start, end)` of the windows that were dragged over.
 */
export function seriesChart(
  { windows, series },
  { label, measure = "share", style, colour, onpoint, onzoom },
) {
  const names = windows.map(({ start }) => windowName(start));
  const x = windows.map(({ start }, place) => (start ? wallTime(start) : names[place]));
  const crowded = series.length > 1 && series.length * windows.length > MOST_BARS;
  const data = series.map((each) => ({
    ...shape(style, windows, colour(each), crowded),
    name: inert(each.label),
    x,
    y: each[measure],
    customdata: names,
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
  const entry = ({ label, colour, href }, place) =>
    h(
      href ? "a.topic" : "span.topic",
      { href, ...handlers(place) },
      dot(colour),
      h("span", null, label),
    );
  return h(".legend", null, entries.map(entry));
}

export const MEASURES = { share: "Share", posts: "Posts" };
export const measureIn = (options) => (options.measure === "posts" ? "posts" : "share");
