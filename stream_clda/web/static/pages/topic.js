// Topic: one global topic in full.

import { get, isReport } from "../api.js";
import { themeColour, topicColour } from "../colours.js";
import { csvButton } from "../csv.js";
import { h } from "../dom.js";
import { count, moment, percent, plural, postText, shown, windowName } from "../format.js";
import { original } from "../post-list.js";
import { go, link } from "../route.js";
import { legend, MEASURES, measureIn, seriesChart, seriesDownloads } from "../series.js";
import { badge, card, dot, figures, meter, nothing, pageHead, toggle } from "../widgets.js";
import { groupName } from "./groups.js";
import { postsLink } from "./news.js";
import { editing } from "./topic-edits.js";
import { lifeEvents, localTopics, relatives, wordChange } from "./topic-history.js";

export async function drawTopic({ id, options }, { settings }) {
  const topic = await get(`topics/${encodeURIComponent(id)}`);
  const [locals, change, edits, groups] = await Promise.all([
    localTopics(topic, options),
    topic.first_seen && wordChange(topic, options),
    !isReport && !options.run && !options.at && editing(topic),
    !isReport && settings.segment_by && get("groups/timeline", { topic: topic.id }),
  ]);
  const main = [
    topic.first_seen && curve(topic, options),
    groups && (topic.first_seen ? byGroup : groupShares)(groups, topic, settings, options),
    locals,
    examples(topic),
  ];
  return [
    head(topic, id, edits),
    summary(topic),
    h(
      ".main-and-side",
      null,
      h(".stack", null, main),
      h(".stack", null, words(topic), change, relatives(topic), lifeEvents(topic), edits),
    ),
  ];
}

function head(topic, asked, editable) {
  const title = h("span.topic", null, dot(topicColour(topic.id)), h("span", null, topic.label));
  const lead = [
    badge(topic.hidden ? "hidden" : topic.state),
    ` Topic ${topic.id}, in the theme `,
    h("a", { href: link("timeline", { by: "topic", theme: topic.theme }) }, topic.theme_label),
    asked !== topic.id && `. Topic ${asked} was merged into it.`,
  ];
  return pageHead(
    title,
    lead,
    editable &&
      h("button", { onclick: () => document.querySelector("input[name=label]").focus() }, "Edit"),
    !isReport && h("a.button", { href: link(`posts/${topic.id}`) }, "Read the posts"),
  );
}

function summary(topic) {
  const times = [
    ["Born", windowName(topic.first_seen)],
    ["Peak", postsLink(windowName(topic.peak), topic.id, topic.peak)],
    ["Last seen", windowName(topic.last_seen)],
  ];
  return figures([
    ["Posts", count(topic.posts)],
    ["Share now", percent(topic.share)],
    ...(topic.first_seen ? times : []),
  ]);
}

function curve(topic, options) {
  const timeline = topic.curve;
  return card(
    {
      title: "Over time",
      note: !isReport && "Click a bar for its posts. Drag to zoom, double-click to go back.",
      tools: [toggle("measure", MEASURES), seriesDownloads(`topic-${topic.id}`, timeline)],
    },
    seriesChart(timeline, {
      label: "This topic over time",
      measure: measureIn(options),
      colour: () => topicColour(topic.id),
      onpoint: (_, { start }) => isReport || go(link(`posts/${topic.id}`, { window: start })),
    }),
  );
}

function byGroup({ windows, series }, topic, { segment_by: field }, options) {
  const timeline = {
    windows,
    series: series.map((each) => ({ ...each, label: groupName(each.id) })),
  };
  const colour = (each) => themeColour(timeline.series.indexOf(each) + 2);
  return card(
    { title: `By ${field}`, tools: seriesDownloads(`topic-${topic.id}-groups`, timeline) },
    seriesChart(timeline, {
      label: "This topic in each group",
      measure: measureIn(options),
      style: "lines",
      colour,
      onpoint: ({ id }, { start }) => go(link(`posts/${topic.id}`, { window: start, group: id })),
    }),
    legend(
      timeline.series.map((each) => ({ label: each.label, colour: colour(each), kind: "group" })),
    ),
  );
}

/** Without windows, each group has one figure and no curve. */
function groupShares({ series }, topic, { segment_by: field }) {
  const rows = series
    .map(({ id, share, posts }) => ({ group: id, share: share[0], posts: posts[0] }))
    .filter(({ share }) => share)
    .sort((a, b) => b.share - a.share);
  const line = ({ group, share }) =>
    h(
      "li.weighed",
      null,
      postsLink(groupName(group), topic.id, null, group),
      h("span.number", null, percent(share)),
      meter(share, topicColour(topic.id)),
    );
  return card(
    {
      title: `By ${field}`,
      note: "Its share of each group's posts.",
      tools: csvButton(`topic-${topic.id}-groups`, () => rows),
    },
    h("ul.lines", null, rows.map(line)),
  );
}

function words(topic) {
  const { weights } = topic;
  const entries = Object.entries(weights).sort(
    ([a], [b]) => topic.words.indexOf(a) - topic.words.indexOf(b),
  );
  const heaviest = Math.max(...Object.values(weights));
  const line = ([word, weight]) =>
    h(
      "li",
      null,
      isReport
        ? h("span.clipped", null, shown(word))
        : h("a.clipped", { href: link("search", { q: shown(word) }) }, shown(word)),
      meter(weight / heaviest, topicColour(topic.id)),
      h("span.number.muted.small", null, percent(weight)),
    );
  const tools = csvButton(`topic-${topic.id}-words`, () =>
    entries.map(([word, probability]) => ({ word, probability })),
  );
  return card(
    { title: "Words", note: "Most telling first, with their probability.", tools },
    h("ul.words", null, entries.map(line)),
  );
}

function examples(topic) {
  const posts = topic.examples;
  const example = ({ text, time, url }) =>
    h(
      "li.post",
      null,
      h("p", { dir: "auto" }, postText(text)),
      h(".row.muted.small", null, time && h("span", null, moment(time)), original(url)),
    );
  return card(
    {
      title: "Typical posts",
      tools: !isReport && postsLink(`All ${plural(topic.posts, "post")}`, topic.id),
    },
    posts.length
      ? h("ul.lines", null, posts.map(example))
      : nothing("No post of this topic is stored."),
  );
}
