// Which cards a view is about, the most wanted first: a node's lineage, a canvas, the changes, or everything.

function scopeOf(graph, { focus, canvas, everything, filters }) {
  if (focus !== NONE) return focusScope(graph, focus, filters);
  if (canvas) {
    const cards = new Set(canvas.placed.flatMap((node) => graph.cardsUnder(node)));
    const hidden = new Set(canvas.hidden);
    return { title: canvas.name, cards: [...cards].filter((card) => !hidden.has(card)), hidden };
  }
  if (graph.isDiff && !everything)
    return { title: "Changes", cards: changedCards(graph), wantsColumns: true };
  const joined = cardsOfEdges(graph, graph.sources.keys());
  return { title: "All lineage", cards: joined.size ? [...joined] : graph.cardsUnder(NONE) };
}

function focusScope(graph, node, filters) {
  const name = graph.names[node];
  if (graph.isContainer(node)) return { title: name, cards: graph.cardsUnder(node) };
  return {
    title: `Lineage of ${name}`,
    cards: new Trace(graph, node, { filters }).cards,
    wantsColumns: true,
  };
}

function cardsOfEdges(graph, edges) {
  const cards = new Set();
  for (const edge of edges)
    cards.add(graph.cardOf(graph.sources[edge])).add(graph.cardOf(graph.targets[edge]));
  return cards;
}

/** Those with a mark, then those that a marked node is joined to. */
function changedCards(graph) {
  const marked = [...graph.nodeMarks.keys()];
  const near = marked.flatMap((node) => [...graph.upstream.edgesAt(node), ...graph.downstream.edgesAt(node)]);
  const own = [...new Set(marked.map((node) => graph.cardOf(node)))].filter(
    (card) => !graph.isContainer(card),
  );
  return [...new Set([...cardsOfEdges(graph, graph.edgeMarks.keys()), ...own, ...cardsOfEdges(graph, near)])];
}
