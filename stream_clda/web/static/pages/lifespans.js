// One sortable row for each topic's life.

import { get, isReport } from "../api.js";
import { topicColour } from "../colours.js";
import { csvButton } from "../csv.js";
import { count, windowName } from "../format.js";
import { sparkline } from "../sparkline.js";
import { sorted, table } from "../table.js";
import { badge, card, pager, topicLink } from "../widgets.js";
import { postsLink } from "./news.js";

const [PAGE_SIZE, USUAL_SORT] = [30, "-posts"];

const when = (time) => (time ? windowName(time) : "–");

const COLUMNS = [
  { name: "Topic", kind: "name", sort: "label", cell: (row) => topicLink(row) },
  { name: "Share", kind: "life", cell: (row) => sparkline(row.curve, topicColour(row.id)) },
  { name: "Born", kind: "nowrap", sort: "-first_seen", cell: (row) => when(row.first_seen) },
  {
    name: "Peak",
    kind: "nowrap",
    sort: "-peak",
    cell: (row) => postsLink(when(row.peak), row.id, row.peak),
  },
  { name: "Faded", kind: "nowrap", sort: "-last_seen", cell: (row) => when(row.faded) },
  { name: "State", kind: "wide-only", cell: (row) => badge(row.state) },
  {
    name: "Posts",
    kind: "number",
    sort: "-posts",
    cell: (row) => postsLink(count(row.posts), row.id),
  },
];

const flat = ({ topic, faded, curve }) => ({ ...topic, faded, curve });

/** A report holds all of its rows, and a server gives one page. */
async function pageOf(sort, offset) {
  if (isReport) {
    const { items } = await get("lifespans");
    return [sorted(items.map(flat), sort).slice(offset, offset + PAGE_SIZE), items.length];
  }
  const order = { order: sort.replace(/^-/, ""), descending: sort.startsWith("-") };
  const { items, total } = await get("lifespans", { ...order, offset, limit: PAGE_SIZE });
  return [items.map(flat), total];
}

export async function lifespans(options) {
  const offset = Number(options.offset ?? 0);
  const [rows, total] = await pageOf(options.sort ?? USUAL_SORT, offset);
  return card(
    { title: "Lifespans", note: "When each topic was born, peaked and faded.", tools: topicsCsv() },
    table(COLUMNS, rows, USUAL_SORT),
    pager(total, offset, PAGE_SIZE),
  );
}

export function topicsCsv() {
  const record = (topic) => ({ ...topic, words: topic.words.join(" ") });
  return csvButton("topics", async () => (await get("topics")).map(record));
}
