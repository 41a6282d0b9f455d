// Starts the web view, and redraws it when the state changes.

import { get } from "./api.js";
import { h } from "./dom.js";
import { drawCompare } from "./pages/compare.js";
import { drawHealth } from "./pages/health.js";
import { drawPosts } from "./pages/posts.js";
import { READING } from "./pages/reading.js";
import { drawReplay } from "./pages/replay.js";
import { drawSearch } from "./pages/search.js";
import { currentRoute, refresh } from "./route.js";
import { startShell } from "./shell.js";

const POLL_TIME = 1000;
const LIVE_FOR = 30000; // after the last change

// Lists of posts follow nothing: they would move while they are read.
const PAGES = {
  ...READING,
  posts: { tab: "topics", draw: drawPosts },
  search: { title: "Search", draw: drawSearch },
  replay: { title: "Replay", draw: drawReplay, follows: "sequence" },
  compare: { tab: "replay", draw: drawCompare },
  health: { title: "Health", draw: drawHealth, follows: "version" },
};
const PULSES = { live: "Live", quiet: "Up to date", lost: "Reconnecting" };

let [polled, pulse, changedAt] = [null, "quiet", -Infinity];

const indicator = () => h(`span.pulse.${pulse}`, null, PULSES[pulse]);
const drawnFrom = startShell(PAGES, indicator);

/** `[data-changing]` marks a part that changes with no write to the state, such as a replay's bar. */
function isStale(about) {
  const follows = PAGES[currentRoute().page]?.follows;
  const drawn = drawnFrom();
  return !drawn || about[follows] !== drawn[follows] || document.querySelector("[data-changing]");
}

async function poll() {
  const about = await get("about").catch((error) => (error.unreachable ? null : polled));
  if (about && polled && about.version !== polled.version) changedAt = performance.now();
  polled = about ?? polled;
  pulse = !about ? "lost" : performance.now() - changedAt < LIVE_FOR ? "live" : "quiet";
  document.querySelector(".pulse")?.replaceWith(indicator());
  if (about && document.querySelector("main").ariaBusy !== "true" && isStale(about)) refresh();
}

async function keepPolling() {
  if (!document.hidden) await poll();
  setTimeout(keepPolling, POLL_TIME);
}

setTimeout(keepPolling, POLL_TIME);
