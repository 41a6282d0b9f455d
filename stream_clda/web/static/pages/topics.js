// Topics: every global topic, to filter and sort.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count, percent, plural, shown } from "../format.js";
import { adjust } from "../route.js";
import { sorted, table } from "../table.js";
import { badge, card, menu, nothing, pageHead, pager, topicLink, wordLine } from "../widgets.js";
import { topicsCsv } from "./lifespans.js";
import { postsLink } from "./news.js";
import { waiting } from "./now.js";

const [PAGE_SIZE, USUAL_SORT] = [50, "-share"];

const stateOf = (topic) => (topic.hidden ? "hidden" : topic.state);

const COLUMNS = [
  {
    name: "Topic",
    sort: "label",
    cell: (topic) => [
      topicLink(topic),
      h("p.muted.small.wide-only", null, wordLine(topic.words, 10)),
    ],
  },
  { name: "State", kind: "wide-only", sort: "state", cell: (topic) => badge(stateOf(topic)) },
  { name: "Share now", kind: "number", sort: "-share", cell: (topic) => percent(topic.share) },
  {
    name: "Posts",
    kind: "number",
    sort: "-posts",
    cell: ({ id, posts }) => postsLink(count(posts), id),
  },
];

function matches(topic, { state, filter = "" }) {
  const text = shown([topic.label, ...topic.words].join(" ")).toLowerCase();
  return (state ? stateOf(topic) === state : !topic.hidden) && text.includes(filter.toLowerCase());
}

export async function drawTopics({ options }) {
  const topics = await get("topics", { hidden: true });
  if (!topics.length) return waiting(await get("now"));
  const rows = sorted(
    topics.filter((each) => matches(each, options)),
    options.sort ?? USUAL_SORT,
  );
  const offset = Number(options.offset ?? 0);
  return [
    pageHead("Topics", "Every global topic, dormant ones too.", filters(topics, options)),
    card(
      { key: "topics", title: plural(rows.length, "topic"), tools: topicsCsv() },
      rows.length
        ? table(COLUMNS, rows.slice(offset, offset + PAGE_SIZE), USUAL_SORT)
        : nothing("No topic matches."),
      pager(rows.length, offset, PAGE_SIZE),
    ),
  ];
}

function filters(topics, { state, filter }) {
  const states = [...new Set(topics.map(stateOf))].sort().map((name) => [name, name]);
  const oninput = ({ target }) => adjust({ filter: target.value || null, offset: null });
  return [
    h("input", {
      type: "search",
      value: filter,
      placeholder: "Filter by word",
      "aria-label": "Filter by word",
      oninput,
    }),
    menu("State", "state", state, [["", "Any state"], ...states], { offset: null }),
  ];
}
