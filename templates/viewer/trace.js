// Everything upstream and downstream of a node.

/** How a node is reached, the surest way first. Each route may use the steps of those before it. */
const ROUTES = ["direct", "filter", "table", "model"];
const [BY_DIRECT, BY_FILTER, BY_TABLE, BY_MODEL, BY_NO_ROUTE] = [...ROUTES.keys(), ROUTES.length];

/** For each edge, the surest route that may use it. `absent` is the status of those to leave out. */
function edgeRoutes(graph, filters, absent) {
  const routes = new Uint8Array(graph.sources.length);
  for (let edge = 0; edge < routes.length; edge++) {
    const style = graph.edgeStyle(edge);
    if (style === "filter") routes[edge] = filters ? BY_FILTER : BY_NO_ROUTE;
    else routes[edge] = style === "direct" ? BY_DIRECT : BY_MODEL;
  }
  for (const [edge, { status }] of graph.edgeMarks) if (status === absent) routes[edge] = BY_NO_ROUTE;
  return routes;
}

const knownEdgeRoutes = new WeakMap();

function cachedEdgeRoutes(graph, filters, absent) {
  if (!knownEdgeRoutes.has(graph)) knownEdgeRoutes.set(graph, {});
  return (knownEdgeRoutes.get(graph)[`${filters} ${absent}`] ??= edgeRoutes(graph, filters, absent));
}

/** The nodes that one direction leads to, each with its route and its distance. */
class Reach {
  constructor(graph, seeds) {
    this.nodes = [];
    /** Pairs of a node and a distance: it is above or below one that is reached, and lends it an edge. */
    this.passed = [];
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
function walk(graph, seeds, { edges, starts, ends }, routeOfEdge, litEdges) {
  const reach = new Reach(graph, seeds);
  const waiting = ROUTES.map(() => []);

  /** Returns whether the node has any edge to follow. */
  function queueEdges(node, distance, route, loosest) {
    let any = false;
    for (let at = starts[node + 1]; at < starts[node + 2]; at++) {
      const needed = routeOfEdge[edges[at]];
      if (needed > loosest) continue;
      waiting[Math.max(route, needed)].push(edges[at], distance + 1);
      any = true;
    }
    return any;
  }

  // An edge of a whole table or schema may carry anything in it, as in queries/walk.py.
  const taken = new Uint8Array(graph.size);
  function takeEdgesOf(relative, distance, route) {
    taken[relative] = 1;
    if (queueEdges(relative, distance, Math.max(route, BY_TABLE), BY_FILTER))
      reach.passed.push([relative, distance]);
  }

  function leave(node, distance, route) {
    queueEdges(node, distance, route, BY_MODEL);
    for (let above = graph.parents[node]; above !== NONE && !taken[above]; above = graph.parents[above])
      takeEdgesOf(above, distance, route);
    if (graph.isLeaf(node)) return;
    for (const below of graph.descendants(node)) if (!taken[below]) takeEdgesOf(below, distance, route);
  }

  for (const seed of seeds) leave(seed, 0, BY_DIRECT);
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
  /** A node's lineage is that of everything in it as well as its own. */
  constructor(graph, node, { filters }) {
    this.graph = graph;
    this.node = node;
    this.litEdges = new Uint8Array(graph.sources.length);
    const seeds = [node, ...graph.descendants(node)];
    const both = (absent) => {
      const routes = cachedEdgeRoutes(graph, filters, absent);
      return [graph.upstream, graph.downstream].map((way) => walk(graph, seeds, way, routes, this.litEdges));
    };
    // The two sides of a diff are walked apart: a route of one removed and one added edge never existed.
    [this.upstream, this.downstream] = both("removed");
    [this.formerUpstream, this.formerDownstream] = graph.isDiff ? both("added") : [];
    this.reaches = [this.upstream, this.downstream, this.formerUpstream, this.formerDownstream].filter(
      Boolean,
    );
    this.cards = this.#cardsByDistance();
  }

  has(node) {
    return this.reaches.some((reach) => reach.has(node));
  }

  #cardsByDistance() {
    const { graph } = this;
    const cards = [graph.cardOf(this.node)];
    const nearest = new Int32Array(graph.size).fill(NONE);
    nearest[cards[0]] = 0;
    const show = (node, distance) => {
      const card = graph.cardOf(node);
      if (nearest[card] === NONE) cards.push(card);
      if (nearest[card] === NONE || distance < nearest[card]) nearest[card] = distance;
    };
    for (const { nodes, distances, passed } of this.reaches) {
      for (const node of nodes) show(node, distances[node]);
      for (const [node, distance] of passed) show(node, distance);
    }
    return cards.sort((a, b) => nearest[a] - nearest[b]);
  }
}
