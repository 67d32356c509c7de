// The top of the page: how the job is, in words.

import { h } from "./dom.js";
import { clock, counted, since } from "./format.js";
import { badge, bar, card, faint, sign } from "./parts.js";

/** @type {Record<Report["phase"], [Tone, string]>} */
const phases = { starting: ["note", "Starting"], running: ["good", "Running"], stopping: ["quiet", "Stopping"] };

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
  const alerts = r.alerts.map((a) => badge(a.firing ? "problem" : "quiet", a.name, a.firing ? "Firing" : "Not firing"));
  const items = [
    ...firing.map((a) => item("problem", "alert", a.name, a.text, a.since && `Firing for ${since(a.since, r.at)}.`)),
    ...r.findings.map((f) => item(f.level, f.level, f.code, f.text, f.advice)),
  ];
  return h("section.card", { id: "diagnosis", "data-tone": tone },
    h("p", { id: "summary" }, r.summary || `The job is ${r.phase}.`),
    items.length > 0 && h("ul", {}, items),
    alerts.length > 0 && h("footer", {}, faint(firing.length > 0 ? `${counted(firing.length, "alert")} firing` : "No alert is firing"), alerts));
}

/** @param {Tone} tone @param {string} kind @param {string} code @param {Child} text @param {Child} advice */
const item = (tone, kind, code, text, advice) =>
  h("li", { [kind === "alert" ? "data-alert" : "data-finding"]: code },
    h("span.level", { "data-tone": tone }, sign(tone), kind),
    h("div", {}, h("p", {}, text), advice && h("p.advice", {}, advice)),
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
