// Renaming, hiding and merging a topic.

import { get, send } from "../api.js";
import { h, submitting } from "../dom.js";
import { report } from "../toast.js";
import { card } from "../widgets.js";

const undo = (text) => h("button", { type: "button", onclick: () => report(send("undo")) }, text);

export async function editing(topic) {
  const [topics, edits] = await Promise.all([get("topics"), get("edits", { limit: 1 })]);
  const edit = (action) => (body) =>
    report(send(`topics/${topic.id}/${action}`, body), undo("Undo"));
  const others = topics
    .filter(({ id }) => id !== topic.id)
    .sort((a, b) => a.label.localeCompare(b.label));
  const [last] = edits.items;
  return card(
    { title: "Edit", note: "Edits last through refits, and can be undone." },
    h(
      ".stack",
      null,
      h(
        "form.inline-form",
        { onsubmit: submitting(edit("rename")) },
        h("input", {
          name: "label",
          placeholder: topic.label,
          required: true,
          maxlength: 120,
          "aria-label": "New label",
        }),
        h("button", null, "Rename"),
      ),
      h(
        "form.inline-form",
        { onsubmit: submitting(edit("merge")) },
        h(
          "select",
          { name: "into", required: true, "aria-label": "Merge into" },
          h("option", { value: "" }, "Merge into…"),
          others.map(({ id, label }) => h("option", { value: id, "data-key": id }, label)),
        ),
        h("button", null, "Merge"),
      ),
      h(
        ".row",
        null,
        h(
          "button",
          { onclick: () => edit("hide")({ hidden: !topic.hidden }) },
          topic.hidden ? "Show again" : "Hide",
        ),
        last && undo(`Undo ${last.kind} of topic ${last.topic}`),
      ),
    ),
  );
}
