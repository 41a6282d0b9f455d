// Numbers and times as people read them. Times are in the state's zone, not the reader's.

const NONE = "–";
const DATE = { day: "numeric", month: "short", year: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const SPANS = [
  ["days", 86400],
  ["h", 3600],
  ["min", 60],
];
const ENTITIES = { amp: "&", lt: "<", gt: ">" };
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

let formats;

/** Name windows as finely as their size needs. */
export function useCalendar({ window }) {
  const unit = window.replace(/^\d+/, "");
  const precise = { ...DATE, ...CLOCK, second: unit === "s" ? "2-digit" : undefined };
  const coarse = {
    y: { year: "numeric" },
    mo: { month: "short", year: "numeric" },
    w: DATE,
    d: DATE,
  };
  const format = (parts) => new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
  formats = { window: format(coarse[unit] ?? precise), moment: format(precise) };
}

/** "2020-03-01 12:00:00". The API's times are in the state's zone, so the offset can go. */
export const wallTime = (time) => time.slice(0, 19).replace("T", " ");
export const wallClock = (time) => Date.parse(`${time.slice(0, 19)}Z`);
export const windowName = (time) => (time ? formats.window.format(wallClock(time)) : "All posts");
export const moment = (time) => (time ? formats.moment.format(wallClock(time)) : NONE);

export const count = (number) => (number === null ? NONE : whole.format(number));
export const plural = (number, noun) =>
  `${count(number)} ${noun}${count(number) === "1" ? "" : "s"}`;
export const shown = (word) => word.replaceAll("_", " ");
/** Some platforms store "&" as "&amp;". The result is still only text. */
export const postText = (text) => text.replace(/&(amp|lt|gt);/g, (_, name) => ENTITIES[name]);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export function percent(share) {
  if (share === null) return NONE;
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function duration(seconds) {
  if (seconds === null) return NONE;
  const [unit, length] = SPANS.find(([, span]) => seconds >= 2 * span) ?? ["s", 1];
  const amount = seconds / length;
  return `${amount < 10 ? Number(amount.toPrecision(2)) : count(amount)} ${unit}`;
}
