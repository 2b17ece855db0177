// A hop leads from one node to the next that shows: along one edge, or along several through what is folded away.

const LINK_STYLES = ["direct", "filter", "maps", "perspective"];
const STATUSES = ["removed", "added", "changed"];

/** The status of a hop, from those of its parts. Null if they never existed together. */
function joinedStatus(...parts) {
  if (parts.includes("added") && parts.includes("removed")) return null;
  return STATUSES.find((status) => parts.includes(status));
}

/** The node's edges, and those of whole tables and schemas that may carry it, as in queries/walk.py. */
function edgesAround(graph, node, way) {
  if (!graph.joinsWholeTables) return way.edgesAt(node);
  const relatives = [...graph.ancestry(graph.parents[node]), ...graph.descendants(node)];
  const theirs = relatives.flatMap((each) => [...way.edgesAt(each)]);
  return [...way.edgesAt(node), ...theirs.filter((edge) => isData(graph.edgeStyle(edge)))];
}

/**
 * The hops from `start`, one for each end and look: `{start, end, style, status, external, arrivals}`.
 * `follows` says which edges count. With `around`, the start also takes the edges of its whole table.
 */
function hopsFrom(graph, start, way, { follows, isFolded, around }) {
  const hops = [];
  const origin = { end: start, style: "direct", external: true, arrivals: [] };
  const pending = [origin];
  let found;
  for (const before of pending) {
    const edges = before === origin && !around ? way.edgesAt(start) : edgesAround(graph, before.end, way);
    for (let at = 0; at < edges.length; at++) {
      const edge = edges[at];
      if (!follows(edge)) continue;
      const folded = isFolded(way.ends[edge]);
      const made = hopOnward(graph, start, before, edge, way, folded);
      if (!made) continue;
      // Only routes through what is folded can meet again, and most hops are a single edge.
      const hop =
        folded || before !== origin ? remembered((found ??= new Map()), keyOfHop(made), () => made) : made;
      if (hop === made) (folded ? pending : hops).push(hop);
      hop.arrivals.push({ edge, before });
    }
  }
  return hops;
}

/** The status of a hop's edges with one more. A filter has not changed just because the values after it have. */
function statusOnward(graph, before, edge, way) {
  const unchanged = (status) => (status === "changed" ? undefined : status);
  const [earlier, own, isFiltered] = [before.ofEdges, graph.edgeStatus(edge), before.style === "filter"];
  if (way === graph.downstream) return joinedStatus(earlier, isFiltered ? unchanged(own) : own);
  return joinedStatus(!isFiltered && graph.edgeStyle(edge) === "filter" ? unchanged(earlier) : earlier, own);
}

/** Null if the edge and what came before it never existed together. */
function hopOnward(graph, start, before, edge, way, folded) {
  const end = way.ends[edge];
  const ofEdges = graph.isDiff ? statusOnward(graph, before, edge, way) : undefined;
  if (ofEdges === null) return null;
  const style = graph.edgeStyle(edge) === "direct" ? before.style : graph.edgeStyle(edge);
  // A job's column holds the logic of its direct edges, so its change must outlast the folding.
  const passesChange =
    graph.isDiff && (before.passesChange || (folded && graph.changesBeyondName(end).length > 0));
  const status = ofEdges ?? (passesChange && style === "direct" ? "changed" : undefined);
  const external = before.external && graph.externalEdges.has(edge);
  return { start, end, style, status, external, arrivals: [], ofEdges, passesChange };
}

/** One number for the end and the look, which a map finds far faster than text. */
function keyOfHop({ style, status, external, end }) {
  const look = LINK_STYLES.indexOf(style) * 8 + (STATUSES.indexOf(status) + 1) * 2 + external;
  return end * 32 + look;
}

/**
 * The edges that a hop stands for, and the folded nodes between them, from its end back to its start. Of a
 * filter, `telling` leaves out the edges that only carry the filtered rows on, whose logic is not the filter's.
 */
function partsOfHop(hop, direction) {
  const [stops, edges, telling] = [new Set([hop]), new Set(), new Set()];
  for (const { arrivals, style } of stops) {
    for (const { edge, before } of arrivals) {
      edges.add(edge);
      const isCondition = direction === "upstream" ? style === "filter" : before.style !== "filter";
      if (hop.style !== "filter" || isCondition) telling.add(edge);
      if (before.arrivals.length) stops.add(before);
    }
  }
  return {
    edges: [...edges],
    telling: [...telling],
    between: distinct([...stops].slice(1).map(({ end }) => end)),
  };
}

/** The logic that computes a column, whether it is kept on the column, on its edges or in the job that fills it. */
function logicOf(graph, column) {
  const [texts, nodes] = [new Set(), new Set([column])];
  const absent = graph.status(column) === "removed" ? "added" : "removed";
  for (const node of nodes) {
    graph.facts(node).logic.forEach((text) => texts.add(text));
    if (graph.kind(node).generated && !graph.facts(node).logic.length) texts.add("generated");
    for (const edge of graph.upstream.edgesAt(node)) {
      if (graph.edgeStyle(edge) !== "direct" || graph.edgeStatus(edge) === absent) continue;
      graph.edgeFacts(edge).logic.forEach((text) => texts.add(text));
      if (!graph.isJob(column) && graph.isJob(graph.sources[edge])) nodes.add(graph.sources[edge]);
    }
  }
  return [...texts];
}
