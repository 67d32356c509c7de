// The top of the page: how the job is, in words.

import { h } from "./dom.js";
import { between, clock, counted, since } from "./format.js";
import { badge, bar, card, faint, sign } from "./parts.js";

const staleSeconds = 3;

/** @type {Record<Report["phase"], [Tone, string]>} */
export const phases = { starting: ["note", "Starting"], running: ["good", "Running"], stopping: ["quiet", "Stopping"] };

/** @param {Report | undefined} r @param {boolean} lost */
export function masthead(r, lost) {
  const state = lost ? badge("problem", "Not answering") : r ? badge(...phases[r.phase]) : badge("quiet", "Connecting");
  const facts = r && [
    r.bounded && (r.batch ? "batch run" : "bounded run"),
    r.workers.length > 0 && counted(r.workers.length, "worker"),
    `up ${since(r.started, r.at)}`,
    `${clock(r.at, r.at)} UTC`,
  ];
  return h("header", { id: "masthead" },
    h("img", { src: "icon.svg", alt: "streamgen", width: 28, height: 28 }),
    h("h1", {}, r?.job ?? "streamgen"),
    h("span", { id: "phase", role: "status" }, state),
    faint(facts?.filter(Boolean).join(" · ")));
}

/** @param {Report | undefined} r @param {string} failure */
export const outage = (r, failure) =>
  h("p", { id: "outage", role: "alert", "data-tone": "problem" },
    h("strong", {}, "The job does not answer. "),
    `It has ended, is restarting, or cannot be reached (${failure}). `,
    r && `Below is how it was at ${clock(r.at, r.at)} UTC. `,
    "This page keeps trying.");

/** The gravest level among some findings. @param {Finding[]} findings */
export const gravest = (findings) => findings.find((f) => f.level !== "note")?.level;

/** @param {Report} r */
export function diagnosis(r) {
  const firing = r.alerts.filter((alert) => alert.firing);
  const tone = firing.length > 0 ? "problem" : (gravest(r.findings) ?? phases[r.phase][0]);
  const alerts = r.alerts.map((a) =>
    h("span", { "data-alert": a.firing ? a.name : undefined },
      a.firing ? badge("problem", `${a.name}, firing for ${since(a.since ?? r.at, r.at)}`) : badge("quiet", a.name, "Not firing")));
  // The summary, a finding and an alert may be the same sentence, which is said once.
  const said = new Set([r.summary]);
  /** @param {string | undefined} text */
  const once = (text = "") => !said.has(text) && said.add(text) && text;
  const findings = r.findings
    .toSorted((a, b) => Number(b.text === r.summary) - Number(a.text === r.summary)) // its advice goes right below it
    .map((f) => item(f.level, f.level, f.code, once(f.text), f.advice));
  const items = [...findings, ...firing.flatMap((a) => (once(a.text) ? item("problem", "alert", a.name, a.text, "") : []))];
  const staleness = r.observed && between(r.observed, r.at) >= staleSeconds &&
    `Counts and watermarks are from ${since(r.observed, r.at)} ago, because a worker has been busy since.`;
  return h("section.card", { id: "diagnosis", "data-tone": tone },
    h("p", { id: "summary" }, r.summary || `The job is ${r.phase}.`),
    h("ul", {}, items, staleness && item("note", "note", "", staleness, "")),
    alerts.length > 0 && h("footer", {}, faint(firing.length > 0 ? `${counted(firing.length, "alert")} firing` : "No alert is firing"), alerts));
}

/** @param {Tone} tone @param {string} kind @param {string} code @param {Child} text @param {Child} advice */
const item = (tone, kind, code, text, advice) =>
  h("li", { "data-code": code },
    h("span.level", { "data-tone": tone }, sign(tone), kind),
    h("div", {}, text && h("p", {}, text), advice && h("p.advice", {}, advice)),
    h("code.faint", {}, code));

/** @param {Report} r */
export function progress(r) {
  const bars = r.sources.map((source) => {
    const finished = source.partitions.filter((p) => p.state === "finished").length;
    const size = source.partitions.reduce((sum, p) => sum + p.size, 0);
    const done = source.partitions.reduce((sum, p) => sum + (p.state === "finished" ? p.size : Math.min(p.done, p.size)), 0);
    const measured = source.partitions.every((p) => p.size > 0 || p.state === "finished");
    const share = size > 0 ? done / size : 1;
    return [
      h("span", {}, source.name),
      measured ? bar(share, source.name) : h("progress", { "aria-label": source.name }),
      faint(measured && `${Math.floor(share * 100)}% · `, `${finished} of ${source.partitions.length} finished`),
    ];
  });
  return card("progress", "Progress", "", h("div.bars", {}, bars));
}
