// Everything upstream and downstream of a node.

/** How a node is reached, the surest way first. Each route may use the steps of those before it. */
const ROUTES = ["direct", "filter", "table", "model"];
const [BY_DIRECT, BY_FILTER, BY_TABLE, BY_MODEL, BY_NO_ROUTE] = [...ROUTES.keys(), ROUTES.length];

const DIRECT_ONLY = { direct: BY_DIRECT };
const WITHOUT_FILTERS = { direct: BY_DIRECT, maps: BY_MODEL, perspective: BY_MODEL };
const EVERY_STYLE = { ...WITHOUT_FILTERS, filter: BY_FILTER };

/** For each edge, the surest route that may use it. `absent` is the status of those to leave out. */
function edgeRoutes(graph, styles, absent) {
  return graph.once(`routes ${Object.keys(styles)} ${absent}`, () => {
    const routes = new Uint8Array(graph.sources.length);
    for (let edge = 0; edge < routes.length; edge++)
      routes[edge] = styles[graph.edgeStyle(edge)] ?? BY_NO_ROUTE;
    for (const [edge, { status }] of graph.edgeMarks) if (status === absent) routes[edge] = BY_NO_ROUTE;
    return routes;
  });
}

/** The nodes that one direction leads to, each with its route and its distance. */
class Reach {
  constructor(graph, seeds) {
    this.nodes = [];
    /** Pairs of a node and a distance: it is above or below one that is reached, and lends it an edge. */
    this.passed = [];
    /** For each route, the edges that it crossed, each followed by its distance. */
    this.steps = ROUTES.map(() => []);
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
function walk(graph, seeds, { edges, starts, ends }, routeOfEdge) {
  const reach = new Reach(graph, seeds);
  const waiting = reach.steps;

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
    if (!graph.joinsWholeTables) return;
    for (let above = graph.parents[node]; above !== NONE && !taken[above]; above = graph.parents[above])
      takeEdgesOf(above, distance, route);
    if (graph.isLeaf(node)) return;
    for (const below of graph.descendants(node)) if (!taken[below]) takeEdgesOf(below, distance, route);
  }

  for (const seed of seeds) leave(seed, 0, BY_DIRECT);
  waiting.forEach((steps, route) => {
    for (let at = 0; at < steps.length; at += 2) {
      const end = ends[steps[at]];
      if (reach.has(end)) continue;
      reach.add(end, steps[at + 1], route);
      leave(end, steps[at + 1], route);
    }
  });
  return reach;
}

/** The cards that some reaches touch, the nearest first, and the distance of each. */
function cardsByDistance(graph, reaches) {
  const nearest = new Int32Array(graph.size).fill(NONE);
  const cards = [];
  const show = (node, distance) => {
    const card = graph.cardOf(node);
    if (nearest[card] === NONE) cards.push(card);
    if (nearest[card] === NONE || distance < nearest[card]) nearest[card] = distance;
  };
  for (const { nodes, distances, passed } of reaches) {
    for (const node of nodes) show(node, distances[node]);
    for (const [node, distance] of passed) show(node, distance);
  }
  return { cards: cards.sort((a, b) => nearest[a] - nearest[b]), nearest };
}

const DIRECTIONS = ["upstream", "downstream"];

/** A node's lineage is that of everything in it as well as its own. Each part is walked on first use. */
class Trace {
  #known = new Map();
  #reaches;

  constructor(graph, node, { filters }) {
    this.graph = graph;
    this.node = node;
    this.filters = filters;
    this.seeds = [node, ...graph.descendants(node)];
    /** In a diff, the status of the edges that the node's own version lacks. */
    this.absent = graph.status(node) === "removed" ? "added" : "removed";
  }

  /** The direct lineage in one direction. */
  direct(direction) {
    return this.#walk(direction, DIRECT_ONLY, this.absent);
  }

  /** The same in a diff's other version. A route of one removed and one added edge never existed. */
  otherDirect(direction) {
    return this.#walk(direction, DIRECT_ONLY, this.absent === "added" ? "removed" : "added");
  }

  /** All that one direction leads to, by edges of any kind. */
  whole(direction) {
    return this.#walk(direction, this.filters ? EVERY_STYLE : WITHOUT_FILTERS, this.absent);
  }

  /** Whether the node is in the direct lineage, of either version. So for the next three. */
  has(node) {
    this.#reaches ??= DIRECTIONS.flatMap((direction) => this.#versions(direction));
    return this.#reaches.some((reach) => reach.has(node));
  }

  hasCard(card) {
    return (
      card === this.graph.cardOf(this.node) ||
      DIRECTIONS.some((direction) => this.#cards(direction).nearest[card] !== NONE)
    );
  }

  /** The nearest first. */
  cardsTowards(direction) {
    return this.#cards(direction).cards;
  }

  /** 1 for each edge of it. */
  get directEdges() {
    return remembered(this.#known, "edges", () => {
      const marks = new Uint8Array(this.graph.sources.length);
      for (const steps of DIRECTIONS.flatMap((direction) => this.#versions(direction)).flatMap(
        (reach) => reach.steps,
      )) {
        for (let at = 0; at < steps.length; at += 2) marks[steps[at]] = 1;
      }
      return marks;
    });
  }

  #cards(direction) {
    return remembered(this.#known, direction, () => cardsByDistance(this.graph, this.#versions(direction)));
  }

  #versions(direction) {
    return [this.direct(direction), ...(this.graph.isDiff ? [this.otherDirect(direction)] : [])];
  }

  #walk(direction, styles, absent) {
    const { graph } = this;
    const make = () => walk(graph, this.seeds, graph[direction], edgeRoutes(graph, styles, absent));
    return remembered(this.#known, `${direction} ${Object.keys(styles)} ${absent}`, make);
  }
}
