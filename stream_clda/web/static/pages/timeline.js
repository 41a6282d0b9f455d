// Timeline: themes and topics over time.

import { get, isReport } from "../api.js";
import { themeColour, topicColour } from "../colours.js";
import { h } from "../dom.js";
import { moment, windowName } from "../format.js";
import { changed, go, link } from "../route.js";
import { legend, MEASURES, measureIn, seriesChart, seriesDownloads } from "../series.js";
import { card, menu, nothing, pageHead, toggle } from "../widgets.js";
import { allWindows, windowChoices } from "../windows.js";
import { groupComparison } from "./groups.js";
import { lifespans } from "./lifespans.js";
import { waiting } from "./now.js";

const MOST_BARS = 100;

export async function drawTimeline({ options }, { settings }) {
  const { theme, group, start, end } = options;
  const by = options.by === "topic" ? "topic" : "theme";
  const [timeline, windows, lives, groups] = await Promise.all([
    get("timeline", { by, theme, group, start, end, points: MOST_BARS }),
    allWindows(),
    lifespans(options),
    settings.segment_by && get("groups"),
  ]);
  if (!windows.length) return waiting(await get("now"));
  const lead = "Drag across the chart to zoom. Click a bar to see what is behind it.";
  return [
    pageHead("Timeline", lead, !isReport && filters(windows, groups, options)),
    curves(timeline, by, options),
    groups && groupComparison(groups, settings.segment_by),
    lives,
  ];
}

function filters(windows, groups, { start, end, group }) {
  const named = (each) => [each.group, each.group];
  return [
    groups &&
      menu("Group", "group", group, [
        ["", "All groups"],
        ...groups.groups.filter((g) => g.group).map(named),
      ]),
    windows[0].start && [
      menu("From", "start", start, [["", "From the start"], ...windowChoices(windows)]),
      menu("To", "end", end, [["", "To the newest"], ...windowChoices(windows, "end")]),
    ],
    (start || end) && h("a.button", { href: changed({ start: null, end: null }) }, "Zoom out"),
  ];
}

function curves(timeline, by, options) {
  const { windows, series } = timeline;
  const span = [windows[0], windows.at(-1)].map((each) => windowName(each?.start));
  const title =
    by === "theme" ? "Themes" : options.theme ? "Topics of one theme" : "Largest topics";
  const colour = ({ id }) => (by === "theme" ? themeColour : topicColour)(id);
  const isJoined = timeline.run_length > 1;
  if (isJoined) span[1] = moment(windows.at(-1).end);
  const note =
    [...new Set(span)].join(" to ") + (isJoined ? `, ${timeline.run_length} windows a bar` : "");
  const drawn = seriesChart(timeline, {
    label: `${title} over time`,
    measure: measureIn(options),
    style: options.style,
    colour,
    onpoint: ({ id }, { start, end }) =>
      go(isJoined && !isReport ? changed({ start, end }) : behind(by, id, start, options.group)),
    onzoom: isReport ? null : (start, end) => go(changed({ start, end })),
  });
  const tools = [
    toggle("by", { theme: "Themes", topic: "Topics" }, { theme: null }),
    toggle("measure", MEASURES),
    toggle("style", { stacked: "Stacked", lines: "Lines" }),
    seriesDownloads("timeline", timeline),
  ];
  return card(
    { key: "curves", title, note, tools },
    series.length ? h(".tall", null, drawn) : nothing("No topic falls in this range."),
    legend(
      series.map((each) => ({
        label: each.label,
        colour: colour(each),
        kind: by,
        href: opened(by, each.id),
      })),
    ),
  );
}

function behind(by, id, window, group) {
  if (isReport) return opened(by, id);
  return by === "topic"
    ? link(`posts/${id}`, { window, group })
    : link("now", { window, theme: id });
}

const opened = (by, id) =>
  by === "topic" ? link(`topic/${id}`) : changed({ by: "topic", theme: id });
