// Draws the job's graph.

import { gravest } from "./diagnosis.js";
import { h, svg } from "./dom.js";
import { compact, percent } from "./format.js";
import { layout } from "./layout.js";
import { badge, bar, card, faint, sign } from "./parts.js";

const box = { width: 204, height: 88 };
const margin = 20;
const gaps = { least: 48, most: 160 };
const smallestScale = 0.75; // a graph that still does not fit scrolls

/** @type {Record<JobNode["pressure"], Tone>} */
const tones = { OK: "good", LOW: "warning", HIGH: "problem", "": "quiet" };

/** @param {Report} r @param {number} cardWidth */
export function graph(r, cardWidth) {
  const feeders = [...r.sources, ...r.steps];
  const nodes = [...feeders, ...r.sinks];
  const inputs = nodes.map((node, own) =>
    [...new Set(node.inputs.map((name) => feeders.findIndex((f) => f.name === name)))].filter((i) => i >= 0 && i < own));
  const placed = layout(inputs, box.height);

  const room = cardWidth - 2; // within its border
  const filled = placed.columns * box.width + 2 * margin;
  const gap = Math.min(gaps.most, Math.max(gaps.least, (room - filled) / Math.max(1, placed.columns - 1)));
  const width = filled + (placed.columns - 1) * gap;
  const height = placed.height + 2 * margin;
  const scale = Math.min(1, Math.max(smallestScale, room / width));
  /** @param {import("./layout.js").Slot} slot */
  const left = (slot) => slot.column * (box.width + gap);

  const edges = placed.edges.map(({ from, slots }) => {
    const hops = slots.slice(1).map((to, i) => {
      const bend = left(to) - gap / 2;
      return `H${left(to) - gap}C${bend} ${slots[i].y} ${bend} ${to.y} ${left(to) - 6} ${to.y}`;
    });
    const d = `M${left(slots[0]) + box.width} ${slots[0].y}${hops.join("")}h4m-5 -4l5 4l-5 4`;
    return svg("path.edge", { d, "data-flowing": String(nodes[from].rate > 0) });
  });
  const boxes = placed.nodes.map((slot, i) => {
    const role = i < r.sources.length ? "source" : i < feeders.length ? "step" : "sink";
    return svg("foreignObject", { x: left(slot), y: slot.y - box.height / 2, ...box }, describe(r, nodes[i], role));
  });
  const size = { viewBox: `${-margin} ${-margin} ${width} ${height}`, width: Math.floor(width * scale), height: Math.ceil(height * scale) };
  return card("graph", "Graph", "rows a second, share of the time busy, and backpressure",
    h("div.canvas", { tabindex: 0 }, svg("svg", size, edges, boxes)));
}

/** @param {Report} r @param {JobNode} node @param {string} role */
function describe(r, node, role) {
  // A sink may have the name of its stream.
  /** @param {Finding} f */
  const fitsRole = (f) => f.code === "stuck" || f.code.includes("sink") === (role === "sink");
  const level = gravest(r.findings.filter((f) => f.subject === node.name && fitsRole(f)));
  const title = `${role} ${node.name}: ${node.kind}${node.inputs.length > 0 ? `, from ${node.inputs.join(", ")}` : ""}`;
  return h("div.node", { "data-role": role, "data-level": level, title },
    h("div", {}, h("strong", {}, node.name), level && sign(level), badge(tones[node.pressure], node.pressure || "OK", "Backpressure")),
    faint(role === "step" ? node.kind : `${node.kind} ${role}`),
    h("div", {}, h("span.rate", {}, compact(node.rate), faint("/s")), bar(node.load, "Busy"), faint(percent(node.load))));
}
