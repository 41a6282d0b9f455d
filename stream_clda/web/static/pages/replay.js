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

export async function drawReplay({ options }, { settings, at }) {
  const [now, windows] = await Promise.all([get("now"), allWindows({ at: null })]);
  if (!windows.length) return waiting(now);
  const jobs = !options.run && (await replayJobs(windows, settings));
  return [
    pageHead(
      "Replay",
      "See the model as it was known then, or model the stored posts again with other settings.",
    ),
    windows[0].start && [player(windows, at), !now.waiting && highlights(now)],
    h(jobs ? ".main-and-side" : ".stack", null, themes(now), jobs),
  ];
}

function player(windows, known) {
  const place = Math.max(
    windows.findIndex(({ end }) => end === known),
    0,
  );
  const { start, posts } = windows[place];
  const slider = h("input", {
    type: "range",
    max: windows.length - 1,
    value: place,
    "aria-label": "Time",
    "aria-valuetext": windowName(start),
    oninput: ({ target }) => {
      adjust({ at: windows[target.value].end });
      pause();
    },
  });
  const position = `Window ${count(place + 1)} of ${count(windows.length)} · ${plural(posts, "post")}`;
  return h(
    "section.card.player",
    null,
    h(
      "button.primary",
      { onclick: () => (timer ? pause() : play(windows, place)) },
      timer ? "Pause" : "Play",
    ),
    h("div", null, h("h2", null, windowName(start)), h("p.muted.small", null, position)),
    h(
      ".track",
      null,
      sparkline(
        windows.map((each) => each.posts),
        "var(--accent)",
      ),
      slider,
    ),
    h("a.small", { href: link("timeline", { at: windows[place].end }) }, "The timeline then"),
  );
}

/** From the newest window it starts over. */
function play(windows, from) {
  let place = from === windows.length - 1 ? 0 : from + 1;
  const advance = () => {
    if (place < windows.length && currentRoute().page === "replay")
      adjust({ at: windows[place++].end });
    else pause();
  };
  timer = setInterval(advance, STEP_TIME);
  advance();
  refresh();
}

function pause() {
  clearInterval(timer);
  timer = null;
  refresh();
}
