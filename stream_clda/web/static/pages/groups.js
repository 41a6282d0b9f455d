// The groups of --segment-by, side by side.

import { topicColour } from "../colours.js";
import { csvButton } from "../csv.js";
import { h } from "../dom.js";
import { percent, plural } from "../format.js";
import { table } from "../table.js";
import { card, meter, topicLink } from "../widgets.js";
import { postsLink } from "./news.js";

export const groupName = (group) => group || "(none)";

export function groupComparison({ topics, groups }, field) {
  const largest = Math.max(...groups.flatMap(({ shares }) => shares));
  const rows = topics.map((topic, place) => ({ ...topic, place }));
  const column = ({ group, posts, shares }) => ({
    name: [h("b", null, groupName(group)), ` · ${plural(posts, "post")}`],
    cell: ({ id, place }) =>
      h(
        ".measured",
        null,
        h("span.number", null, postsLink(percent(shares[place]), id, null, group)),
        meter(shares[place] / largest, topicColour(id)),
      ),
  });
  const records = ({ group, shares }) =>
    rows.map(({ id, label, place }) => ({ group, topic: id, label, share: shares[place] }));
  return card(
    {
      title: `By ${field}`,
      note: "Each topic's share of a group's posts, over all time.",
      tools: csvButton("groups", () => groups.flatMap(records)),
    },
    table(
      [{ name: "Topic", kind: "name", cell: (row) => topicLink(row) }, ...groups.map(column)],
      rows,
    ),
  );
}
