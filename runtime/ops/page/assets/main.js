// Puts the sections together, once a second.

import { charts } from "./charts.js";
import { cluster } from "./cluster.js";
import { diagnosis, masthead, outage, progress } from "./diagnosis.js";
import { h, patch } from "./dom.js";
import { fetchReport } from "./feed.js";
import { graph } from "./graph.js";
import { partitions } from "./partitions.js";
import { samples } from "./samples.js";
import { checkpoints, sinks, steps } from "./tables.js";

const periodMillis = 1000;
const page = /** @type {HTMLElement} */ (document.getElementById("page"));

/** The last that came. @type {Report | undefined} */
let report;
/** Why no newer one has. @type {string | undefined} */
let failure;

/** @param {Report} r */
const sections = (r) => [
  diagnosis(r),
  r.cluster && cluster(r.cluster),
  r.sources.length > 0 && [
    r.bounded && progress(r),
    graph(r, page.clientWidth),
    charts(r),
    r.sources.map((source) => partitions(r, source)),
    r.steps.length > 0 && steps(r),
    h("div.columns", { id: "output" }, sinks(r), checkpoints(r)),
    samples(r),
  ],
];

function render() {
  const lost = failure !== undefined;
  document.title = [lost && "Not answering", report?.job, "streamgen"].filter(Boolean).join(" · ");
  const main = h("main", { class: lost ? "stale" : undefined }, report && sections(report));
  patch(page, h("div", {}, masthead(report, lost), failure !== undefined && outage(report, failure), main));
}

async function refresh() {
  try {
    report = await fetchReport();
    failure = undefined;
  } catch (error) {
    failure = error instanceof Error ? error.message : String(error);
  }
  setTimeout(refresh, periodMillis);
  render();
}

addEventListener("resize", render);
render();
refresh();
