// Search: a word's curve, topics and posts, or a pasted text's topics.

import { get, send } from "../api.js";
import { PLAIN, topicColour } from "../colours.js";
import { h, submitting } from "../dom.js";
import { percent, windowName } from "../format.js";
import { PAGE_SIZE, postList } from "../post-list.js";
import { changed, go, link } from "../route.js";
import { MEASURES, measureIn, seriesChart, seriesDownloads } from "../series.js";
import { card, menu, meter, nothing, pageHead, toggle, topicLink } from "../widgets.js";
import { windowChoices } from "../windows.js";

export async function drawSearch({ options: { q, text, ...options } }) {
  const lead = "Follow any word, even one that never became a topic, or find the topics of a text.";
  const forms = h(".columns", null, wordForm(q), textForm(text));
  const found = q ? await wordResults(q, options) : text && (await mixture(text));
  return [pageHead("Search", lead), forms, found];
}

const searching = submitting((fields) => go(link("search", fields)));

function wordForm(q) {
  const field = { name: "q", type: "search", value: q, required: true, maxlength: 200 };
  return card(
    { title: "A word" },
    h(
      "form.inline-form",
      { role: "search", onsubmit: searching },
      h("input", {
        ...field,
        "aria-label": "Word",
        placeholder: "One word, or a few that must all appear",
      }),
      h("button.primary", null, "Search"),
    ),
  );
}

function textForm(text) {
  const field = { name: "text", rows: 1, required: true, maxlength: 50000 };
  return card(
    { title: "A text" },
    h(
      "form.inline-form",
      { onsubmit: searching },
      h(
        "textarea",
        { ...field, "aria-label": "Text", placeholder: "Paste a post or an article" },
        text,
      ),
      h("button", null, "Find its topics"),
    ),
  );
}

function weights(topics) {
  const line = (topic) =>
    h(
      "li.weighed",
      null,
      topicLink(topic),
      h("span.number", null, percent(topic.weight)),
      meter(topic.weight, topicColour(topic.id)),
    );
  return h("ul.lines", null, topics.map(line));
}

async function mixture(text) {
  const { topics } = await send("infer", { text });
  return card(
    { title: "Its topics" },
    topics.length ? weights(topics) : nothing("No topic knows a word of this text."),
  );
}

async function wordResults(q, options) {
  const { window, offset = 0 } = options;
  const [found, topics] = await Promise.all([
    get("search", { q, window, offset, limit: PAGE_SIZE }),
    get("topics"),
  ]);
  const used = found.curve.windows.filter((_, place) => found.curve.series[0].posts[place]);
  if (!used.length) {
    return card(
      { title: "Nothing found" },
      nothing(`No modelled post uses “${q}”. Stop words, numbers and links are not searched.`),
    );
  }
  const note = `The part of its posts that each leads${window ? `, in ${windowName(window)}` : ""}.`;
  return [
    curve(found, used, options),
    h(
      ".main-and-side",
      null,
      postList(found.posts, Number(offset), topics),
      card(
        { title: "Topics", note },
        found.topics.length ? weights(found.topics) : nothing("No topic leads these posts."),
      ),
    ),
  ];
}

function curve({ words, curve: timeline }, used, options) {
  const choices = [["", "All windows"], ...windowChoices(used)];
  return card(
    {
      key: "curve",
      title: `“${words.join(" ")}” over time`,
      note: "Click a bar for its posts.",
      tools: [
        used[0].start && menu("Window", "window", options.window, choices, { offset: null }),
        toggle("measure", MEASURES),
        seriesDownloads("search", timeline),
      ],
    },
    h(
      ".low",
      null,
      seriesChart(timeline, {
        label: `${words.join(" ")} over time`,
        measure: measureIn(options),
        colour: () => PLAIN,
        onpoint: (_, { start }) => go(changed({ window: start, offset: null })),
      }),
    ),
  );
}
