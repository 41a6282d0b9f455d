// Tables, and sorting them by the address.

import { h } from "./dom.js";
import { changed, currentRoute } from "./route.js";

/**
 * A column is {name, cell, kind, sort}. `kind` is its classes, such as "number" or "wide-only".
 * `sort` names the field that its heading sorts by, with "-" before it for largest first.
 */
export function table(columns, rows, usualSort) {
  const order = currentRoute().options.sort ?? usualSort;
  const line = (row) =>
    h(
      "tr",
      { "data-key": row.id },
      columns.map(({ cell, kind }) => h("td", { class: kind }, cell(row))),
    );
  const head = h(
    "tr",
    null,
    columns.map((column) => heading(column, order)),
  );
  return h(
    ".scrolls",
    null,
    h("table", null, h("thead", null, head), h("tbody", null, rows.map(line))),
  );
}

const fieldOf = (order) => order.replace(/^-/, "");

function heading({ name, kind, sort }, order) {
  if (!sort) return h("th", { class: kind, scope: "col" }, name);
  const [chosen, descending] = [fieldOf(sort) === fieldOf(order), order.startsWith("-")];
  const next = chosen ? (descending ? fieldOf(order) : `-${order}`) : sort;
  return h(
    "th",
    { class: kind, scope: "col", "aria-sort": chosen && (descending ? "descending" : "ascending") },
    h("a", { href: changed({ sort: next, offset: null }) }, name),
  );
}

export function sorted(rows, order) {
  const [field, sign] = [fieldOf(order), order.startsWith("-") ? -1 : 1];
  const compare = (a, b) => (typeof a === "number" ? a - b : String(a).localeCompare(b));
  return rows.toSorted((a, b) => sign * compare(a[field], b[field]));
}
