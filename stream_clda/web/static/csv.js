// Saves rows as a CSV file.

import { h } from "./dom.js";

/** A spreadsheet would run text that starts like a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

function save(name, records) {
  const rows = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  h("a", { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}

/** `records` gives the rows as objects, when asked. */
export function csvButton(name, records) {
  const onclick = async () => save(name, await records());
  return h(
    "button.quiet",
    { type: "button", "aria-label": `Download ${name} as CSV`, onclick },
    "↓ CSV",
  );
}
