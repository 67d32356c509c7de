// The tables of steps, sinks and checkpoints.

import { h } from "./dom.js";
import { ago, between, bytes, clock, count, duration, none, since } from "./format.js";
import { badge, card, empty, faint, table } from "./parts.js";

/** @param {JobNode} node */
const named = (node) => [h("strong", {}, node.name), " ", faint(node.kind)];

/** A count that should be zero. @param {number} n */
const faults = (n) => (n > 0 ? badge("warning", count(n)) : faint("0"));

/** @param {Report} r */
const spilled = (r) => r.spilledBytes > 0 && badge("note", `${bytes(r.spilledBytes)} on disk`, `State beyond state.memory, which is ${bytes(r.memoryBytes)}`);

/** @param {Report} r */
export const steps = (r) =>
  card("steps", "Steps", spilled(r), table(r.steps, [
    ["Step", named],
    ["Watermark", (s) => clock(s.watermark, r.at), "number"],
    ["Next row at", (s) => clock(s.next, r.at), "number"],
    ["Rows made", (s) => count(s.rows), "number"],
    ["Entries", (s) => count(s.entries), "number"],
    ["State", (s) => bytes(s.stateBytes), "number"],
    ["Late", (s) => faults(s.late), "number"],
    ["Failed", (s) => faults(s.failed), "number"],
  ]));

/** @param {Report} r */
export const sinks = (r) =>
  card("sinks", "Sinks", r.sinks.map((s) => s.trouble && badge("problem", `${s.name} is retrying`)), table(r.sinks, [
    ["Sink", (s) => [named(s), s.trouble && h("p.trouble", { "data-tone": "problem" }, s.trouble)]],
    ["Written", (s) => count(s.written), "number"],
    ["Latency", (s) => (s.lastWrite ? duration(s.latency) : none), "number"],
    ["Last write", (s) => ago(s.lastWrite, r.at), "number"],
    ["Rows waiting", (s) => (s.waitingSince ? `for ${since(s.waitingSince, r.at)}` : none), "number"],
  ]));

/** @param {Report} r */
export function checkpoints({ checkpoints: c, at }) {
  if (!c.enabled) return card("checkpoints", "Checkpoints", "", empty("This run keeps none."));
  const state = [
    c.pendingSince && between(c.pendingSince, at) >= 1 && faint(`one under way for ${since(c.pendingSince, at)}`),
    c.failures > 0 && badge(c.failing > 0 ? "problem" : "warning", `${count(c.failures)} timed out`),
    badge(c.completed > 0 ? "good" : "quiet", `${count(c.completed)} complete`),
  ];
  return card("checkpoints", "Checkpoints", state, c.recent.length === 0 ? empty("None is complete yet.") : table(c.recent, [
    ["Number", (k) => count(k.number)],
    ["Finished", (k) => clock(k.finished, at), "number"],
    ["Pause", (k) => duration(k.pause), "number"],
    ["Took", (k) => (k.timeouts > 0 ? badge("warning", duration(k.duration), "It timed out") : duration(k.duration)), "number"],
    ["Size", (k) => bytes(k.bytes), "number"],
  ]));
}
