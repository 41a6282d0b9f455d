// The small parts that pages are made of.

import { topicColour } from "./colours.js";
import { h } from "./dom.js";
import { count, shown } from "./format.js";
import { changed, currentRoute, go, link } from "./route.js";

export const pageHead = (title, lead, ...controls) =>
  h(
    ".spread.page-head",
    null,
    h("div", null, h("h1", null, title), h("p.muted", null, lead)),
    h(".row", null, controls),
  );

export function card({ title, note, tools, key = title }, ...content) {
  const heading = h("div", null, h("h2", null, title), note && h("p.muted.small", null, note));
  const head = h(".spread.card-head", null, heading, h(".row", null, tools));
  return h("section.card", { "data-key": key }, head, content);
}

export const blank = (title, ...lines) =>
  h(
    ".card.blank",
    null,
    h("h1", null, title),
    lines.map((line) => line && h("p.muted", null, line)),
  );

export const nothing = (text) => h("p.nothing", null, text);
export const badge = (kind, text = kind) => h(`span.badge.${kind}`, null, text);
export const dot = (colour, kind) =>
  h("span.dot", { style: `--colour:${colour}`, "data-kind": kind });
export const wordLine = (words, most) => words.slice(0, most).map(shown).join("\u00a0· ");

export const topicLink = ({ id, label }, options) =>
  h(
    "a.topic",
    { href: link(`topic/${id}`, options) },
    dot(topicColour(id)),
    h("span", null, label),
  );

/** A bar whose length is `part`, from 0 to 1. */
export const meter = (part, colour) =>
  h("span.meter", { style: `--colour:${colour};--part:${(100 * part).toFixed(1)}%` });

/** A list of which only the first few lines show until it is opened. */
export function folded(lines, first) {
  const rest = lines.slice(first);
  return [
    h("ul.lines", null, lines.slice(0, first)),
    rest.length > 0 &&
      h(
        "details",
        null,
        h("summary.small", null, `${rest.length} more`),
        h("ul.lines", null, rest),
      ),
  ];
}

/** Figures as [name, value, note]. */
export function figures(rows) {
  const figure = ([name, value, note]) =>
    h("div", null, h("dt", null, name), h("dd", null, value), note && h("dd.note", null, note));
  return h("dl.figures", null, rows.map(figure));
}

/** Links that set one option of the address. `choices` maps values to names; the first is usual. */
export function toggle(option, choices, cleared = {}) {
  const current = currentRoute().options[option] ?? Object.keys(choices)[0];
  const choice = ([value, name]) =>
    h(
      "a",
      {
        href: changed({ ...cleared, [option]: value }),
        "aria-current": value === current && "true",
      },
      name,
    );
  return h(".toggle", null, Object.entries(choices).map(choice));
}

/** A menu that sets one option of the address. `choices` are [value, name]; "" removes it. */
export function menu(label, option, current, choices, cleared = {}) {
  const onchange = ({ target }) => go(changed({ ...cleared, [option]: target.value || null }));
  const choice = ([value, name]) =>
    h("option", { value, selected: value === (current ?? "") }, name);
  return h("select", { "aria-label": label, onchange }, choices.map(choice));
}

/** A button-like link that stays focusable when there is nowhere to go. */
export const step = (text, label, href) =>
  h(
    "a.button",
    { href: href || changed({}), "aria-label": label, "aria-disabled": !href && "true" },
    text,
  );

export function pager(total, offset, size, option = "offset") {
  if (!offset && total <= size) return null;
  const end = Math.min(offset + size, total);
  return h(
    ".spread.pager",
    null,
    h(
      "span.muted.small",
      null,
      `${count(Math.min(offset + 1, end))}–${count(end)} of ${count(total)}`,
    ),
    h(
      ".row",
      null,
      step(
        "Previous",
        "Previous page",
        offset > 0 && changed({ [option]: Math.max(offset - size, 0) }),
      ),
      step("Next", "Next page", end < total && changed({ [option]: end })),
    ),
  );
}
