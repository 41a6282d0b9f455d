// Posts: those that one topic leads.

import { get } from "../api.js";
import { h } from "../dom.js";
import { plural, windowName } from "../format.js";
import { PAGE_SIZE, postList } from "../post-list.js";
import { changed } from "../route.js";
import { card, menu, pageHead, topicLink } from "../widgets.js";
import { windowChoices } from "../windows.js";
import { groupName } from "./groups.js";

export async function drawPosts({ id, options }) {
  const { window, group, offset = 0 } = options;
  const [page, { windows, series }, topics] = await Promise.all([
    get(`topics/${encodeURIComponent(id)}/posts`, { window, group, offset, limit: PAGE_SIZE }),
    get("timeline", { by: "topic", topic: id }),
    get("topics", { hidden: true }),
  ]);
  const [topic] = series;
  const present = windows.filter(
    (each, place) => each.start && (topic.posts[place] || each.start === window),
  );
  const controls = [
    group !== undefined &&
      h("a.button", { href: changed({ group: null, offset: null }) }, `${groupName(group)} ✕`),
    present.length > 0 &&
      menu("Window", "window", window, [["", "All windows"], ...windowChoices(present)], {
        offset: null,
      }),
  ];
  const when = window ? windowName(window) : "All windows, newest first";
  return [
    pageHead(topicLink(topic), `${when}. The most typical posts come first.`, controls),
    h(".main-and-side", null, postList(page, Number(offset), topics), key(page, topics)),
  ];
}

/** The topics whose colours show on this page. */
function key({ items }, topics) {
  const words = Map.groupBy(
    items.flatMap(({ spans }) => spans),
    (span) => span.topic,
  );
  const size = ({ id }) => words.get(id).length;
  const seen = topics.filter(({ id }) => words.has(id)).sort((a, b) => size(b) - size(a));
  const line = (topic) =>
    h(
      "li.weighed",
      null,
      topicLink(topic),
      h("span.number.muted.small", null, plural(size(topic), "word")),
    );
  return (
    seen.length > 0 &&
    card({ title: "Colours on this page" }, h("ul.lines", null, seen.slice(0, 12).map(line)))
  );
}
