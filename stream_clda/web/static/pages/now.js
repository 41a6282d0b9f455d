// Now: what changed in one window.

import { get } from "../api.js";
import { h } from "../dom.js";
import { plural, windowName } from "../format.js";
import { changed } from "../route.js";
import { blank, menu, pageHead, step } from "../widgets.js";
import { allWindows, windowChoices } from "../windows.js";
import { highlights, openWindow, themes } from "./news.js";

export const waiting = (now) => blank("No topics yet", now.waiting, "This page updates by itself.");

export async function drawNow({ options }) {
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
    now.window.start && highlights(now),
    h(
      now.provisional ? ".main-and-side" : ".stack",
      null,
      themes(now),
      now.provisional && openWindow(now.provisional),
    ),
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
