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

// Lists of posts follow nothing: they would move while they are read.
const PAGES = {
  ...READING,
  posts: { tab: "topics", draw: drawPosts },
  search: { title: "Search", draw: drawSearch },
  replay: { title: "Replay", draw: drawReplay, follows: "sequence" },
  compare: { tab: "replay", draw: drawCompare },
  health: { title: "Health", draw: drawHealth, follows: "version" },
};
const PULSES = { live: "Live", quiet: "Up to date", lost: "No answer" };

function indicator(about) {
  const pulse = about === null ? "lost" : about.live ? "live" : "quiet";
  return h(`span.pulse.${pulse}`, null, PULSES[pulse]);
}

const drawnFrom = startShell(PAGES, indicator);

/** `[data-changing]` marks a part that changes with no write to the state, such as a replay's bar. */
function isStale(about) {
  const follows = PAGES[currentRoute().page]?.follows;
  const drawn = drawnFrom();
  return !drawn || about[follows] !== drawn[follows] || document.querySelector("[data-changing]");
}

/** Redrawing would shut a menu that the reader has open. */
const isOccupied = () => document.querySelector("main[aria-busy=true], :is(select:open)");

async function poll() {
  const about = await get("about").catch(() => null);
  document.querySelector(".pulse")?.replaceWith(indicator(about));
  if (about && !isOccupied() && isStale(about)) refresh();
}

async function keepPolling() {
  if (!document.hidden) await poll();
  setTimeout(keepPolling, POLL_TIME);
}

setTimeout(keepPolling, POLL_TIME);
