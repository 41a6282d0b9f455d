// One window's news and themes, as the Now and Replay pages show them.

import { isReport } from "../api.js";
import { PLAIN, topicColour } from "../colours.js";
import { csvButton } from "../csv.js";
import { h } from "../dom.js";
import { count, percent, plural, postText } from "../format.js";
import { currentRoute, link } from "../route.js";
import { sparkline } from "../sparkline.js";
import { badge, card, folded, meter, nothing, topicLink, wordLine } from "../widgets.js";

const KINDS = {
  new: ["New", "Nothing new in this window."],
  surging: ["Surging", "No topic is far above its usual share."],
  fading: ["Fading", "No topic is fading."],
  returning: ["Returning", "No dormant topic came back."],
};
const SHOWN_AT_FIRST = 3;
const MOST_OF_A_KIND = 8; // as many as the API gives

/** A count of posts that opens them. */
export const postsLink = (text, topic, window, group) =>
  isReport
    ? h("span", null, text)
    : h("a", { href: link(`posts/${topic}`, { window, group }) }, text);

export function highlights(now) {
  return h(
    ".news",
    null,
    Object.keys(KINDS).map((kind) => column(kind, now)),
  );
}

function column(kind, now) {
  const [[title, quiet], found] = [KINDS[kind], now[kind]];
  const items = found.map((each) => highlight(each, now));
  return h(
    `section.card.${kind}`,
    null,
    h(
      "h2",
      null,
      title,
      h("span.muted", null, found.length, found.length === MOST_OF_A_KIND && "+"),
    ),
    found.length ? folded(items, SHOWN_AT_FIRST) : nothing(quiet),
  );
}

/** A topic that has gone has no posts here, so its link opens the earlier ones. */
function size(topic, shares, window) {
  const earlier = shares.findLast(Boolean) ?? 0;
  const [text, share, start] = topic.window_posts
    ? [plural(topic.window_posts, "post"), percent(topic.share), window.start]
    : ["0 posts", `was ${percent(earlier)}`, null];
  return h(
    "span.small",
    null,
    postsLink(text, topic.id, start),
    h("span.muted", null, ` · ${share}`),
  );
}

function highlight({ topic, sparkline: shares, quotation }, { window }) {
  return h(
    "li.highlight",
    { "data-key": topic.id },
    topicLink(topic),
    h(".spread", null, size(topic, shares, window), sparkline(shares, topicColour(topic.id))),
    quotation && h("blockquote", { dir: "auto" }, postText(quotation.text)),
  );
}

export function themes(now) {
  const largest = Math.max(...now.themes.map(({ share }) => share));
  const rows = (theme) =>
    theme.topics.map(({ id, label, share, window_posts: posts, words }) => ({
      theme: theme.label,
      topic: id,
      label,
      share,
      posts,
      words: words.join(" "),
    }));
  return card(
    {
      title: "Themes",
      note: "Each with its share of the window and its posts. Open one to see its topics.",
      tools: csvButton("themes", () => now.themes.flatMap(rows)),
    },
    now.themes.map((each) => theme(each, largest, now)),
    !now.themes.length && nothing("This window has too few posts to form a topic."),
  );
}

function theme({ id, label, share, posts, topics }, largest, now) {
  return h(
    "details.theme",
    { "data-key": id, open: currentRoute().options.theme === id },
    h(
      "summary.theme-row",
      null,
      h("b", null, label, " ", members(topics)),
      sparkline(now.theme_sparklines[id], PLAIN),
      h(
        "span.parts",
        null,
        topics.map((topic) => part(topic, largest)),
      ),
      h("span.number", null, percent(share)),
      h("span.number.muted", null, count(posts)),
    ),
    h(
      "ul",
      null,
      topics.map((each) => member(each, largest, now)),
    ),
  );
}

const part = ({ id, share }, largest) =>
  h("span", { style: `background:${topicColour(id)};width:${(100 * share) / largest}%` });
const members = (topics) => h("span.muted.small.nowrap", null, plural(topics.length, "topic"));

/** A topic's state is today's, so it is left out of an earlier window. */
function member(topic, largest, { window, next }) {
  const state = !next && topic.state !== "active" && badge(topic.state);
  return h(
    "li.theme-row",
    { "data-key": topic.id },
    h(
      "div",
      null,
      topicLink(topic),
      " ",
      state,
      h("p.muted.small.clipped", null, wordLine(topic.words, 10)),
    ),
    meter(topic.share / largest, topicColour(topic.id)),
    h("span.number", null, percent(topic.share)),
    h("span.number", null, postsLink(count(topic.window_posts), topic.id, window.start)),
  );
}
