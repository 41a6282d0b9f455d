// The frame: tabs, notices, and the page that the address names.

import { get, isReport } from "./api.js";
import { h, patch, submitting } from "./dom.js";
import { moment, useCalendar } from "./format.js";
import { changed, currentRoute, go, link } from "./route.js";
import { blank } from "./widgets.js";

const [top, main] = ["top", "page"].map((id) => document.getElementById(id));

/**
 * `pages` maps a name to {draw, title, tab}: `draw(route, about)` gives the page's elements.
 * `indicator(about)` gives the corner of the bar. Returns a way to ask for the `about` on screen.
 */
export function startShell(pages, indicator) {
  const scrolls = new Map(); // where the reader left each address
  let [latest, shownPath, drawnFrom] = [0, null, null];

  async function render() {
    const [turn, route] = [++latest, currentRoute()];
    const page = Object.hasOwn(pages, route.page) ? pages[route.page] : MISSING;
    main.ariaBusy = true;
    const { about, content, lost } = await load(page, route);
    if (turn !== latest) return;
    main.ariaBusy = false;
    drawnFrom = lost ? null : about;
    patch(top, [bar(pages, page.tab ?? route.page, indicator(about)), notices(route, about)]);
    if (lost && route.path === shownPath) return;
    patch(main, h(".stack", { "data-key": route.path }, content));
    document.title = `${main.querySelector("h1").textContent} · stream-clda`;
    if (shownPath !== null && shownPath !== route.path) {
      main.focus({ preventScroll: true });
      scrollTo(0, scrolls.get(location.href) ?? 0);
    }
    shownPath = route.path;
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", ({ oldURL }) => {
    scrolls.set(oldURL, scrollY);
    render();
  });
  addEventListener("refresh", render);
  addEventListener("keydown", focusSearch);
  render();
  return () => drawnFrom;
}

const MISSING = { draw: () => Promise.reject(new Error("There is no such page.")) };

/** `lost` means that the server could not be reached, so what is on screen should stay. */
async function load(page, route) {
  let about = null;
  try {
    about = await get("about");
    useCalendar(about.settings);
    return { about, content: await page.draw(route, about) };
  } catch (error) {
    const home = h("a", { href: "#/" }, "Back to the start");
    const content = blank("This view cannot be shown", error.message, home);
    return { about, content, lost: error.unreachable };
  }
}

function bar(pages, current, indicator) {
  const tabs = Object.entries(pages).filter(([, page]) => !page.tab);
  const tab = ([name, { title }]) =>
    h("a", { href: link(name), "aria-current": name === current && "page" }, title);
  return h(
    ".bar",
    null,
    h("button.skip", { onclick: () => main.focus() }, "Skip to the page"),
    h("a.brand", { href: "#/" }, logo(), "stream-clda"),
    h("nav.tabs", { "aria-label": "Pages" }, tabs.map(tab)),
    !isReport && current !== "search" && searchBox(),
    indicator,
  );
}

function logo() {
  const tile = h("rect", { width: 24, height: 24, rx: 6 });
  const wave = h("path", { d: "M4 16c4 0 4-9 8-9s4 6 8 6" });
  return h("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, tile, wave);
}

function searchBox() {
  const field = { name: "q", type: "search", required: true, "aria-label": "Search for a word" };
  return h(
    "form",
    { role: "search", onsubmit: submitting((fields) => go(link("search", fields))) },
    h("input", { ...field, placeholder: "Search for a word  ( / )" }),
  );
}

function focusSearch(event) {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  document.querySelector("input[name=q]")?.focus();
}

function notices({ page, options: { at, run } }, about) {
  const notice = (...content) => h(".notice", null, content);
  const present = h("a", { href: changed({ at: null }) }, "Back to the present");
  const liveRun = h("a", { href: "#/replay" }, "Back to the live run");
  return [
    about?.simulated && notice(h("b", null, "Simulated stream. "), "These posts are made up."),
    run && notice(`This is replay ${run}. `, liveRun),
    about?.at &&
      at &&
      page !== "replay" &&
      notice(`As it was known on ${moment(about.at)}. `, present),
  ];
}
