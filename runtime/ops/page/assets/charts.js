// Charts of the last minutes.

import { h, svg } from "./dom.js";
import { between, bytes, compact, duration, none, percent } from "./format.js";
import { card, faint } from "./parts.js";

const width = 300;
const height = 44;

/** @param {number} n */
const rate = (n) => `${compact(n)}/s`;

/** @type {{title: string, field: Exclude<keyof Point, "at">, format: (n: number) => string, top?: number, tone?: Tone}[]} */
const series = [
  { title: "Events read", field: "events", format: rate },
  { title: "Rows written", field: "rows", format: rate },
  { title: "Lag, in records", field: "lag", format: (n) => (n < 0 ? none : compact(n)) },
  { title: "Watermark behind the clock", field: "watermarkAge", format: duration },
  { title: "Workers busy", field: "load", format: percent, top: 1 },
  { title: "State", field: "stateBytes", format: bytes },
  { title: "Late events", field: "late", format: rate, tone: "warning" },
  { title: "Invalid records", field: "invalid", format: rate, tone: "warning" },
];

/** @param {Report} r */
export function charts({ history }) {
  const seconds = history.map((point) => between(history[0].at, point.at));
  const span = seconds.at(-1) ?? 0;
  const figures = series.map(({ title, field, format, top, tone }) => {
    const values = history.map((point) => point[field]);
    const known = values.filter((value) => value !== undefined);
    const latest = values.at(-1);
    const low = Math.min(0, ...known);
    const high = Math.max(0, ...known);
    /** @param {number} value */
    const y = (value) => (height * (1 - (value - low) / ((top ?? high) - low || 1))).toFixed(1);
    const lines = runs(values).map((run) => {
      const points = run.map(({ index, value }) => ({ x: ((width * seconds[index]) / (span || 1)).toFixed(1), value }));
      const d = `M${points.map(({ x, value }) => `${x} ${y(value)}`).join("L")}`;
      return [svg("path.area", { d: `${d}V${y(0)}H${points[0].x}z` }), svg("path.line", { d })];
    });
    return h("figure", { "data-tone": high === low ? "quiet" : (tone ?? "active") },
      h("figcaption", {}, title),
      h("div", {}, h("strong", {}, latest === undefined ? none : format(latest)), format(high) !== format(0) && faint(`peak ${format(high)}`)),
      svg("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" }, lines));
  });
  return card("charts", "Activity", span > 0 && `the last ${duration(span)}`, h("div.figures", {}, figures));
}

/** Splits values where one is unknown, so that no line is drawn across the hole. @param {(number | undefined)[]} values */
function runs(values) {
  /** @type {{index: number, value: number}[][]} */
  const found = [];
  values.forEach((value, index) => {
    if (value === undefined) return;
    if (values[index - 1] === undefined) found.push([]);
    found[found.length - 1].push({ index, value });
  });
  return found;
}
