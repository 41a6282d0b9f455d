// Replay: the model as it was known at each window's end.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count, plural, windowName } from "../format.js";
import { adjust, currentRoute, link, refresh } from "../route.js";
import { sparkline } from "../sparkline.js";
import { pageHead } from "../widgets.js";
import { allWindows } from "../windows.js";
import { highlights, themes } from "./news.js";
import { waiting } from "./now.js";
import { replayJobs } from "./replay-jobs.js";

const STEP_TIME = 1200;

let timer = null;

export async function drawReplay({ options }, { settings }) {
  const [now, windows] = await Promise.all([get("now"), allWindows({ at: null })]);
  if (!windows.length) return waiting(now);
  const jobs = !options.run && (await replayJobs(windows, settings));
  return [
    pageHead("Replay", "See the model as it was known then, or model the stored posts again with other settings."),
    windows[0].start && [player(windows), !now.waiting && highlights(now)],
    h(jobs ? ".main-and-side" : ".stack", null, themes(now), jobs),
  ];
}

/** The newest window that had closed at the address's time. */
function placeIn(windows) {
  const { at } = currentRoute().options;
  const place = windows.findLastIndex(({ end }) => !at || Date.parse(end) <= Date.parse(at));
  return Math.max(place, 0);
}

function player(windows) {
  const place = placeIn(windows);
  const { start, posts } = windows[place];
  const slider = h("input", {
    type: "range",
    max: windows.length - 1,
    value: place,
    "aria-label": "Time",
    "aria-valuetext": windowName(start),
    oninput: ({ target }) => adjust({ at: windows[target.value].end }),
  });
  const position = `Window ${count(place + 1)} of ${count(windows.length)} · ${plural(posts, "post")}`;
  return h(
    "section.card.player",
    null,
    h("button.primary", { onclick: () => (timer ? pause() : play(windows)) }, timer ? "Pause" : "Play"),
    h("div", null, h("h2", null, windowName(start)), h("p.muted.small", null, position)),
    h(".track", null, sparkline(windows.map((each) => each.posts), "var(--accent)"), slider),
    h("a.small", { href: link("timeline", { at: windows[place].end }) }, "The timeline then"),
  );
}

function play(windows) {
  const advance = () => {
    const next = windows[placeIn(windows) + 1];
    if (next && currentRoute().page === "replay") adjust({ at: next.end });
    else pause();
  };
  timer = setInterval(advance, STEP_TIME);
  if (placeIn(windows) === windows.length - 1) adjust({ at: windows[0].end });
  refresh();
}

function pause() {
  clearInterval(timer);
  timer = null;
  refresh();
}
