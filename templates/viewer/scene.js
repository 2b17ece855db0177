// What is drawn: a bounded part of the graph, so that the cost of a click does not grow with the project.

const LIMITS = { cards: 80, tracedCards: 24, rows: 320, rowsOfCard: 24, rowsOfOpenCard: 300, links: 1000 };
/** A view with more columns than this starts with titles alone. */
const ROWS_AT_A_GLANCE = 200;

/** The first `most` by preference, in their own order. */
function preferred(items, most, rank) {
  if (items.length <= most) return items;
  const kept = new Set(items.toSorted((a, b) => rank(b) - rank(a)).slice(0, most));
  return items.filter((item) => kept.has(item));
}

function usualRowCount(graph, card) {
  return Math.min(graph.leaves(card).length, LIMITS.rowsOfCard);
}

function withinRowLimit(graph, cards) {
  let rows = 0;
  return cards.filter((card) => (rows += usualRowCount(graph, card)) <= LIMITS.rows);
}

/** As declared, except that a job's columns follow those that they feed, so that their lines do not cross. */
function leavesInDrawingOrder(graph, card) {
  const leaves = [...graph.leaves(card)];
  const fed = (leaf) => graph.targets[graph.downstream.edgesAt(leaf)[0]] ?? graph.size;
  return graph.isJob(card) ? leaves.sort((a, b) => fed(a) - fed(b)) : leaves;
}

/** `opened` holds the cards whose every column was asked for. */
function buildScene(graph, scope, state, trace, opened) {
  const selectedCard = trace ? graph.cardOf(trace.node) : NONE;
  const isFolded = (node) => !state.jobs && graph.isJob(node) && graph.cardOf(node) !== selectedCard;
  const wanted = scope.cards.filter((card) => !isFolded(card));
  const traced = trace?.cards.filter((card) => !isFolded(card)) ?? [];

  const first = wanted.slice(0, LIMITS.cards);
  const rowCount = first.reduce((sum, card) => sum + usualRowCount(graph, card), 0);
  const columns = state.columns ?? (scope.wantsColumns || rowCount <= ROWS_AT_A_GLANCE);
  const own = new Set(columns ? withinRowLimit(graph, first) : first);
  const visitors = traced
    .slice(0, LIMITS.cards)
    .filter((card) => !own.has(card))
    .slice(0, LIMITS.tracedCards);

  const isLit = (node) => trace?.has(node) ?? false;
  const rank = (node) =>
    8 * (node === trace?.node) + 4 * isLit(node) + 2 * graph.touched.has(node) + graph.hasEdges(node);
  // Traced columns show even on a closed card, while there is room for them, the nearest cards first.
  const showsTraced = new Set(withinRowLimit(graph, traced.slice(0, LIMITS.cards)));
  const tracesOneColumn = trace !== null && graph.isLeaf(trace.node);

  function rowsOf(card) {
    const leaves = leavesInDrawingOrder(graph, card);
    if (opened.has(card)) return preferred(leaves, LIMITS.rowsOfOpenCard, rank);
    const showsAll = card === selectedCard || (columns && own.has(card));
    const showsLit = tracesOneColumn || showsTraced.has(card);
    const shows = (leaf) => (showsAll && !scope.hidden?.has(leaf)) || (showsLit && isLit(leaf));
    return preferred(leaves.filter(shows), LIMITS.rowsOfCard, rank);
  }

  const rows = new Map([...own, ...visitors].map((card) => [card, rowsOf(card)]));
  const links = linksBetween(graph, rows, { filters: state.filters, isFolded, trace });
  const litCards = new Set(traced);
  return {
    columns,
    cards: [...rows].map(([node, shown]) => ({
      node,
      rows: shown,
      rowsLeftOut: graph.leaves(node).length - shown.length,
      lit: litCards.has(node),
      // So that a change shows even where its column does not.
      status:
        graph.status(node) ?? (graph.leaves(node).some((leaf) => graph.status(leaf)) ? "changed" : undefined),
    })),
    links: preferred(links, LIMITS.links, (link) => 2 * link.lit + Boolean(link.status)),
    cardsLeftOut: traced.length + wanted.filter((card) => !litCards.has(card)).length - rows.size,
    linksLeftOut: Math.max(links.length - LIMITS.links, 0),
  };
}
