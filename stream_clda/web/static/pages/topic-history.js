// How one topic came to be: its local topics, changing words, events and relatives.

import { get, isReport } from "../api.js";
import { csvButton } from "../csv.js";
import { h } from "../dom.js";
import { count, percent, shown, windowName } from "../format.js";
import { link } from "../route.js";
import { table } from "../table.js";
import { badge, card, folded, menu, nothing, pager, topicLink, wordLine } from "../widgets.js";
import { windowChoices } from "../windows.js";
import { postsLink } from "./news.js";

const WINDOWS_A_PAGE = 12;
const SHOWN_AT_FIRST = 6;

export async function localTopics(topic, options) {
  const offset = Number(options.offset ?? 0);
  const { items, total } = offset
    ? await get(`topics/${topic.id}/local-topics`, { offset })
    : topic.local_topics;
  const rows = items.map((row, place) => ({
    ...row,
    id: `${row.segment} ${row.local}`,
    opens: row.start !== items[place - 1]?.start,
  }));
  const posts = (row) => postsLink(count(row.posts), topic.id, row.start, row.group || null);
  const columns = [
    {
      name: "Window",
      kind: "window",
      cell: (row) => row.opens && h("b", null, windowName(row.start)),
    },
    {
      name: "Words",
      cell: (row) => [row.group && [badge("group", row.group), " "], wordLine(row.words, 8)],
    },
    { name: "Share", kind: "number wide-only", cell: (row) => percent(row.share) },
    { name: "Posts", kind: "number", cell: posts },
  ];
  const records = () => items.map((row) => ({ ...row, words: row.words.join(" ") }));
  return card(
    {
      title: "Local topics",
      note: "What each window's own model found, newest first.",
      tools: csvButton(`topic-${topic.id}-local`, records),
    },
    h(".local-topics", null, table(columns, rows)),
    !isReport && pager(total, offset, WINDOWS_A_PAGE),
  );
}

export async function wordChange({ id, curve, change: usual }, { before, after }) {
  const change = before || after ? await get(`topics/${id}/word-change`, { before, after }) : usual;
  const choices = windowChoices(curve.windows.filter((_, place) => curve.series[0].share[place]));
  if (choices.length < 2) return null;
  const chooser = (label, option) =>
    isReport
      ? h("b", null, windowName(change[option]))
      : menu(label, option, change[option], choices);
  const words = (name, kind) =>
    h(
      "li",
      null,
      h("h3.small.muted", null, name),
      h(
        ".chips",
        null,
        change[kind].map((word) => h(`span.chip.${kind}`, null, shown(word))),
      ),
      !change[kind].length && h("span.muted", null, "None"),
    );
  return card(
    { title: "Changing words" },
    h(
      ".inline-form",
      null,
      chooser("Earlier window", "before"),
      h("span", null, "→"),
      chooser("Later window", "after"),
    ),
    h(
      "ul.lines",
      null,
      words("Entered", "entered"),
      words("Left", "left"),
      words("Stayed", "stayed"),
    ),
  );
}

export function relatives({ parent, children, absorbed, related }) {
  const line = (topic) =>
    h(
      "li.weighed",
      null,
      topicLink(topic),
      h("span.number.muted.small", null, topic.weight.toFixed(2)),
    );
  const kinds = [
    ["Split from", parent ? [parent] : []],
    ["Split into", children],
    ["Merged in", absorbed],
    ["Similar", related],
  ].filter(([, topics]) => topics.length);
  return card(
    { title: "Related topics", note: "With the cosine of their words." },
    kinds.map(([name, topics]) => [
      h("h3.small.muted.subhead", null, name),
      folded(topics.map(line), SHOWN_AT_FIRST),
    ]),
    !kinds.length && nothing("No other topic shares its words."),
  );
}

export function lifeEvents({ id, events }) {
  const other = (event) => (event.topic === id ? event.related : event.topic);
  const line = (event) =>
    h(
      "li.weighed",
      null,
      h(
        "span",
        null,
        badge(event.kind),
        " ",
        other(event) &&
          h("a.small", { href: link(`topic/${other(event)}`) }, `topic ${other(event)}`),
      ),
      h("span.muted.small.nowrap", null, windowName(event.time)),
    );
  return (
    events.length > 0 && card({ title: "Life events" }, folded(events.map(line), SHOWN_AT_FIRST))
  );
}
