// The pieces that every section is made of.

import { h, svg } from "./dom.js";

/** Outlines on a square of 16, so that no tone is told by colour alone. @type {Record<Tone, string>} */
const signs = {
  good: "M3.5 8.5l3 3 6-7",
  active: "M5 3.5l7 4.5-7 4.5z",
  quiet: "M4 8h8",
  note: "M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13M8 7.5V11M8 5v.1",
  warning: "M8 2l6.5 11.5h-13zM8 6.5V9M8 11.3v.1",
  problem: "M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3zM6 6l4 4M10 6l-4 4",
};

/** @param {Tone} tone */
export const sign = (tone) =>
  svg("svg.sign", { viewBox: "0 0 16 16", "data-tone": tone, "aria-hidden": "true" }, svg("path", { d: signs[tone] }));

/** @param {Tone} tone @param {string} text @param {string} [title] */
export const badge = (tone, text, title) => h("span.badge", { "data-tone": tone, title }, sign(tone), text);

/** @param {number} share from 0 to 1 @param {string} label */
export const bar = (share, label) => h("progress", { value: share.toFixed(3), "aria-label": label });

/** @param {Child[]} children */
export const faint = (...children) => h("span.faint", {}, children);

/** @param {string} text */
export const empty = (text) => h("p.empty", {}, text);

/** @param {string} id @param {Child} title @param {Child} aside @param {Child[]} body */
export const card = (id, title, aside, ...body) =>
  h("section.card", { id }, h("header", {}, h("h2", {}, title), h("div.aside", {}, aside)), body);

/**
 * @template T
 * @param {T[]} rows
 * @param {[heading: string, cell: (row: T) => Child, kind?: "name" | "number" | "prose"][]} columns
 */
export function table(rows, columns) {
  const headings = columns.map(([heading, , kind]) => h("th", { scope: "col", class: kind }, heading));
  const body = rows.map((row) => h("tr", {}, columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)))));
  return h("div.scroll", { tabindex: 0 }, h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, body)));
}
