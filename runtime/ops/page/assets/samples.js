// Recent results, late events and invalid records.

import { h } from "./dom.js";
import { token } from "./feed.js";
import { clock } from "./format.js";
import { card, empty, faint } from "./parts.js";

/** @param {Report} r */
export function samples(r) {
  if (r.redacted) {
    const cause = token() ? "The token in this page's address is not the job's." : "Records are shown only to those who have the job's token.";
    return card("redacted", "Records", "", empty(`${cause} To see them, end the address with #token= and that token.`));
  }
  /** @param {string} id @param {string} title @param {[owner: string, samples: Sample[]][]} lists */
  const recent = (id, title, lists) => {
    const items = lists.flatMap(([owner, list]) => list.map((sample) => ({ owner, ...sample })));
    items.sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    return card(id, title, "", items.length === 0 ? empty("None so far.") : h("ul.scroll.samples", { tabindex: 0 }, items.map((s) =>
      h("li", {},
        h("p", {}, h("strong", {}, s.owner), faint(s.where), h("time.faint", {}, clock(s.at, r.at))),
        s.reason && h("p.reason", { "data-tone": "warning" }, s.reason),
        h("pre", {}, s.text || faint("(no text)"))))));
  };
  return [
    recent("results", "Recent results", r.sinks.map((s) => [s.name, s.samples])),
    h("div.columns", { id: "rejects" },
      recent("late", "Late events", r.steps.map((s) => [s.name, s.lateSamples])),
      recent("invalid", "Invalid records", r.sources.map((s) => [s.name, s.invalidSamples]))),
  ];
}
