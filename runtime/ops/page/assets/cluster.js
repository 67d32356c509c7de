// What this instance of a cluster owns.

import { count, counted, none } from "./format.js";
import { phases } from "./diagnosis.js";
import { badge, card, empty, faint, table } from "./parts.js";

/** @param {Cluster} c */
export function cluster(c) {
  const owned = c.owned ?? [];
  const facts = faint(`${owned.length} of ${counted(c.shards, "shard")} · ${counted(c.instances, "instance")}`, c.id && ` · cluster ${c.id}`);
  return card("cluster", [faint("Instance "), c.instance], facts, owned.length === 0 ? empty("It owns no shard.") : table(owned, [
    ["Shard", (s) => String(s.number)],
    ["Phase", (s) => badge(...phases[s.phase])],
    ["Epoch", (s) => count(s.epoch), "number"],
    ["Checkpoint", (s) => count(s.checkpoint), "number"],
    ["Key groups", (s) => `${s.firstGroup}–${s.lastGroup}`, "number"],
    ["Partitions", (s) => s.partitions?.join(", ") || none, "prose"],
  ]));
}
