// Lays a directed acyclic graph out in columns, with few crossings. The same graph always gives the same picture.

/**
 * The place of a node, or of an edge where it passes through a column.
 * @typedef {{column: number, y: number, height: number, before: Slot[], after: Slot[]}} Slot
 */

const gap = 16;
const sweeps = 4;

/**
 * @param {number[][]} inputs for each node, the indexes of the earlier nodes that feed it
 * @param {number} nodeHeight
 * @returns {{nodes: Slot[], edges: {from: number, slots: Slot[]}[], columns: number, height: number}} with y at the middle of a slot
 */
export function layout(inputs, nodeHeight) {
  /** @type {Slot[][]} */
  const columns = [];
  /** @param {number} column @param {number} height */
  const add = (column, height) => {
    /** @type {Slot} */
    const slot = { column, y: 0, height, before: [], after: [] };
    (columns[column] ??= []).push(slot);
    return slot;
  };
  /** @type {Slot[]} */
  const nodes = [];
  for (const own of inputs) nodes.push(add(Math.max(0, ...own.map((i) => nodes[i].column + 1)), nodeHeight));

  const edges = inputs.flatMap((own, to) => own.map((from) => {
    const slots = [nodes[from]];
    for (let column = nodes[from].column + 1; column <= nodes[to].column; column++) {
      const last = slots[slots.length - 1];
      // Edges from one node share their way for as long as they can.
      const next = column === nodes[to].column ? nodes[to] : (last.after.find((s) => s.height === 0) ?? add(column, 0));
      last.after.push(next);
      next.before.push(last);
      slots.push(next);
    }
    return { from, slots };
  }));

  for (let i = 0; i < sweeps; i++) {
    columns.toReversed().forEach((column) => arrange(column, (slot) => slot.after));
    columns.forEach((column) => arrange(column, (slot) => slot.before));
  }
  const all = columns.flat();
  const top = Math.min(...all.map((slot) => slot.y - slot.height / 2));
  all.forEach((slot) => (slot.y = Math.round(slot.y - top)));
  return { nodes, edges, columns: columns.length, height: Math.max(...all.map((slot) => slot.y + slot.height / 2)) };
}

/**
 * Moves each slot of a column level with its neighbours, as nearly as can be without overlap:
 * slots that would collide form a stack, which sits where its members wish to on average.
 * @param {Slot[]} column @param {(slot: Slot) => Slot[]} neighbours
 */
function arrange(column, neighbours) {
  for (const slot of column) {
    if (neighbours(slot).length > 0) slot.y = mean(neighbours(slot).map((other) => other.y));
  }
  column.sort((a, b) => a.y - b.y);
  /** @type {{slot: Slot, offset: number}[][]} */
  const stacks = [];
  /** @param {typeof stacks[0]} stack */
  const shift = (stack) => mean(stack.map(({ slot, offset }) => slot.y - offset));
  let used = 0;
  for (const slot of column) {
    const stack = [{ slot, offset: used + slot.height / 2 }];
    used += slot.height + gap;
    while (stacks.length > 0 && shift(stacks[stacks.length - 1]) >= shift(stack)) stack.unshift(...(stacks.pop() ?? []));
    stacks.push(stack);
  }
  for (const stack of stacks) {
    const by = shift(stack);
    stack.forEach(({ slot, offset }) => (slot.y = by + offset));
  }
}

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
