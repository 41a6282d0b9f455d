// Compare: a replay's topics beside the live run's.

import { get } from "../api.js";
import { topicColour } from "../colours.js";
import { csvButton } from "../csv.js";
import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { link } from "../route.js";
import { table } from "../table.js";
import { card, figures, meter, nothing, pageHead, pager, topicLink, wordLine } from "../widgets.js";
import { describe } from "./replay-jobs.js";

const [PAGE_SIZE, MOST_UNPAIRED] = [30, 20];

const index = (value) => value?.toFixed(2) ?? "–";

export async function drawCompare({ id: run, options }, { settings }) {
  const [found, replays] = await Promise.all([
    get(`replays/${encodeURIComponent(run)}/comparison`),
    get("replays"),
  ]);
  const { job } = replays.find((each) => each.run === Number(run));
  return [
    pageHead(
      `Replay ${run} and the live run`,
      describe(job, settings),
      job.state === "running" &&
        h("span.badge.running", { "data-changing": true }, "still running"),
      h("a.button", { href: link("now", { run }) }, "Open the replay"),
    ),
    figures([
      ["Paired topics", count(found.pairs.length), "greedily, by their top 20 words"],
      ["Mean Jaccard", index(found.mean_jaccard), "1 means the same words"],
      ["Mean Sørensen–Dice", index(found.mean_dice), "1 means the same words"],
    ]),
    pairs(found.pairs, run, Number(options.offset ?? 0)),
    h(
      ".columns",
      null,
      unpaired("Only in the live run", found.only_a),
      unpaired("Only in the replay", found.only_b, run),
    ),
  ];
}

function pairs(rows, run, offset) {
  const closeness = ({ a, jaccard }) =>
    h(".measured", null, h("span.number", null, index(jaccard)), meter(jaccard, topicColour(a.id)));
  const columns = [
    { name: "Live run", kind: "name", cell: ({ a }) => topicLink(a) },
    { name: "Replay", kind: "name", cell: ({ b }) => topicLink(b, { run }) },
    { name: "Jaccard", cell: closeness },
    { name: "Dice", kind: "number wide-only", cell: ({ dice }) => index(dice) },
    {
      name: "Shared words",
      kind: "muted small wide-only",
      cell: ({ shared }) => wordLine(shared, 6),
    },
  ];
  const record = ({ a, b, jaccard, dice }) => ({
    live: a.id,
    live_label: a.label,
    replay: b.id,
    replay_label: b.label,
    jaccard,
    dice,
  });
  return card(
    {
      title: "Pairs",
      note: "The closest first.",
      tools: csvButton("pairs", () => rows.map(record)),
    },
    rows.length
      ? table(columns, rows.slice(offset, offset + PAGE_SIZE))
      : nothing("No two topics share a word."),
    pager(rows.length, offset, PAGE_SIZE),
  );
}

function unpaired(title, topics, run) {
  const line = (topic) =>
    h(
      "li.weighed",
      null,
      topicLink(topic, { run }),
      h("span.number.muted", null, plural(topic.posts, "post")),
    );
  return card(
    { title, note: topics.length > MOST_UNPAIRED && `The largest of ${count(topics.length)}.` },
    topics.length
      ? h("ul.lines", null, topics.slice(0, MOST_UNPAIRED).map(line))
      : nothing("Every topic has a pair."),
  );
}
