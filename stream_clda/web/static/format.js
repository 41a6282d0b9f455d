// Numbers and times as people read them. Times are in the state's zone, not the reader's.

const NONE = "–";
const DATE = { day: "numeric", month: "short", year: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const SPANS = [
  ["days", 86400],
  ["h", 3600],
  ["min", 60],
];
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

let formats;

/** Name windows as finely as their size needs. */
export function useCalendar({ window, timezone }) {
  const unit = window.replace(/^\d+/, "");
  const clock = unit === "s" ? { ...CLOCK, second: "2-digit" } : CLOCK;
  const parts = {
    y: { year: "numeric" },
    mo: { month: "short", year: "numeric" },
    w: DATE,
    d: DATE,
  }[unit] ?? { ...DATE, ...clock };
  const inZone = (options) => new Intl.DateTimeFormat("en-GB", { ...options, timeZone: timezone });
  formats = {
    window: inZone(parts),
    moment: inZone({ ...DATE, ...clock }),
    wall: new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium", timeZone: timezone }),
  };
}

export const windowName = (time) => (time ? formats.window.format(new Date(time)) : "All posts");
export const moment = (time) => (time ? formats.moment.format(new Date(time)) : NONE);
/** "2020-03-01 12:00:00", since Plotly knows no zones. */
export const wallTime = (time) => formats.wall.format(new Date(time));

export const count = (number) => (number === null ? NONE : whole.format(number));
export const plural = (number, noun) => `${count(number)} ${noun}${count(number) === "1" ? "" : "s"}`;
export const shown = (word) => word.replaceAll("_", " ");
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
