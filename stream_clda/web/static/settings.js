// The model's settings, for people to read.

import { h } from "./dom.js";
import { capital, shown } from "./format.js";

const UNSET = { segment_by: "none", stop_words: "none added" };

export const settingName = (name) => capital(shown(name)).replace("Kmeans", "K-means");

export function settingValue(name, value) {
  const text = Array.isArray(value) ? value.join(", ") : String(value ?? "");
  return text || (UNSET[name] ?? "auto");
}

export function settingList(settings) {
  const line = ([name, value]) =>
    h(
      "li.weighed",
      null,
      h("span.muted", null, settingName(name)),
      h("b", null, settingValue(name, value)),
    );
  return h("ul.lines", null, Object.entries(settings).map(line));
}
