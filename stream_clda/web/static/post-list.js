// Posts, with their words coloured by topic.

import { topicColour } from "./colours.js";
import { csvButton } from "./csv.js";
import { h } from "./dom.js";
import { count, moment, plural, postText } from "./format.js";
import { changed } from "./route.js";
import { badge, card, nothing, step, topicLink } from "./widgets.js";

export const PAGE_SIZE = 20;

export const original = (url) =>
  url && h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Original ↗");

function span({ text, topic, match }, labels) {
  if (!topic && !match) return postText(text);
  const style = topic && `--colour:${topicColour(topic)}`;
  return h(match ? "mark" : "span.word", { style, title: labels.get(topic) }, text);
}

function post({ id, time, url, group, topic, weight, repeats, spans }, labels) {
  return h(
    "li.post",
    { "data-key": `${id} ${time}` },
    h(
      "p",
      { dir: "auto" },
      spans.map((each) => span(each, labels)),
    ),
    h(
      ".row.muted.small",
      null,
      time && h("span", null, moment(time)),
      group && badge("group", group),
      repeats > 1 && badge("repeats", `×${count(repeats)} alike`),
      labels.has(topic) && [
        topicLink({ id: topic, label: labels.get(topic) }),
        h("span", { title: "The topic's weight in this post" }, `${Math.round(100 * weight)}%`),
      ],
      original(url),
    ),
  );
}

/** `topics` gives the labels. */
export function postList(page, offset, topics) {
  const labels = new Map(topics.map(({ id, label }) => [id, label]));
  const records = () => page.items.map(({ spans, ...columns }) => columns);
  return card(
    {
      key: "posts",
      title: plural(page.total, "post"),
      note: "Each word has its topic's colour. Repeats are shown once.",
      tools: csvButton("posts", records),
    },
    h(
      "ul.lines.posts",
      null,
      page.items.map((each) => post(each, labels)),
    ),
    !page.items.length && nothing("There are no stored posts here."),
    (offset > 0 || page.next_offset) && pages(offset, page.next_offset),
  );
}

/** The number of pages is unknown, since repeats are collapsed as pages are read. */
function pages(offset, next) {
  const onclick = ({ target }) => target.matches("a") && target.closest(".card").scrollIntoView();
  return h(
    ".spread.pager",
    { onclick },
    h("span.muted.small", null, `Page ${Math.floor(offset / PAGE_SIZE) + 1}`),
    h(
      ".row",
      null,
      step(
        "Previous",
        "Previous page",
        offset > 0 && changed({ offset: Math.max(offset - PAGE_SIZE, 0) }),
      ),
      step("Next", "Next page", next && changed({ offset: next })),
    ),
  );
}
