// Starting a replay with other settings, and following it.

import { get, send } from "../api.js";
import { h, submitting } from "../dom.js";
import { count, moment } from "../format.js";
import { link } from "../route.js";
import { settingName, settingValue } from "../settings.js";
import { report } from "../toast.js";
import { badge, card, meter } from "../widgets.js";
import { windowChoices } from "../windows.js";

const CHANGEABLE = ["window", "local_topics", "global_topics", "iterations", "seed"];

export async function replayJobs(windows, settings) {
  const replays = await get("replays");
  const running = replays.some(({ job }) => job.state === "running");
  const list = h(
    "ul.lines",
    { "data-changing": running },
    replays.map((each) => replay(each, settings)),
  );
  return h(
    ".stack",
    null,
    replays.length > 0 && card({ title: "Replays" }, list),
    card(
      { title: "Model again", note: "The live run goes on untouched." },
      form(windows, settings),
    ),
  );
}

function form(windows, settings) {
  const range = (label, name, whole) => {
    const choices = [["", whole], ...windowChoices(windows, name)];
    const option = ([value, text]) => h("option", { value, "data-key": value }, text);
    return h("label", null, label, h("select", { name }, choices.map(option)));
  };
  const setting = (name) =>
    h(
      "label",
      null,
      settingName(name),
      h("input", { name, placeholder: settingValue(name, settings[name]) }),
    );
  return h(
    "form.fields",
    { onsubmit: submitting(start) },
    windows[0].start && [range("From", "start", "The start"), range("To", "end", "The newest")],
    CHANGEABLE.map(setting),
    h("button.primary", null, "Start replay"),
  );
}

function start(fields) {
  const given = Object.entries(fields)
    .map(([name, text]) => [name, text.trim()])
    .filter(([, text]) => text);
  const typed = given.map(([name, text]) => [
    name,
    name !== "window" && /^\d+$/.test(text) ? Number(text) : text,
  ]);
  const started = send("replays", Object.fromEntries(typed));
  report(started.then(({ run }) => ({ message: `Started replay ${run}.` })));
}

/** How a replay differs from the live run. */
export function describe({ settings, start, end }, live) {
  const changes = CHANGEABLE.filter((name) => settings[name] !== live[name]).map(
    (name) => `${settingName(name)} ${settingValue(name, settings[name])}`,
  );
  const range = start ? `${moment(start)} to ${moment(end)}` : "All posts";
  return `${changes.join(" · ") || "The same settings"} · ${range}`;
}

function replay({ run, job, finished }, live) {
  const onclick = () => report(send(`replays/${run}`, undefined, "DELETE"));
  const context = { run: null, at: null };
  return h(
    "li.replay",
    { "data-key": run },
    h(".spread", null, h("h3", null, `Replay ${run}`), badge(job.state)),
    h("p.muted.small", null, describe(job, live)),
    job.state === "running" && [
      meter(finished / job.posts, "var(--accent)"),
      h("p.muted.small", null, `${count(finished)} of ${count(job.posts)} posts`),
    ],
    job.error && h("p.failed.small", null, job.error),
    h(
      ".row",
      null,
      finished > 0 && [
        h("a.button", { href: link(`compare/${run}`, context) }, "Compare"),
        h("a.button", { href: link("now", { ...context, run }) }, "Open"),
      ],
      h("button", { onclick, "aria-label": `Delete replay ${run}` }, "Delete"),
    ),
  );
}
