// Everything upstream and downstream of a node.

/** How a node is reached, the surest way first. Each route may use the steps of those before it. */
const ROUTES = ["direct", "filter", "table", "model"];
const FIRST_ROUTE_OF_STYLE = { direct: 0, filter: 1, maps: 3, perspective: 3 };
const WHOLE_TABLE_ROUTE = ROUTES.indexOf("table");

/** The nodes that one direction leads to, each with its route and its distance. */
class Reach {
  constructor(graph, seeds) {
    this.nodes = [];
    this.seeds = seeds;
    this.distances = new Int32Array(graph.size).fill(NONE);
    this.routes = new Uint8Array(graph.size);
    for (const seed of seeds) this.distances[seed] = 0;
  }

  has(node) {
    return this.distances[node] !== NONE;
  }

  add(node, distance, route) {
    this.nodes.push(node);
    this.distances[node] = distance;
    this.routes[node] = route;
  }
}

/** Breadth first. A step that needs a less sure route waits until the surer ones are exhausted. */
function walk(graph, seeds, { edgesAt, ends }, isUsable, litEdges) {
  const reach = new Reach(graph, seeds);
  const waiting = ROUTES.map(() => []);

  function queueEdges(node, distance, route, onlyData) {
    for (const edge of edgesAt(node)) {
      const style = graph.edgeStyle(edge);
      if (!isUsable(edge) || (onlyData && !carriesData(style))) continue;
      waiting[Math.max(route, FIRST_ROUTE_OF_STYLE[style])].push(edge, distance + 1);
    }
  }

  // An edge between whole tables may carry any of their columns.
  const tablesLeft = new Set();
  function leave(node, distance, route) {
    queueEdges(node, distance, route, false);
    const wider = Math.max(route, WHOLE_TABLE_ROUTE);
    const table = graph.cardOf(node);
    if (table === node) {
      for (const leaf of graph.leaves(node)) queueEdges(leaf, distance, wider, true);
    } else if (!tablesLeft.has(table)) {
      tablesLeft.add(table);
      queueEdges(table, distance, wider, true);
    }
  }

  for (const seed of seeds) leave(seed, 0, 0);
  waiting.forEach((steps, route) => {
    for (let at = 0; at < steps.length; at += 2) {
      const end = ends[steps[at]];
      litEdges[steps[at]] = 1;
      if (reach.has(end)) continue;
      reach.add(end, steps[at + 1], route);
      leave(end, steps[at + 1], route);
    }
  });
  return reach;
}

class Trace {
  /** A table's lineage is that of its columns as well as its own. */
  constructor(graph, node, { filters }) {
    this.graph = graph;
    this.node = node;
    this.litEdges = new Uint8Array(graph.sources.length);
    const seeds = [node, ...graph.leaves(node)];
    const both = (absent) => {
      const isUsable = (edge) =>
        (filters || graph.edgeStyle(edge) !== "filter") && !(graph.isDiff && graph.edgeStatus(edge) === absent);
      return [graph.upstream, graph.downstream].map((way) => walk(graph, seeds, way, isUsable, this.litEdges));
    };
    // The two sides of a diff are walked apart: a route of one removed and one added edge never existed.
    [this.upstream, this.downstream] = both("removed");
    [this.formerUpstream, this.formerDownstream] = graph.isDiff ? both("added") : [];
    this.reaches = [this.upstream, this.downstream, this.formerUpstream, this.formerDownstream].filter(Boolean);
    this.cards = this.#cardsByDistance();
  }

  has(node) {
    return this.reaches.some((reach) => reach.has(node));
  }

  #cardsByDistance() {
    const nearest = new Map([[this.graph.cardOf(this.node), 0]]);
    for (const { nodes, distances } of this.reaches) {
      for (const node of nodes) {
        const card = this.graph.cardOf(node);
        if (distances[node] < (nearest.get(card) ?? Infinity)) nearest.set(card, distances[node]);
      }
    }
    return [...nearest].sort((a, b) => a[1] - b[1]).map(([card]) => card);
  }
}
