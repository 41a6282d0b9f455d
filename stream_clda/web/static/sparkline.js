// A small curve with no axes. It needs no chart library, so the first view is quick.

import { h } from "./dom.js";

const [WIDTH, HEIGHT] = [100, 30];

/** Stretches of [x, y] points. A null value, which is an empty window, ends one. */
function stretches(values) {
  const top = Math.max(...values) || 1;
  const step = WIDTH / Math.max(values.length - 1, 1);
  const found = [[]];
  values.forEach((value, place) => {
    const x = WIDTH - (values.length - 1 - place) * step;
    if (value === null) found.push([]);
    else found.at(-1).push([x.toFixed(1), (HEIGHT * (1 - value / top)).toFixed(1)]);
  });
  return found.filter((points) => points.length);
}

export function sparkline(values, colour) {
  const parts = stretches(values);
  const line = (points) => `M${points.join("L")}h0`;
  const area = (points) => `${line(points)}V${HEIGHT}H${points[0][0]}Z`;
  const last = parts.at(-1)?.slice(-1);
  return h(
    "svg.sparkline",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: "none",
      "aria-hidden": "true",
      style: `color:${colour}`,
    },
    h("path.area", { d: parts.map(area).join("") }),
    h("path.line", { d: parts.map(line).join("") }),
    last && h("path.line.end", { d: line(last) }),
  );
}
