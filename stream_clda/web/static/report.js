// Starts the offline report.

import { h } from "./dom.js";
import { moment } from "./format.js";
import { drawSettings } from "./pages/health.js";
import { READING } from "./pages/reading.js";
import { startShell } from "./shell.js";

const PAGES = {
  ...READING,
  now: { ...READING.now, title: "Overview" },
  settings: { title: "Settings", draw: drawSettings },
};

startShell(PAGES, ({ at, settings }) =>
  h("span.muted.small", null, `Report${at ? ` up to ${moment(at)}` : ""} · seed ${settings.seed}`),
);
