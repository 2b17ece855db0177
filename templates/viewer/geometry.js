// A scene's geometry: a box for each card and row, and a curve for each link.

/** stage.js hands these to the style sheet. */
const SIZES = { title: 46, row: 22, padding: 4 };
const STRAND_GAP = 4;
/** How far a line swings out to turn round. */
const TURN = 28;
/** The many lines between two cards need width, or they would merge into one upright band. */
const ROOM_FOR_STRANDS = { each: 5, most: 110 };
const THICKEST_LANE = 32;
const LABEL = { letter: 7.2, margins: 12, height: 18, sign: 16, clearance: 26 };
/** How far along its curve a label is tried, in this order. */
const LABEL_SPOTS = [0.5, 0.35, 0.65, 0.25, 0.75];
/** Lines into one column are furthest apart where they start. */
const SIGN_SPOTS = [0.25, 0.5, 0.75];

/** With the sign of a diff, if the link has one. */
function labelWidth({ label, status }) {
  if (!label) return LABEL.sign;
  return Math.round((label.length + (status ? 1.5 : 0)) * LABEL.letter + LABEL.margins);
}

/** Adds boxes to the scene's cards, which have their widths, and curves to its links. Returns the box of each
 * title, row and footer by its id, and the layout's memory, to be passed back as `former`. */
function arrange(scene, former) {
  const ports = new Map();
  for (const card of scene.cards) {
    const lines = [...card.rows, ...(card.footer ? [footerId(card.id)] : [])];
    card.height = SIZES.title + (lines.length && lines.length * SIZES.row + 2 * SIZES.padding);
    ports.set(card.id, { card, y: SIZES.title / 2, height: SIZES.title });
    lines.forEach((id, at) =>
      ports.set(id, { card, y: SIZES.title + SIZES.padding + (at + 0.5) * SIZES.row, height: SIZES.row }),
    );
  }
  const bundles = Map.groupBy(
    scene.links,
    ({ from, to }) => `${ports.get(from).card.id} ${ports.get(to).card.id}`,
  );
  const arrows = [...bundles.values()].map((links) => arrowOf(links, ports));
  const memory = layOut(scene.cards, arrows, former);
  for (const { links, lanes, thickness } of arrows) {
    links.forEach((link, at) => {
      const depth = ((at + 0.5) / links.length) * thickness;
      Object.assign(link, curve(ports.get(link.from), ports.get(link.to), lanes, depth));
    });
  }
  placeLabels(arrows.flatMap(({ links }) => linksToLabel(links)));
  const boxOf = ({ card, y, height }) => ({
    x: card.x,
    y: card.y + y - height / 2,
    width: card.width,
    height,
  });
  return { boxes: new Map([...ports].map(([id, port]) => [id, boxOf(port)])), memory };
}

/** Of the links between two cards, those with a label, and for each status one to bear its sign. */
function linksToLabel(links) {
  const marked = links.filter((link) => link.status && !link.label);
  const bearers = [...Map.groupBy(marked, ({ status }) => status).values()].map((alike) =>
    alike.reduce((best, link) =>
      (link.lit - best.lit || linkRank(link) - linkRank(best)) > 0 ? link : best,
    ),
  );
  return [...links.filter((link) => link.label), ...bearers];
}

/** The links that matter most choose first. A label that finds no free spot is left out, but not a sign. */
function placeLabels(links) {
  const taken = [];
  for (const link of links.sort((a, b) => b.lit - a.lit || b.count - a.count)) {
    const width = labelWidth(link);
    const isFree = ([x, y]) =>
      taken.every(
        (other) => Math.abs(x - other.x) > (width + other.width) / 2 || Math.abs(y - other.y) > LABEL.height,
      );
    const spots = (link.label ? LABEL_SPOTS : SIGN_SPOTS).map(link.pointAt);
    link.labelAt = spots.find(isFree);
    if (link.status && !link.labelAt) Object.assign(link, { label: undefined, labelAt: spots[0] });
    if (link.labelAt) taken.push({ x: link.labelAt[0], y: link.labelAt[1], width });
  }
}

/** Direct lineage shapes the drawing, and the rest fits in around it. */
const weightOf = ({ style, count = 1 }) => (style === "direct" ? 1 + Math.log(1 + count) : 0.01);

function arrowOf(links, ports) {
  const total = links.reduce((sum, link) => sum + weightOf(link), 0);
  const mean = (end) => links.reduce((sum, link) => sum + weightOf(link) * ports.get(link[end]).y, 0) / total;
  return {
    links: links.sort((a, b) => ports.get(a.from).y - ports.get(b.from).y),
    from: ports.get(links[0].from).card,
    to: ports.get(links[0].to).card,
    fromY: mean("from"),
    toY: mean("to"),
    weight: Math.sqrt(total),
    room: Math.max(
      Math.min(links.length * ROOM_FOR_STRANDS.each, ROOM_FOR_STRANDS.most),
      ...links.map((link) => (link.label || link.status ? labelWidth(link) + LABEL.clearance : 0)),
    ),
    thickness: Math.min(links.length * STRAND_GAP, THICKEST_LANE),
  };
}

/** An SVG path, the boxes of its `detours` round the cards, and a function that gives points on it for a label. */
function curve(from, to, lanes, depth) {
  let [x, y] = [from.card.x + from.card.width, from.card.y + from.y];
  const [endX, endY] = [to.card.x, to.card.y + to.y];
  let path = `M${x} ${y}`;
  const turn = { x, y, width: TURN, height: 0 };
  if (from.card === to.card) {
    const spread = from === to ? 18 : 0;
    path += `C${x + TURN} ${y - spread} ${x + TURN} ${endY + spread} ${x} ${endY}`;
    return { path, detours: [turn], pointAt: () => [x + 24, (y + endY) / 2] };
  }
  const bendTo = (toX, toY) => `C${(x + toX) / 2} ${y} ${(x + toX) / 2} ${toY} ${toX} ${toY}`;
  if (endX < x) {
    const below = Math.max(from.card.y + from.card.height, to.card.y + to.card.height) + 10;
    const runs = lanes.length ? lanes.toReversed() : [{ x: endX, y: below, width: x - endX }];
    path += `C${x + TURN} ${y} ${x + TURN} ${runs[0].y + depth} ${x} ${runs[0].y + depth}`;
    for (const run of runs) {
      path += `${run === runs[0] ? "" : bendTo(run.x + run.width, run.y + depth)}H${run.x}`;
      [x, y] = [run.x, run.y + depth];
    }
    path += `C${endX - TURN} ${y} ${endX - TURN} ${endY} ${endX} ${endY}`;
    const detours = [turn, ...lanes, { x: endX - TURN, y, width: TURN, height: 0 }];
    return { path, detours, isBackward: true, pointAt: (share) => [x + runs.at(-1).width * share, y] };
  }
  for (const lane of lanes) {
    path += `${bendTo(lane.x, lane.y + depth)}h${lane.width}`;
    [x, y] = [lane.x + lane.width, lane.y + depth];
  }
  const pointAt = (t) => [
    x + (endX - 8 - x) * (1.5 * t * (1 - t) + t ** 3),
    y + (endY - y) * t * t * (3 - 2 * t),
  ];
  return { path: `${path}${bendTo(endX - 8, endY)}h8`, detours: lanes, pointAt };
}

function boundsOf(boxes) {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** The bounds of an arranged scene, whose lines may run outside its cards. */
const extentOf = ({ cards, links }) =>
  boundsOf([...cards, ...new Set(links.flatMap(({ detours }) => detours))]);
