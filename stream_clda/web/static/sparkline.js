// A small curve with no axes. It needs no chart library, so the first view is quick.

import { h } from "./dom.js";

const [WIDTH, HEIGHT] = [100, 30];

export function sparkline(values, colour) {
  const levels = values.length === 1 ? [...values, ...values] : values;
  const [top, step] = [Math.max(...levels) || 1, WIDTH / (levels.length - 1)];
  const points = levels.map((level, place) =>
    [place * step, HEIGHT * (1 - level / top)].map((each) => each.toFixed(1)),
  );
  const line = `M${points.join("L")}`;
  return h(
    "svg.sparkline",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: "none",
      "aria-hidden": "true",
      style: `color:${colour}`,
    },
    h("path.area", { d: `${line}V${HEIGHT}H0Z` }),
    h("path.line", { d: line }),
    h("path.line.end", { d: `M${points.at(-1)}h0` }),
  );
}
