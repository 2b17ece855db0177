// The scene of a group, or of the whole project: its parts, its neighbours, and the flows between them.

const OVERVIEW = { schemas: 10, rowsOfList: 14, links: 150, labels: 30 };

/** The root's children, with systems and databases opened down to schemas while there is room. */
function partsOfGroup(graph, root, most) {
  let parts = graph.branches(root);
  while (parts.length === 1 && graph.isContainer(parts[0])) parts = graph.branches(parts[0]);
  if (parts.length > most && !graph.isJob(root)) return parts;
  const opens = (node) =>
    graph.isGroup(node) &&
    (graph.isJob(root)
      ? !graph.leaves(node).length
      : graph.isContainer(node) && graph.branches(node).every((each) => graph.isContainer(each)));
  const kept = new Set(parts);
  for (const part of kept) {
    const inner = opens(part) ? graph.branches(part) : [];
    if (!inner.length || (inner.length > 1 && kept.size + inner.length - 1 > most)) continue;
    kept.delete(part);
    inner.forEach((each) => kept.add(each));
  }
  return [...kept];
}

/** Gives each outside card the finest stand-in that keeps them few: its table, its schema or its resource. */
function neighbourLevel(graph, cards, most) {
  const table = (card) => graph.wholeOf(card);
  const resource = (card) => graph.ancestry(card)[0];
  const schema = (card) => (graph.isContainer(card) ? card : graph.parents[table(card)]);
  const count = (level) => new Set(cards.map(level)).size;
  return count(table) <= most ? table : count(schema) <= OVERVIEW.schemas ? schema : resource;
}

/** The flows that touch the root, with each end as `{node, side}`. `side` is `in` or `out` for a neighbour. */
function flowsOfParts(graph, root, parts, settings) {
  const [isPart, known] = [new Set(parts), new Map()];
  const partOf = (card) =>
    remembered(known, card, () =>
      graph.isWithin(card, root) ? (graph.ancestry(card).find((each) => isPart.has(each)) ?? card) : NONE,
    );
  const flows = flowsBetweenCards(graph, settings).filter(({ from, to }) => partOf(from) !== partOf(to));
  const standIn = (end, side) => {
    const outside = new Set(flows.map((flow) => flow[end]).filter((card) => partOf(card) === NONE));
    const level = neighbourLevel(graph, [...outside], settings.neighbours);
    return (card) => (outside.has(card) ? { node: level(card), side } : { node: partOf(card) });
  };
  const [source, target] = [standIn("from", "in"), standIn("to", "out")];
  return flows.map((flow) => ({ flow, from: source(flow.from), to: target(flow.to) }));
}

/** How many direct flows lead up to each part at most. A cycle is entered where the least is still to come. */
function depthsOf(parts, flows) {
  const inner = flows.filter(({ flow, from, to }) => flow.style === "direct" && !from.side && !to.side);
  const [leaving, entering] = ["from", "to"].map((end) => Map.groupBy(inner, (each) => each[end].node));
  const stops = parts.map((part) => {
    const edges = (entering.get(part) ?? []).reduce((sum, { flow }) => sum + flow.count, 0);
    return { part, depth: 0, edges, awaited: edges };
  });
  const waiting = new Map(stops.map((stop) => [stop.part, stop]));
  const share = ({ awaited, edges }) => awaited / (edges + 1);
  const ready = stops.filter(({ awaited }) => !awaited);
  while (waiting.size) {
    const { part, depth } =
      ready.pop() ?? [...waiting.values()].reduce((a, b) => (share(b) < share(a) ? b : a));
    waiting.delete(part);
    for (const { flow, to } of leaving.get(part) ?? []) {
      const next = waiting.get(to.node);
      if (!next) continue;
      next.depth = Math.max(next.depth, depth + 1);
      next.awaited -= flow.count;
      if (!next.awaited) ready.push(next);
    }
  }
  return stops.map(({ depth }) => depth);
}

function trafficOf(flows) {
  const traffic = new Map();
  for (const { flow, from, to } of flows) {
    for (const { node } of [from, to]) traffic.set(node, (traffic.get(node) ?? 0) + flow.count);
  }
  return traffic;
}

/** In a diff, what has changed comes before all else. */
function busiestFirst(graph, parts, traffic) {
  const rank = (part) => (graph.aboveTouched.has(part) ? Number.MAX_SAFE_INTEGER : (traffic.get(part) ?? 0));
  return parts.toSorted((a, b) => rank(b) - rank(a));
}

/** At most `most` runs of the parts in order of depth, of like sizes. Parts of one depth stay together. */
function levelsOf(parts, depths, most) {
  const layers = [...Map.groupBy(parts, (_, at) => depths[at])].sort(([a], [b]) => a - b);
  const levels = [];
  let [left, share] = [parts.length, 0];
  layers.forEach(([, layer], at) => {
    const free = most - levels.length;
    const isFull = !levels.length || levels.at(-1).length + layer.length / 2 > share;
    if (free > 0 && (isFull || layers.length - at <= free)) {
      levels.push([]);
      share = left / free;
    }
    levels.push(levels.pop().concat(layer));
    left -= layer.length;
  });
  return levels;
}

/** Too many parts for a card each become a few lists, in the order that data passes through them. */
function listsOfLevels(graph, root, parts, flows, most) {
  const traffic = trafficOf(flows);
  const joined = parts.filter((part) => traffic.has(part));
  const levels = levelsOf(joined, depthsOf(joined, flows), most);
  const parents = distinct(parts.map((part) => graph.parents[part]));
  const home = parents.length === 1 && !graph.isJob(root) ? parents[0] : root;
  const name = graph.names[home] ?? "Systems";
  const lists = levels.map((members, at) => [levels.length > 1 ? `${name}, level ${at + 1}` : name, members]);
  if (joined.length < parts.length) lists.push(["Unconnected", parts.filter((part) => !traffic.has(part))]);
  return lists.map(([title, members], at) => ({
    id: `list ${at}`,
    node: home,
    name: title,
    context: census(graph, members),
    members: busiestFirst(graph, members, traffic),
  }));
}

/** A list for each system, with its schemas as the rows. */
function listsOfSystems(graph, parts, flows) {
  const traffic = trafficOf(flows);
  return [...Map.groupBy(parts, (part) => graph.ancestry(part)[0])].map(([system, members]) => ({
    ...groupCard(graph, system, system),
    context: census(graph, contentsOf(graph, system)),
    members: busiestFirst(
      graph,
      members.filter((part) => part !== system),
      traffic,
    ),
  }));
}

/** All of an overview that does not depend on the selection. */
function outlineOf(graph, root, settings) {
  const jobs = settings.jobs || (root !== NONE && holdsOnlyJobs(graph, root));
  const systems = graph.children(NONE).length;
  const bySystem = settings.bySystem && root === NONE && systems > 1 && systems <= settings.groups;
  const parts = partsOfGroup(graph, root, bySystem ? Infinity : settings.parts).filter(
    (part) => jobs || !graph.isJob(part),
  );
  const flows = flowsOfParts(graph, root, parts, { ...settings, jobs });
  const most = parts.some((part) => graph.isContainer(part)) ? settings.groups : settings.parts;
  const byLevel = () => (parts.length > most ? listsOfLevels(graph, root, parts, flows, settings.lists) : []);
  const lists = bySystem ? listsOfSystems(graph, parts, flows) : byLevel();
  const listOfPart = new Map(lists.flatMap(({ id, members }) => members.map((part) => [part, id])));
  return { jobs, parts, flows, lists, listOfPart };
}

function listCard(graph, list, isOpen, selected) {
  const shown = list.members.slice(0, isOpen ? LIMITS.rowsOfOpenCard : OVERVIEW.rowsOfList);
  const rows = sortedByName(graph, distinct([...shown, ...list.members.filter((part) => part === selected)]));
  const more = list.members.length - rows.length;
  return { ...list, rows, footer: more > 0 && { text: `${formatted(more)} more`, opens: !isOpen } };
}

function groupCard(graph, id, node) {
  const text = graph.isContainer(node) && census(graph, contentsOf(graph, node));
  return { id, node, rows: [], footer: text && { text }, enters: true, status: graph.cardStatus(node) };
}

function overviewScene(graph, { jobs, parts, flows, lists, listOfPart }, { selected, opened }) {
  const own = lists.length
    ? lists.map((list) => listCard(graph, list, opened.has(list.id), selected))
    : parts.map((part) => groupCard(graph, part, part));
  const cards = new Map(own.map((card) => [card.id, card]));

  // A neighbour that both feeds the group and reads it has a card on either side.
  const cardAt = ({ node, side }) => {
    const id = side ? `${side} ${node}` : (listOfPart.get(node) ?? node);
    return remembered(cards, id, () => ({ ...groupCard(graph, id, node), outside: Boolean(side) }));
  };
  const portAt = (end, other) => {
    const card = cardAt(end);
    return (end.node === selected || other.node === selected) && card.rows.includes(end.node)
      ? end.node
      : card.id;
  };
  const [lines, litNodes] = [new Map(), new Set([selected])];
  let edgesInLists = 0;
  for (const { flow, from, to } of flows) {
    const lit = [from, to].some(({ node }) => node === selected || listOfPart.get(node) === selected);
    if (lit) litNodes.add(from.node).add(to.node);
    const ends = { from: portAt(from, to), to: portAt(to, from) };
    if (ends.from === ends.to) edgesInLists += flow.count;
    else
      remembered(lines, `${ends.from} ${ends.to} ${lit}`, () => ({
        ...ends,
        lit,
        tally: new Tally(),
      })).tally.add(flow, flow.count);
  }

  const links = [...lines.values()].map(({ tally, ...line }) => {
    const { style, status, external, count, words } = tally;
    return {
      ...line,
      style,
      status,
      external,
      count,
      label:
        count > 0 && (line.lit || style === "direct" || lines.size <= OVERVIEW.labels) && formatted(count),
      words,
    };
  });
  const tracing = links.some((link) => link.lit);
  for (const card of cards.values())
    card.lit = litNodes.has(card.id) || (card.members ?? [card.node]).some((node) => litNodes.has(node));
  return {
    jobs,
    cards: [...cards.values()],
    links: links.sort((a, b) => b.lit - a.lit || byImportance(a, b)).slice(0, OVERVIEW.links),
    linksLeftOut: Math.max(links.length - OVERVIEW.links, 0),
    edgesInLists,
    tracing,
    toneOf: (node) => (tracing && litNodes.has(node) ? "lit" : undefined),
  };
}
