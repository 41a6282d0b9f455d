// <time-chart>: a Plotly chart that loads Plotly on first use and keeps its zoom when redrawn.

import { h } from "./dom.js";

const CONFIG = {
  displayModeBar: false,
  typesetMath: false,
  showTips: false,
  doubleClick: "autosize",
};
const dark = matchMedia("(prefers-color-scheme: dark)");

let loading;

function plotly() {
  loading ??= new Promise((resolve, reject) => {
    if (window.Plotly) return resolve(window.Plotly);
    const onerror = () => {
      loading = null;
      reject(new Error("The charts could not be loaded."));
    };
    document.head.append(
      h("script", { src: "plotly.min.js", onload: () => resolve(window.Plotly), onerror }),
    );
  });
  return loading;
}

/** Plotly reads some markup in any text that it is given. */
export const inert = (text) => text.replace(/[&<>%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function themed(layout, element) {
  const style = getComputedStyle(element);
  const [text, muted, line, surface] = ["text", "muted", "line", "surface"].map((name) =>
    style.getPropertyValue(`--${name}`),
  );
  const axis = { gridcolor: line, linecolor: line, zerolinecolor: line, automargin: true };
  const template = {
    font: { family: style.fontFamily, size: 12, color: muted },
    paper_bgcolor: surface,
    plot_bgcolor: surface,
    hoverlabel: { bgcolor: surface, bordercolor: muted, font: { color: text }, align: "left" },
    xaxis: { ...axis, showgrid: false, ticks: "outside", tickcolor: line },
    yaxis: { ...axis, fixedrange: true, ticklabelstandoff: 6, rangemode: "tozero" },
  };
  return {
    template: { layout: template, data: { bar: [{ marker: { line: { color: surface } } }] } },
    margin: { l: 44, r: 12, t: 10, b: 30 },
    showlegend: false,
    hovermode: "closest",
    width: element.clientWidth,
    height: element.clientHeight,
    ...structuredClone(layout),
  };
}

/** `spec` is {data, layout, onpoint, onzoom}. */
class TimeChart extends HTMLElement {
  #spec;
  #drawn;
  #plot = h("div");
  #draw = () => this.isConnected && this.#react();
  #sizes = new ResizeObserver(this.#draw);

  get spec() {
    return this.#spec;
  }

  set spec(spec) {
    this.#spec = spec;
    this.#draw();
  }

  connectedCallback() {
    this.append(this.#plot);
    this.#sizes.observe(this);
    dark.addEventListener("change", this.#draw);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    dark.removeEventListener("change", this.#draw);
    this.#drawn = undefined;
    window.Plotly?.purge(this.#plot);
  }

  async #react() {
    const Plotly = await plotly();
    if (!this.isConnected || !this.clientWidth) return;
    const figure = {
      data: this.#spec.data,
      layout: themed(this.#spec.layout, this),
      config: CONFIG,
    };
    const [before, now] = [this.#drawn, JSON.stringify(figure)];
    if (now === before) return;
    this.#drawn = now;
    Plotly.react(this.#plot, JSON.parse(now));
    if (before) return;
    this.#plot.on("plotly_click", ({ points }) => this.#spec.onpoint?.(points[0]));
    this.#plot.on("plotly_relayout", (change) => this.#zoomed(change));
  }

  #zoomed(change) {
    const [from, to] = [0, 1].map((end) => change[`xaxis.range[${end}]`]);
    if (from) this.#spec.onzoom?.(from, to);
  }

  /** Dim all but one series, or none. */
  pickOut(place) {
    const opacity = this.#plot.data?.map((_, each) =>
      place === null || each === place ? 1 : 0.15,
    );
    if (opacity) window.Plotly.restyle(this.#plot, { opacity });
  }

  /** The page has its own legend, so the image needs Plotly's. */
  async save(filename) {
    const { data, layout } = this.#plot;
    const showlegend = data.some((trace) => trace.name);
    const options = { filename, format: "png", width: 1200, height: 560, scale: 2 };
    (await plotly()).downloadImage({ data, layout: { ...layout, showlegend } }, options);
  }
}

customElements.define("time-chart", TimeChart);

export const chart = (label, spec) => h("time-chart", { spec, role: "img", "aria-label": label });

/** Saves the chart of the card that it stands in. */
export function imageButton(name) {
  const onclick = ({ target }) => target.closest(".card").querySelector("time-chart").save(name);
  return h(
    "button.quiet",
    { type: "button", "aria-label": `Download ${name} as PNG`, onclick },
    "↓ PNG",
  );
}
