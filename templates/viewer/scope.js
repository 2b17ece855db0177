// Which tables a view is about, the most wanted first: a node's lineage, a canvas, the changes, what a search
// found, or all of them. A scope has `cards`, and may have `pinned` columns that show even on a closed card.
// One that `isSparse` draws no lines for the columns that it leaves out.

/** The most cards in each direction of a lineage, and beside it. */
const REACH = { column: { upstream: 60, downstream: 24 }, table: { upstream: 16, downstream: 16 }, apart: 4 };

function canvasScope(graph, canvas) {
  const cards = new Set(canvas.placed.flatMap((node) => graph.cardsUnder(node)));
  const hidden = new Set(canvas.hidden);
  return { cards: [...cards].filter((card) => !hidden.has(card)), hidden };
}

function wholeScope(graph) {
  return graph.once("whole scope", () => {
    const flows = flowsBetweenCards(graph, { jobs: true, filters: true });
    const joined = new Set(flows.flatMap(({ from, to }) => [from, to]));
    const all = graph.cardsUnder(NONE);
    if (!joined.size) return { cards: all };
    const isUnjoined = (card) => !joined.has(card) && graph.leaves(card).length > 0;
    return { cards: [...joined], tablesUnjoined: all.filter(isUnjoined).length };
  });
}

function foundScope(graph, nodes) {
  const cards = new Set(nodes.filter((node) => !graph.isContainer(node)).map((node) => graph.cardOf(node)));
  const pinned = new Set(nodes);
  return { cards: [...cards], pinned, marked: pinned };
}

/** What a diff lists, both ends of each such edge, and the columns that such a column is joined to. */
function changesScope(graph) {
  return graph.once("changes scope", () => {
    const pinned = new Set(graph.touched);
    for (const edge of graph.listedEdges) pinned.add(graph.sources[edge]);
    for (const node of pinned) {
      if (!graph.isJob(node) && !graph.status(node)) continue;
      for (const way of [graph.upstream, graph.downstream]) {
        for (const edge of way.edgesAt(node))
          if (graph.edgeStyle(edge) === "direct") pinned.add(way.ends[edge]);
      }
    }
    // A schema that comes or goes with its tables needs no card of its own.
    const needsCard = (card) =>
      !graph.isContainer(card) || graph.hasEdges(card) || graph.nodeMarks.get(card)?.changes.length;
    return {
      cards: distinct([...pinned].map((node) => graph.cardOf(node))).filter(needsCard),
      pinned,
      isSparse: true,
    };
  });
}

/** The upstream cards that a shortened trace keeps: those of the original sources, and those nearest to it. */
function endsOfRoute(trace) {
  const { graph } = trace;
  const options = { follows: directEdgeTest(trace), isFolded: (node) => graph.isJob(node), around: true };
  const nearest = hopsFrom(graph, trace.node, graph.upstream, options).map(({ end }) => end);
  const sources = originalSources(trace).map(({ node }) => node);
  return new Set([...sources, ...nearest].map((node) => graph.cardOf(node)));
}

/** The direct lineage, with the tables that only filter it, or that it only filters, `apart`. */
function lineageScope(trace, { jobs, shortened }) {
  const { graph, node } = trace;
  const [own, isColumn] = [graph.cardOf(node), graph.isLeaf(node)];
  const kept = shortened ? endsOfRoute(trace) : null;
  const between = new Set(
    kept ? trace.cardsTowards("upstream").filter((card) => card !== own && !kept.has(card)) : [],
  );
  const hides = (card) =>
    between.has(card) || (!jobs && graph.isJob(card) && card !== own && !kept?.has(card));
  const [upstream, downstream] = DIRECTIONS.map((direction) =>
    trace.cardsTowards(direction).filter((card) => card !== own && !hides(card)),
  );
  const most = isColumn ? REACH.column : REACH.table;
  const cards = new Set([own, ...upstream.slice(0, most.upstream), ...downstream.slice(0, most.downstream)]);

  const asides = DIRECTIONS.map((direction) => ({
    direction,
    hops: asidesOf(trace, direction, jobs).filter(({ start }) => cards.has(graph.cardOf(start))),
  }));
  const others = asides.map(({ hops }) =>
    distinct(hops.map(({ end }) => graph.cardOf(end))).filter((card) => !cards.has(card)),
  );
  const apart = new Set(others.flatMap((some) => some.slice(0, REACH.apart)));
  return {
    lineage: trace,
    isColumn,
    cards: [...cards, ...apart],
    apart,
    asides,
    hides,
    /** What has to be on the screen when the view opens. */
    goal: new Set(isColumn && upstream.length ? [own, ...upstream] : cards),
    isWhole: upstream.length <= most.upstream && (isColumn || downstream.length <= most.downstream),
    cardsLeftOut: new Set([own, ...upstream, ...downstream, ...others.flat()]).size - cards.size - apart.size,
    tablesFolded: [...between].filter((card) => !graph.isJob(card)).length,
  };
}
