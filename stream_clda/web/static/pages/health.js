// Health: is the stream keeping up, and where did every item go?

import { get } from "../api.js";
import { PLAIN } from "../colours.js";
import { csvButton } from "../csv.js";
import { h } from "../dom.js";
import { capital, count, duration, moment, plural } from "../format.js";
import { go, link } from "../route.js";
import { seriesChart, seriesDownloads } from "../series.js";
import { settingList } from "../settings.js";
import { table } from "../table.js";
import { card, figures, meter, nothing, pageHead, pager } from "../widgets.js";
import { allWindows } from "../windows.js";

const PAGE_SIZE = 25;
const OUTCOMES = {
  modelled: "In a fitted segment",
  pending: "Waiting for a fit",
  empty: "No usable word",
  duplicates: "Sent before",
  rejected: "Could not be read or used",
  deleted: "Removed, or replaced by an edit",
  ignored: "Not a post, such as a like",
};

export async function drawHealth({ options }, { simulated }) {
  const offset = Number(options.offset ?? 0);
  const [status, windows, rejections] = await Promise.all([
    get("status"),
    allWindows(),
    get("rejections", { offset, limit: PAGE_SIZE }),
  ]);
  const lead = status.updated
    ? `The writer last reported on ${moment(status.updated)}.`
    : "No stream is running.";
  return [
    pageHead(
      "Health",
      lead,
      h("a.button", { href: "metrics" }, "Metrics"),
      h("a.button", { href: "openapi.json" }, "API"),
    ),
    pace(simulated ? { ...status, lag: null } : status),
    windows.length > 0 && volume(windows),
    accounts(status),
    rejected(rejections, offset),
  ];
}

/** The report's account of how its model was made. */
export async function drawSettings() {
  const status = await get("status");
  return [
    pageHead("Settings", "The same posts, settings and seed give the same local topics."),
    accounts(status),
  ];
}

const pace = (status) =>
  figures([
    ["Throughput", count(status.updated && status.posts_per_second), "posts a second"],
    [
      "Lag",
      duration(status.lag),
      status.lag === null ? "only for a stream in real time" : "behind the clock",
    ],
    ["Watermark", moment(status.watermark), status.settings.timezone],
    [
      "Waiting for a fit",
      plural(status.unfitted_segments, "segment"),
      plural(status.pending, "post"),
    ],
    ["Last fit", duration(status.fit_seconds), "for one segment"],
  ]);

function volume(windows) {
  const posts = windows.map((each) => each.posts);
  const timeline = { windows, series: [{ id: "", label: "All posts", share: [], posts }] };
  const onpoint = (_, { start }) => go(link("now", { window: start }));
  return card(
    { title: "Posts in each window", tools: seriesDownloads("volume", timeline) },
    h(
      ".low",
      null,
      seriesChart(timeline, {
        label: "Posts in each window",
        measure: "posts",
        colour: () => PLAIN,
        onpoint,
      }),
    ),
  );
}

function accounts(status) {
  const rows = Object.keys(OUTCOMES).map((outcome) => ({ outcome, items: status[outcome] }));
  const columns = [
    {
      name: "Outcome",
      cell: ({ outcome }) => [
        h("b", null, capital(outcome)),
        h("p.muted.small", null, OUTCOMES[outcome]),
      ],
    },
    {
      name: "Part",
      kind: "life",
      cell: ({ items }) => meter(items / (status.received || 1), "var(--accent)"),
    },
    { name: "Items", kind: "number", cell: ({ items }) => count(items) },
  ];
  return h(
    ".columns",
    null,
    card(
      {
        key: "items",
        title: `${plural(status.received, "item")} received`,
        tools: csvButton("items", () => rows),
      },
      table(columns, rows),
    ),
    card({ title: "Model settings" }, settingList(status.settings)),
  );
}

function rejected({ items, total }, offset) {
  const columns = [
    {
      name: "Where",
      kind: "anywhere",
      cell: ({ source, place }) => [place, h("p.muted.small", null, source)],
    },
    {
      name: "Reason",
      kind: "anywhere",
      cell: ({ reason, excerpt }) => [
        reason,
        excerpt && h("p.small", null, h("code", null, excerpt)),
      ],
    },
  ];
  return card(
    {
      title: "Rejected records",
      note: total > 0 && "Newest first.",
      tools: total > 0 && csvButton("rejected", () => items),
    },
    total ? table(columns, items) : nothing("Nothing was rejected."),
    pager(total, offset, PAGE_SIZE),
  );
}
