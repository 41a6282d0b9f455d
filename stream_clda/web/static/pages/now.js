// Now: what changed in one window.

import { get, isReport } from "../api.js";
import { h } from "../dom.js";
import { percent, plural, windowName } from "../format.js";
import { changed } from "../route.js";
import { badge, blank, card, menu, nothing, pageHead, step, topicLink } from "../widgets.js";
import { allWindows, windowChoices } from "../windows.js";
import { highlights, themes } from "./news.js";

const [EARLIER_EVENTS, OPEN_TOPICS] = [8, 5];

export const waiting = (now) => blank("No topics yet", now.waiting, "This page updates by itself.");

export async function drawNow({ options }, { live }) {
  const [now, windows] = await Promise.all([get("now", { window: options.window }), allWindows()]);
  if (now.waiting) return waiting(now);
  const topics = now.themes.flatMap((theme) => theme.topics);
  const lead = [
    plural(now.window.posts, "post"),
    `${plural(topics.length, "topic")} in ${plural(now.themes.length, "theme")}`,
  ];
  return [
    pageHead(
      windowName(now.window.start),
      lead.join(" · "),
      now.window.start && picker(now, windows, options),
    ),
    now.window.start ? await news(now, live && !isReport && !now.next && !options.at) : themes(now),
  ];
}

function picker({ window, previous, next }, windows, options) {
  const choices = [["", "Newest window"], ...windowChoices(windows)];
  const to = (start) => start && changed({ window: start });
  return [
    step("←", "Previous window", to(previous)),
    menu("Window", "window", options.window && window.start, choices),
    step("→", "Next window", to(next)),
  ];
}

async function news(now, isStreaming) {
  const earlier = await get("events", { end: now.window.start, limit: EARLIER_EVENTS });
  const side = [
    (now.provisional || isStreaming) && openWindow(now.provisional),
    earlierNews(earlier.items),
  ];
  return [highlights(now), h(".main-and-side", null, themes(now), h(".stack", null, side))];
}

/** It keeps its place between windows, so that the page does not jump. */
function openWindow(shares) {
  const line = (topic) =>
    h(
      "li.weighed",
      { "data-key": topic.id },
      topicLink(topic),
      h("span.number.muted", null, `≈ ${percent(topic.weight)}`),
    );
  const note = shares
    ? `${windowName(shares.window.start)} · ${plural(shares.window.posts, "post")} so far`
    : "Waiting for its first estimate.";
  return card(
    { title: "Open window", note, tools: badge("provisional") },
    h("ul.lines.estimates", null, shares?.topics.slice(0, OPEN_TOPICS).map(line)),
    h("p.muted.small", null, "From known topics. New ones show when it closes."),
  );
}

function earlierNews(events) {
  const line = ({ id, kind, time, label, current_topic: topic }) =>
    h(
      "li.weighed",
      { "data-key": id },
      topic ? topicLink({ id: topic, label }) : h("span", null, label),
      badge(kind),
      h("span.muted.small.when", null, windowName(time)),
    );
  return card(
    { title: "Earlier news" },
    events.length
      ? h("ul.lines", null, events.map(line))
      : nothing("Nothing happened before this window."),
  );
}
