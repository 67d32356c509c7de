// A source and its partitions.

import { between, clock, compact, count, counted, duration, none, percent, since } from "./format.js";
import { badge, card, empty, faint, table } from "./parts.js";

/** The gravest first. @type {Record<Partition["state"], Tone>} */
const tones = {
  unreachable: "problem",
  "open transaction": "warning",
  paused: "note",
  reading: "active",
  "caught up": "good",
  idle: "quiet",
  finished: "good",
};
const states = /** @type {Partition["state"][]} */ (Object.keys(tones));

const rowsInSight = 8;
const mostRows = 512;
const noticeableSeconds = 2; // shorter silences and leads come and go

/** @param {Report} r @param {Source} source */
export function partitions(r, source) {
  const holders = source.elsewhere ? new Set() : holding(source);
  const rows = [...source.partitions];
  if (rows.length > rowsInSight) {
    /** @param {Partition} p */
    const rank = (p) => (p.state === "unreachable" || p.state === "open transaction" ? 0 : holders.has(p) ? 1 : p.state === "finished" ? 3 : 2);
    rows.sort((a, b) => rank(a) - rank(b));
  }
  const tally = states.map((state) => {
    const n = rows.filter((p) => p.state === state).length;
    return n > 0 && badge(tones[state], `${count(n)} ${state}`);
  });
  const facts = [
    counted(source.rows, "event"),
    source.invalid > 0 && `${count(source.invalid)} invalid`,
    source.watermark && `watermark ${clock(source.watermark, r.at)}`,
    source.elsewhere && `held at ${clock(source.elsewhere.watermark, r.at)} by shard ${source.elsewhere.shard}, on another instance`,
    source.bound >= 0 && !source.table && !source.proctime && `bound ${duration(source.bound)}`,
    source.skew !== undefined && Math.abs(source.skew) >= 1 && `skew ${duration(source.skew)}`,
  ];
  /** @param {Partition} p */
  const isSilent = (p) => p.state !== "finished" && between(p.silentSince ?? r.at, r.at) >= noticeableSeconds;
  /** @param {Partition} p */
  const remarks = (p) => [
    p.trouble,
    holders.has(p) && "lowest watermark",
    p.lag > 0 && p.behind >= 1 && `${duration(p.behind)} behind`,
    p.size > 0 && p.state !== "finished" && `${percent(p.done / p.size)} read`,
    p.state === "caught up" && p.idleAt && isSilent(p) && `idle in ${duration(Math.max(0, Math.ceil(between(r.at, p.idleAt))))}`,
  ];
  return card(`source-${source.name}`, [faint("Source "), source.name], [faint(joined(facts)), tally],
    rows.length === 0 ? empty("It has no partitions yet.") : table(rows.slice(0, mostRows), [
      ["Partition", (p) => p.name, "name"],
      ["State", (p) => badge(tones[p.state] ?? "quiet", p.state)],
      ["Offset", (p) => (p.offset < 0 ? none : count(p.offset)), "number"],
      ["Lag", (p) => (p.lag < 0 ? none : compact(p.lag)), "number"],
      ["Watermark", (p) => clock(p.watermark, r.at), "number"],
      ["Silent for", (p) => (isSilent(p) ? since(p.silentSince ?? r.at, r.at) : none), "number"],
      ["Remarks", (p) => joined(remarks(p)), "prose"],
    ]),
    rows.length > mostRows && empty(`And ${count(rows.length - mostRows)} more.`));
}

/** @param {(string | false | undefined)[]} parts */
const joined = (parts) => parts.filter(Boolean).join(" · ");

/** The partitions that keep the source's watermark below that of the others. @param {Source} source */
function holding(source) {
  const counting = source.partitions.filter((p) => p.state !== "idle" && p.state !== "finished");
  /** @param {Partition} p */
  const time = (p) => (p.watermark ? Date.parse(p.watermark) : -Infinity);
  const lowest = counting.reduce((least, p) => Math.min(least, time(p)), Infinity);
  const overtaken = counting.some((p) => time(p) - lowest >= noticeableSeconds * 1000);
  return new Set(overtaken ? counting.filter((p) => time(p) === lowest) : []);
}
