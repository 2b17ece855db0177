// The graph, as backends/html/payload.py writes it. Nodes and edges are numbers.
// The scripts of this folder are joined into one module, in the order that backends/html/page.py gives.

const NONE = -1;
const JOB_ROLES = new Set(["job", "step", "job_field"]);
const EDGE_STYLES = {
  DIRECT: "direct",
  APPLICATION_DIRECT: "direct",
  FILTER: "filter",
  APPLICATION_FILTER: "filter",
  MAPS_TO: "maps",
  PERSPECTIVE: "perspective",
};

const distinct = (items) => [...new Set(items)];
const isData = (style) => style === "direct" || style === "filter";

/** The value that a map has for a key, which `make` gives the first time. */
function remembered(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

const fromPool =
  ({ pool, positions }) =>
  (item) =>
    pool[positions[item]];

/** The items that `owners` gives each node, in their order. `of` is the easy way; a hot loop reads the arrays. */
function groupByNode(owners, nodeCount) {
  const starts = new Int32Array(nodeCount + 2);
  for (const owner of owners) starts[owner + 2]++;
  for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
  const items = new Int32Array(owners.length);
  const next = starts.slice();
  owners.forEach((owner, item) => (items[next[owner + 1]++] = item));
  return { items, starts, of: (node) => items.subarray(starts[node + 1], starts[node + 2]) };
}

class Graph {
  #known = new Map();
  #hasLeaves;
  #hasBranches;
  #isJob;

  constructor({ nodes, edges, files, canvases, originalSources, unread, marks }) {
    const placeAt = ([number, line], inBase) => ({
      file: files[number][0],
      url: files[number][1],
      line,
      inBase,
    });
    const located = (places, statusOf) => (item) =>
      fromPool(places)(item).map((place) => placeAt(place, statusOf(item) === "removed"));
    this.size = nodes.name.length;
    this.names = nodes.name;
    this.parents = nodes.parent;
    this.segment = (node) => nodes.segment[node] ?? nodes.name[node];
    this.kind = fromPool(nodes.kind);
    this.facts = fromPool(nodes.facts);
    this.places = located(nodes.places, (node) => this.status(node));
    /** The children of NONE are the resources. */
    this.children = groupByNode(nodes.parent, this.size).of;
    this.cards = Int32Array.from(nodes.parent, (parent, node) => (this.kind(node).leaf ? parent : node));

    this.#hasLeaves = new Uint8Array(this.size);
    this.#hasBranches = new Uint8Array(this.size);
    nodes.parent.forEach(
      (parent, node) => ((this.isLeaf(node) ? this.#hasLeaves : this.#hasBranches)[parent] = 1),
    );
    this.#isJob = Uint8Array.from(nodes.parent, (_, node) => JOB_ROLES.has(this.kind(node).role));

    this.hasJobs = this.#isJob.includes(1);

    this.sources = edges.source;
    this.targets = edges.target;
    this.edgeType = fromPool(edges.type);
    this.edgeStyle = fromPool({ ...edges.type, pool: edges.type.pool.map((type) => EDGE_STYLES[type]) });
    this.externalEdges = new Set(edges.external);
    this.edgeFacts = fromPool(edges.facts);
    this.edgePlaces = located(edges.places, (edge) => this.edgeStatus(edge));
    this.edgeMember = fromPool(edges.member);
    const direction = (near, ends) => {
      const { items, starts, of } = groupByNode(near, this.size);
      return { edges: items, starts, edgesAt: of, near, ends };
    };
    this.upstream = direction(edges.target, edges.source);
    this.downstream = direction(edges.source, edges.target);
    this.joinsWholeTables = this.sources.some(
      (_, edge) => this.hasWholeEnd(edge) && isData(this.edgeStyle(edge)),
    );

    /** Each maps a node at which values start to a remark on it, which may be empty. */
    [this.originalSources, this.originalSourcesInBase] = originalSources.map((pairs) => new Map(pairs));
    /** What the inputs' readers left out: each `{message, place, nodes, mayWriteMore}`. */
    this.unread = unread.map((each) => ({ ...each, place: placeAt(each.place, false) }));
    this.canvases = canvases;
    this.isDiff = marks !== undefined;
    this.nodeMarks = new Map(marks?.nodes);
    this.edgeMarks = new Map(marks?.edges);
    const listed = (marked) => [...marked.keys()].filter((item) => !marked.get(item).isLeftOut);
    /** The marked edges that the diff lists. With `--where`, it leaves out some edges and nodes. */
    this.listedEdges = listed(this.edgeMarks);
    /** The nodes that the diff lists, and those that a listed edge ends at. */
    this.touched = new Set([
      ...listed(this.nodeMarks),
      ...this.listedEdges.map((edge) => this.targets[edge]),
    ]);
    this.aboveTouched = new Set([...this.touched].flatMap((node) => this.ancestry(node)));
  }

  /** For what is worked out from the graph on first use. */
  once(key, make) {
    return remembered(this.#known, key, make);
  }

  isLeaf(node) {
    return this.cards[node] !== node;
  }

  isJob(node) {
    return this.#isJob[node] === 1;
  }

  status(node) {
    return this.nodeMarks.get(node)?.status;
  }

  /** The first change of a renamed node is that of its name. */
  changesBeyondName(node) {
    const mark = this.nodeMarks.get(node);
    return mark ? mark.changes.slice(mark.status === "renamed" ? 1 : 0) : [];
  }

  /** A change shows on a card even where the column that has it does not. */
  cardStatus(node) {
    return this.status(node) ?? (this.aboveTouched.has(node) ? "changed" : undefined);
  }

  edgeStatus(edge) {
    return this.edgeMarks.get(edge)?.status;
  }

  /** Whether either end of the edge is more than a column. */
  hasWholeEnd(edge) {
    return !this.isLeaf(this.sources[edge]) || !this.isLeaf(this.targets[edge]);
  }

  leaves(node) {
    return this.once(node, () => [...this.children(node)].filter((child) => this.isLeaf(child)));
  }

  /** A leaf is a row of its parent's card; any other node is a card of its own. */
  cardOf(node) {
    return this.cards[node];
  }

  hasEdges(node) {
    return this.upstream.edgesAt(node).length + this.downstream.edgesAt(node).length > 0;
  }

  /** The children that are not columns. */
  branches(node) {
    return [...this.children(node)].filter((child) => !this.isLeaf(child));
  }

  /** Whether it can be opened to show cards: a schema can, and so can a procedure with statements. */
  isGroup(node) {
    return this.#hasBranches[node] === 1;
  }

  /** Whether it is a group and no more, as a system or a schema is. */
  isContainer(node) {
    return this.isGroup(node) && !this.isJob(node) && !this.#hasLeaves[node];
  }

  isWithin(node, holder) {
    let each = node;
    while (each !== holder && each !== NONE) each = this.parents[each];
    return each === holder;
  }

  /** The outermost job that holds a statement or its column. Any other node stands for its own card. */
  wholeOf(node) {
    let whole = this.cardOf(node);
    for (let each = whole; each !== NONE; each = this.parents[each]) if (this.isJob(each)) whole = each;
    return whole;
  }

  /** Everything below a node, from the top down. */
  descendants(node) {
    const found = [...this.children(node)];
    for (const each of found) {
      if (!this.isLeaf(each)) for (const child of this.children(each)) found.push(child);
    }
    return found;
  }

  /** The cards at and below a node, from the top down. */
  cardsUnder(node) {
    const cards = [node, ...this.descendants(node).filter((each) => !this.isLeaf(each))];
    return cards.filter(
      (each) => each !== NONE && (!this.isGroup(each) || this.leaves(each).length || this.hasEdges(each)),
    );
  }

  /** From the resource down to the node. */
  ancestry(node) {
    const chain = [];
    for (let each = node; each !== NONE; each = this.parents[each]) chain.push(each);
    return chain.reverse();
  }

  path(node) {
    return this.ancestry(node)
      .map((each) => `/${this.segment(each)}`)
      .join("");
  }

  /** NONE if no node has this path. */
  find(path) {
    const node = this.nearest(path);
    return this.path(node) === path ? node : NONE;
  }

  /** The last node of the path that exists. */
  nearest(path) {
    let [node, rest] = [NONE, `${path}/`];
    for (;;) {
      const next = this.children(node).find((child) => rest.startsWith(`/${this.segment(child)}/`));
      if (next === undefined) return node;
      [node, rest] = [next, rest.slice(this.segment(next).length + 1)];
    }
  }
}
