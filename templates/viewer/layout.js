// A layered layout from left to right: ranks by longest path, then sweeps that keep the order with fewest crossings.
// An arrow that skips columns gets a lane in each, so that it runs between the cards and not behind them.

const COLUMN_GAP = 72;
const WIDEST_COLUMN_GAP = 240;
const CARD_GAP = 26;
const LANE_GAP = 12;
const LONGEST_LANE = 8;
const SWEEPS = 8;

/**
 * Gives each box `{node, width, height}` an `x` and a `y`, and each arrow its `lanes`. An arrow is
 * `{from, to, fromY, toY, weight, thickness}`: two boxes, and how far below their tops it joins them.
 * Returns a memory: given that as `former`, the same boxes keep their order though their sizes change.
 */
function layOut(boxes, arrows, former) {
  for (const arrow of arrows) arrow.lanes = [];
  const joining = arrows.filter(({ from, to }) => from !== to);
  const joined = new Set(joining.flatMap(({ from, to }) => [from, to]));
  const order = topologicalOrder([...joined], joining);
  const position = new Map(order.map((box, at) => [box, at]));
  const forward = joining.filter(({ from, to }) => position.get(from) < position.get(to));
  assignRanks(order, forward);
  const columns = columnsWithLanes(
    boxes.filter((box) => joined.has(box)),
    forward,
  );
  const items = columns.flat();
  const isSameSet = former?.size === items.length && items.every((item) => former.has(item.node));
  if (isSameSet) restore(columns, (item) => former.get(item.node).y);
  else untangle(columns);
  if (!isSameSet || items.some((item) => item.height !== former.get(item.node).height)) straighten(columns);

  let x = 0;
  for (const column of columns) {
    const width = Math.max(...column.map((item) => item.width));
    for (const item of column) Object.assign(item, { x, width, y: Math.round(item.y) });
    x += width + gapAfter(column);
  }
  const bottom = Math.max(0, ...columns.map((column) => column.at(-1).y + column.at(-1).height));
  shelve(
    boxes.filter((box) => !joined.has(box)),
    bottom + 2 * CARD_GAP,
    columns.length,
  );
  return new Map(items.map((item) => [item.node, item]));
}

/** Reverse postorder, in which only the arrows that close a cycle point backwards. A scene has few boxes. */
function topologicalOrder(boxes, arrows) {
  const leaving = Map.groupBy(arrows, (arrow) => arrow.from);
  const fed = new Set(arrows.map((arrow) => arrow.to));
  const seen = new Set();
  const finished = [];
  function visit(box) {
    if (seen.has(box)) return;
    seen.add(box);
    for (const { to } of leaving.get(box) ?? []) visit(to);
    finished.push(box);
  }
  boxes.toSorted((a, b) => fed.has(a) - fed.has(b)).forEach(visit);
  return finished.reverse();
}

function assignRanks(order, arrows) {
  const entering = Map.groupBy(arrows, (arrow) => arrow.to);
  const leaving = Map.groupBy(arrows, (arrow) => arrow.from);
  for (const box of order)
    box.rank = Math.max(0, ...(entering.get(box) ?? []).map(({ from }) => from.rank + 1));
  // A box moves up to what it feeds, unless that would stretch more arrows than it shortens.
  for (const box of order.toReversed()) {
    const out = leaving.get(box) ?? [];
    if (out.length && out.length >= (entering.get(box)?.length ?? 0)) {
      box.rank = Math.min(...out.map(({ to }) => to.rank)) - 1;
    }
  }
}

/** Each item of a column gets `before` and `after`: its ties to the items on its left and on its right. */
function columnsWithLanes(boxes, arrows) {
  const columns = [];
  function place(item) {
    (columns[item.rank] ??= []).push(Object.assign(item, { y: 0, before: [], after: [] }));
    return item;
  }
  boxes.forEach(place);
  for (const { from, to, fromY, toY, weight, thickness, lanes } of arrows) {
    const stops = [[from, fromY]];
    for (let rank = from.rank + 1; rank < to.rank && to.rank - from.rank <= LONGEST_LANE; rank++) {
      lanes.push(
        place({ node: `${from.node} ${to.node} ${rank}`, rank, width: 0, height: thickness, isLane: true }),
      );
      stops.push([lanes.at(-1), thickness / 2]);
    }
    stops.push([to, toY]);
    stops.slice(1).forEach(([right, rightY], at) => {
      const [left, leftY] = stops[at];
      left.after.push({ other: right, ownY: leftY, otherY: rightY, weight });
      right.before.push({ other: left, ownY: rightY, otherY: leftY, weight });
    });
  }
  return columns.filter(Boolean);
}

function untangle(columns) {
  let best = { crossings: Infinity };
  for (let sweep = 0; sweep < SWEEPS && best.crossings > 0; sweep++) {
    for (const column of sweep % 2 ? columns.toReversed() : columns) {
      for (const item of column) item.y = wantedTop(item, sweep % 2 ? item.after : item.before);
      stack(column.sort((a, b) => a.y + a.height / 2 - (b.y + b.height / 2)));
    }
    const crossings = columns.reduce((sum, column) => sum + crossingsAfter(column), 0);
    if (crossings < best.crossings) {
      best = { crossings, tops: new Map(columns.flat().map((item) => [item, item.y])) };
    }
  }
  restore(columns, (item) => best.tops.get(item));
}

function restore(columns, topOf) {
  for (const column of columns) {
    for (const item of column) item.y = topOf(item);
    column.sort((a, b) => a.y - b.y);
  }
}

/** With the order settled, each item is drawn towards its neighbours on both sides. */
function straighten(columns) {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of sweep % 2 ? columns : columns.toReversed()) {
      for (const item of column) item.y = wantedTop(item, item.before.concat(item.after));
      stack(column);
    }
  }
}

function wantedTop(item, ties) {
  const total = ties.reduce((sum, tie) => sum + tie.weight, 0);
  const pull = ties.reduce(
    (sum, { other, otherY, ownY, weight }) => sum + weight * (other.y + otherY - ownY),
    0,
  );
  return total ? pull / total : item.y;
}

/** Moves the items of a column as little as will part them: those that collide move on as one block. */
function stack(column) {
  const blocks = [];
  let offset = 0;
  const offsets = column.map((item, at) => {
    const above = column[at - 1];
    if (above) offset += above.height + (above.isLane || item.isLane ? LANE_GAP : CARD_GAP);
    let block = { top: item.y - offset, count: 1 };
    while (blocks.length && blocks.at(-1).top > block.top) {
      const { top, count } = blocks.pop();
      block = {
        top: (top * count + block.top * block.count) / (count + block.count),
        count: count + block.count,
      };
    }
    blocks.push(block);
    return offset;
  });
  blocks
    .flatMap(({ top, count }) => Array(count).fill(top))
    .forEach((top, at) => (column[at].y = top + offsets[at]));
}

/** Steep arrows get more room, or they would merge into one upright band. */
function gapAfter(column) {
  const rises = column.flatMap((item) =>
    item.after.map((tie) => item.y + tie.ownY - tie.other.y - tie.otherY),
  );
  return Math.round(Math.min(COLUMN_GAP + Math.max(0, ...rises.map(Math.abs)) / 4, WIDEST_COLUMN_GAP));
}

function crossingsAfter(column) {
  const lines = column.flatMap((item) =>
    item.after.map((tie) => [item.y + tie.ownY, tie.other.y + tie.otherY]),
  );
  let crossings = 0;
  for (let a = 0; a < lines.length; a++) {
    for (let b = 0; b < a; b++) crossings += (lines[a][0] - lines[b][0]) * (lines[a][1] - lines[b][1]) < 0;
  }
  return crossings;
}

/** Boxes that nothing joins stand in a grid below the rest. */
function shelve(boxes, top, columnsAbove) {
  const floors = Array(Math.max(columnsAbove, Math.ceil(Math.sqrt(boxes.length)))).fill(top);
  const pitch = Math.max(...boxes.map((box) => box.width)) + (columnsAbove ? COLUMN_GAP : CARD_GAP);
  for (const box of boxes) {
    const column = floors.indexOf(Math.min(...floors));
    Object.assign(box, { x: column * pitch, y: floors[column] });
    floors[column] += box.height + CARD_GAP;
  }
}
