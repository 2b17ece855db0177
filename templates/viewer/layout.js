// A layered layout from left to right: ranks by longest path, then sweeps that keep the order with fewest crossings.
// An arrow that skips columns gets a lane in each, so that it runs between the cards and not behind them.

const COLUMN_GAP = 40;
const WIDEST_COLUMN_GAP = 150;
const CARD_GAP = 20;
const LANE_GAP = 10;
const LONGEST_LANE = 8;
const CROWDING = 3;
const SWEEPS = 8;

/**
 * Gives each box `{id, width, height, apart}` an `x` and a `y`, and each arrow its `lanes`. An arrow is
 * `{from, to, fromY, toY, weight, thickness, room}`: two boxes, how far below their tops it joins them, and
 * the width that it needs. Boxes that are `apart` stand below the others, and do not move them.
 * Returns a memory: given that as `former`, the same boxes keep their order though their sizes change.
 */
function layOut(boxes, arrows, former) {
  for (const arrow of arrows) arrow.lanes = [];
  const joining = arrows.filter(({ from, to }) => from !== to && !from.apart && !to.apart);
  const joined = new Set(joining.flatMap(({ from, to }) => [from, to]));
  const forward = withoutCycles(joining);
  assignRanks(topologicalOrder([...joined], forward), forward);
  const columns = columnsWithLanes(
    boxes.filter((box) => joined.has(box)),
    joining,
  );
  const items = columns.flat();
  const isSameSet = former?.size === items.length && items.every((item) => former.has(item.id));
  if (isSameSet) restore(columns, (item) => former.get(item.id).y);
  else untangle(columns);
  if (!isSameSet || items.some((item) => item.height !== former.get(item.id).height)) straighten(columns);
  closeEmptyBands(items);

  let x = 0;
  for (const column of columns) {
    const width = Math.max(...column.map((item) => item.width));
    for (const item of column) Object.assign(item, { x, width, y: Math.round(item.y) });
    x += width + gapAfter(column);
  }
  const bottom = Math.max(0, ...columns.map((column) => column.at(-1).y + column.at(-1).height));
  shelve(
    boxes.filter((box) => !joined.has(box) && !box.apart),
    bottom + 2 * CARD_GAP,
    x,
  );
  setApart(boxes, arrows);
  return new Map(items.map((item) => [item.id, item]));
}

/** Of a cycle, the lightest arrow is left out, and so points backwards. A scene has few boxes. */
function withoutCycles(arrows) {
  const onward = new Map();
  const kept = new Set();
  for (const arrow of arrows.toSorted((a, b) => b.weight - a.weight)) {
    const reached = new Set([arrow.to]);
    for (const box of reached) onward.get(box)?.forEach((next) => reached.add(next));
    if (reached.has(arrow.from)) continue;
    remembered(onward, arrow.from, () => []).push(arrow.to);
    kept.add(arrow);
  }
  return arrows.filter((arrow) => kept.has(arrow));
}

/** Reverse postorder. */
function topologicalOrder(boxes, arrows) {
  const leaving = Map.groupBy(arrows, (arrow) => arrow.from);
  const seen = new Set();
  const finished = [];
  function visit(box) {
    if (seen.has(box)) return;
    seen.add(box);
    for (const { to } of leaving.get(box) ?? []) visit(to);
    finished.push(box);
  }
  boxes.forEach(visit);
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
  for (const { from, to, fromY, toY, weight, thickness, room, lanes } of arrows) {
    // An arrow that points backwards runs under both its boxes, so it has a lane in their columns too.
    const isBackward = to.rank < from.rank;
    const [first, last] = isBackward ? [to.rank, from.rank] : [from.rank + 1, to.rank - 1];
    for (let rank = first; rank <= last && last - first < LONGEST_LANE; rank++) {
      lanes.push(
        place({ id: `${from.id} ${to.id} ${rank}`, rank, width: 0, height: thickness, isLane: true }),
      );
    }
    const stops = lanes.map((lane) => [lane, thickness / 2]);
    if (!isBackward) {
      stops.unshift([from, fromY]);
      stops.push([to, toY]);
    } else if (lanes.length) {
      const under = (box) => ({ other: box, ownY: 0, otherY: box.height + LANE_GAP, weight: 1, room: 0 });
      lanes[0].before.push(under(to));
      lanes.at(-1).after.push(under(from));
    }
    stops.slice(1).forEach(([right, rightY], at) => {
      const [left, leftY] = stops[at];
      left.after.push({ other: right, ownY: leftY, otherY: rightY, weight, room });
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

/** Parts that nothing joins drift apart as they are straightened. */
function closeEmptyBands(items) {
  let [floor, closed] = [Math.min(...items.map((item) => item.y)), 0];
  for (const item of items.toSorted((a, b) => a.y - b.y)) {
    closed += Math.max(item.y - floor - 2 * CARD_GAP, 0);
    floor = Math.max(floor, item.y + item.height);
    item.y -= closed;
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

/** Arrows that are steep or many get more room, or they would merge into one upright band. */
function gapAfter(column) {
  const rises = column.flatMap((item) =>
    item.after.map((tie) => item.y + tie.ownY - tie.other.y - tie.otherY),
  );
  const forLines = Math.min(
    COLUMN_GAP + Math.max(0, ...rises.map(Math.abs)) / 8 + CROWDING * Math.max(rises.length - 8, 0),
    WIDEST_COLUMN_GAP,
  );
  const asked = column.flatMap((item) => item.after.map((tie) => tie.room));
  return Math.round(Math.max(forLines, ...asked));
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
function shelve(boxes, top, widthAbove) {
  const pitch = Math.max(1, ...boxes.map((box) => box.width)) + CARD_GAP;
  const columns = Math.max(Math.floor(widthAbove / pitch), Math.ceil(Math.sqrt(boxes.length / 2)));
  const floors = Array(Math.min(columns, boxes.length)).fill(top);
  for (const box of boxes) {
    const column = floors.indexOf(Math.min(...floors));
    Object.assign(box, { x: column * pitch, y: floors[column], width: pitch - CARD_GAP });
    floors[column] += box.height + CARD_GAP;
  }
}

/** Each goes under the column next to the nearest box that it joins, on the side that its arrow asks for. */
function setApart(boxes, arrows) {
  const placed = boxes.filter((box) => !box.apart);
  const floor = Math.max(...placed.map((box) => box.y + box.height)) + 2 * CARD_GAP;
  const [entering, leaving] = [[], []];
  for (const box of boxes.filter((each) => each.apart)) {
    const fed = arrows.filter(({ from, to }) => from === box && !to.apart).map(({ to }) => to.x);
    const feeding = arrows
      .filter(({ from, to }) => to === box && !from.apart)
      .map(({ from }) => from.x + from.width);
    if (fed.length) box.x = Math.min(...fed) - 1.5 * COLUMN_GAP - box.width;
    else box.x = Math.max(0, ...feeding) + 1.5 * COLUMN_GAP;
    (fed.length ? entering : leaving).push(box);
  }
  // In this order, a box that has to go lower has its arrow on the side that is free.
  entering.sort((a, b) => a.x + a.width - (b.x + b.width));
  leaving.sort((a, b) => b.x - a.x);
  for (const box of [...entering, ...leaving]) {
    const above = placed.filter((other) => other.x < box.x + box.width && box.x < other.x + other.width);
    box.y = Math.max(floor, ...above.map((other) => other.y + other.height + CARD_GAP));
    placed.push(box);
  }
}
