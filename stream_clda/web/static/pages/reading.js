// The pages that the web view and the report share.
// A page is redrawn when the figure of `about` that it `follows` changes.

import { drawNow } from "./now.js";
import { drawTimeline } from "./timeline.js";
import { drawTopic } from "./topic.js";
import { drawTopics } from "./topics.js";

export const READING = {
  now: { title: "Now", draw: drawNow, follows: "version" },
  timeline: { title: "Timeline", draw: drawTimeline, follows: "sequence" },
  topics: { title: "Topics", draw: drawTopics, follows: "sequence" },
  topic: { tab: "topics", draw: drawTopic, follows: "sequence" },
};
