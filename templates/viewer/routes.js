// A scene's geometry: a box for each card and row, and a curve for each link.

/** stage.js hands these to the style sheet. */
const SIZES = { title: 46, row: 22, padding: 4 };
const CARD_WIDTHS = { least: 190, most: 330, letter: 6.9, margins: 44 };
const STRAND_GAP = 4;
const THICKEST_LANE = 48;

function cardWidth(graph, { node, rows }) {
  const letters = (row) => graph.names[row].length + 0.9 * (graph.facts(row).datatype[0]?.length ?? 0);
  const longest = Math.max(1.1 * graph.names[node].length + (rows.length ? 4 : 7), ...rows.map(letters));
  const { least, most, letter, margins } = CARD_WIDTHS;
  return Math.round(Math.min(Math.max(longest * letter + margins, least), most));
}

/** A closed card has no room to say that it leaves out columns; its title does. */
const hasFooter = (card) => card.rows.length > 0 && card.rowsLeftOut > 0;

/** Adds boxes to the scene's cards and curves to its links. Returns the box of each node that shows,
 * and the layout's memory, to be passed back as `former`. */
function arrange(graph, scene, former) {
  const ports = new Map();
  for (const card of scene.cards) {
    const lines = card.rows.length + hasFooter(card);
    card.width = cardWidth(graph, card);
    card.height = SIZES.title + (lines && lines * SIZES.row + 2 * SIZES.padding);
    ports.set(card.node, { card, y: SIZES.title / 2, height: SIZES.title });
    card.rows.forEach((row, at) =>
      ports.set(row, { card, y: SIZES.title + SIZES.padding + (at + 0.5) * SIZES.row, height: SIZES.row }),
    );
  }
  const bundles = Map.groupBy(scene.links, ({ from, to }) => `${graph.cardOf(from)} ${graph.cardOf(to)}`);
  const arrows = [...bundles.values()].map((links) => arrowOf(links, ports));
  const memory = layOut(scene.cards, arrows, former);
  for (const { links, lanes, thickness } of arrows) {
    links.forEach((link, at) => {
      const depth = ((at + 0.5) / links.length) * thickness;
      Object.assign(link, curve(ports.get(link.from), ports.get(link.to), lanes, depth));
    });
  }
  const boxOf = ({ card, y, height }) => ({
    x: card.x,
    y: card.y + y - height / 2,
    width: card.width,
    height,
  });
  return { boxes: new Map([...ports].map(([node, port]) => [node, boxOf(port)])), memory };
}

function arrowOf(links, ports) {
  const mean = (end) => links.reduce((sum, link) => sum + ports.get(link[end]).y, 0) / links.length;
  return {
    links: links.sort((a, b) => ports.get(a.from).y - ports.get(b.from).y),
    from: ports.get(links[0].from).card,
    to: ports.get(links[0].to).card,
    fromY: mean("from"),
    toY: mean("to"),
    weight: Math.sqrt(links.length),
    thickness: Math.min(links.length * STRAND_GAP, THICKEST_LANE),
  };
}

/** An SVG path, and a point on it for a label. */
function curve(from, to, lanes, depth) {
  let [x, y] = [from.card.x + from.card.width, from.card.y + from.y];
  const [endX, endY] = [to.card.x, to.card.y + to.y];
  let path = `M${x} ${y}`;
  if (from.card === to.card) {
    const spread = from === to ? 18 : 0;
    path += `C${x + 44} ${y - spread} ${x + 44} ${endY + spread} ${x} ${endY}`;
    return { path, label: [x + 33, (y + endY) / 2] };
  }
  if (endX < x) {
    const below = Math.max(from.card.y + from.card.height, to.card.y + to.card.height) + 10 + depth / 4;
    path += `C${x + 40} ${y} ${x + 40} ${below} ${x} ${below}H${endX}`;
    path += `C${endX - 48} ${below} ${endX - 48} ${endY} ${endX} ${endY}`;
    return { path, label: [(x + endX) / 2, below] };
  }
  const bendTo = (toX, toY) => `C${(x + toX) / 2} ${y} ${(x + toX) / 2} ${toY} ${toX} ${toY}`;
  for (const lane of lanes) {
    path += `${bendTo(lane.x, lane.y + depth)}h${lane.width}`;
    [x, y] = [lane.x + lane.width, lane.y + depth];
  }
  return { path: `${path}${bendTo(endX - 8, endY)}h8`, label: [(x + endX - 8) / 2, (y + endY) / 2] };
}

function boundsOf(boxes) {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}
