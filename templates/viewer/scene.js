// The scene of some tables: a bounded part of the graph, so that the cost of a click does not grow with the project.
//
// A scene has `cards` and `links`. A card has an `id`, a `node`, `rows` and perhaps a `footer`; one that is only
// a list has a `name` of its own. A link joins two ids: of a card, of a row, which is its node, or of a footer.

const LIMITS = {
  cards: 100,
  visitors: 8,
  rows: 600,
  rowsOfCard: 24,
  rowsOfOpenCard: 300,
  asideRows: 2,
  links: 1000,
};

/** The first `most` by preference, in their own order. */
function preferred(items, most, rank) {
  if (items.length <= most) return items;
  const kept = new Set(items.toSorted((a, b) => rank(b) - rank(a)).slice(0, most));
  return items.filter((item) => kept.has(item));
}

/** As declared, except that a job's columns follow those that they feed, so that their lines do not cross. */
function leavesInDrawingOrder(graph, card) {
  const leaves = [...graph.leaves(card)];
  const fed = (leaf) => graph.targets[graph.downstream.edgesAt(leaf)[0]] ?? graph.size;
  return graph.isJob(card) ? leaves.sort((a, b) => fed(a) - fed(b)) : leaves;
}

const endsOfAsides = (asides) => new Set(asides.flatMap(({ hops }) => hops.map(({ end }) => end)));

/** One column's own view has only its lineage on each card, and sums up the filters in the footer. */
function lineageRows(graph, scope, card, isOpen, asideEnds) {
  const leaves = leavesInDrawingOrder(graph, card);
  const direct = preferred(
    leaves.filter((leaf) => scope.lineage.has(leaf)),
    LIMITS.rowsOfOpenCard,
    () => 0,
  );
  const aside = leaves.filter((leaf) => asideEnds.has(leaf) && !scope.lineage.has(leaf));
  if (isOpen || aside.length <= LIMITS.asideRows)
    return { rows: [...direct, ...aside.slice(0, LIMITS.rowsOfOpenCard)] };
  const filters = scope.asides[0].hops.some(({ end }) => end === aside[0]);
  const text = counted(aside.length, filters ? "filter column" : "filtered column");
  return { rows: direct, footer: { text, opens: true, standsFor: new Set(aside) } };
}

/** `trace` is that of the selection, if there is one. `opened` holds the cards whose every column was asked for. */
function tableScene(graph, scope, { columns, jobs, filters }, { trace, opened }) {
  const { lineage } = scope;
  const selectedCard = trace ? graph.cardOf(trace.node) : NONE;
  const hides = scope.hides ?? ((card) => !jobs && graph.isJob(card));
  const isFolded = (node) => hides(graph.cardOf(node)) && graph.cardOf(node) !== selectedCard;
  const wanted = scope.cards.filter((card) => !isFolded(card));
  const own = new Set(wanted.slice(0, LIMITS.cards));
  const tracesColumn = trace !== null && graph.isLeaf(trace.node);
  const bringsCards = trace !== null && !scope.isColumn;
  const traced = (bringsCards ? DIRECTIONS : []).map((direction) =>
    trace.cardsTowards(direction).filter((card) => !isFolded(card)),
  );

  const visitors = bringsCards
    ? [selectedCard, ...traced.flatMap((some) => some.slice(0, LIMITS.visitors))]
    : [];

  const asidesOfSelection = () =>
    DIRECTIONS.map((direction) => ({ direction, hops: asidesOf(trace, direction, jobs) }));
  const asides = trace === null ? [] : trace.node === lineage?.node ? scope.asides : asidesOfSelection();
  const [asideEnds, scopeAsideEnds] = [endsOfAsides(asides), endsOfAsides(scope.asides ?? [])];
  const toneOf = (node) => {
    if (!trace) return scope.marked?.has(node) ? "lit" : undefined;
    return trace.has(node) ? "lit" : asideEnds.has(node) ? "aside" : undefined;
  };
  const isKept = (leaf) => (tracesColumn && trace.has(leaf)) || scope.pinned?.has(leaf);
  const rank = (leaf) =>
    16 * (leaf === trace?.node) +
    8 * Boolean(isKept(leaf)) +
    4 * graph.touched.has(leaf) +
    2 * asideEnds.has(leaf) +
    graph.hasEdges(leaf);

  let room = LIMITS.rows;
  function rowsOf(card) {
    if (scope.isColumn && !columns && card !== trace?.node)
      return lineageRows(graph, scope, card, opened.has(card), scopeAsideEnds);
    const leaves = leavesInDrawingOrder(graph, card);
    const isOpen = opened.has(card);
    const isPicked = card === lineage?.node || (card === selectedCard && !scope.pinned?.has(trace.node));
    const showsAll = isPicked || (columns && own.has(card) && room > 0 && !scope.apart?.has(card));
    const shown = leaves.filter((leaf) => isOpen || (showsAll && !scope.hidden?.has(leaf)) || isKept(leaf));
    const rows = preferred(shown, isOpen ? LIMITS.rowsOfOpenCard : LIMITS.rowsOfCard, rank);
    const more = leaves.length - rows.length;
    room -= rows.length;
    return {
      rows,
      footer: rows.length > 0 && more > 0 && { text: counted(more, "more column"), opens: !isOpen },
    };
  }

  const asideCards = new Set([...asideEnds].map((node) => graph.cardOf(node)));
  const cards = new Map(
    distinct([...own, ...visitors]).map((node) => [
      node,
      {
        id: node,
        node,
        ...rowsOf(node),
        lit: trace !== null && (trace.hasCard(node) || asideCards.has(node)),
        apart: scope.apart?.has(node),
        status: graph.cardStatus(node),
      },
    ]),
  );
  const links = linksOfScene(graph, scope, cards, isFolded, { trace, asides, filters });
  return {
    jobs,
    columns,
    cards: [...cards.values()],
    links: preferred(links, LIMITS.links, linkRank),
    cardsLeftOut: Math.max(
      scope.cardsLeftOut ?? 0,
      new Set([...wanted, ...traced.flat(), ...cards.keys()]).size - cards.size,
    ),
    linksLeftOut: Math.max(links.length - LIMITS.links, 0),
    tablesFolded: scope.tablesFolded,
    tablesUnjoined: scope.tablesUnjoined,
    goal: scope.goal,
    tracing: trace !== null,
    toneOf,
  };
}

function linksOfScene(graph, scope, cards, isFolded, { trace, asides, filters }) {
  const [ofScope, ofSelection] = [scope.lineage?.directEdges, trace?.directEdges];
  const inLineage = (edge) => ofScope[edge] === 1;
  const isDrawn = scope.lineage ? inLineage : wantedEdgeTest(graph, filters);
  const isLit = (edge) => ofSelection[edge] === 1 && (!scope.isColumn || inLineage(edge));
  const isOwnSelection = trace !== null && trace.node === scope.lineage?.node;
  const links = linksBetween(graph, cards, isFolded, [
    ...(isOwnSelection ? [] : [{ follows: isDrawn }, ...(scope.asides ?? [])]).map((pass) => ({
      ...pass,
      lit: false,
    })),
    ...(trace ? [{ follows: isLit, lit: true }] : []),
    ...(isOwnSelection || !scope.isColumn ? asides : []).map((pass) => ({ ...pass, lit: true })),
  ]);
  for (const link of scope.tablesFolded ? links : []) {
    const tables = new Set(
      partsOfHop(link.hop, "downstream")
        .between.filter((node) => !graph.isJob(node))
        .map((node) => graph.cardOf(node)),
    );
    if (tables.size)
      Object.assign(link, {
        label: `+${formatted(tables.size)}`,
        words: `By way of ${counted(tables.size, "table")}`,
      });
  }
  const drawn = scope.isSparse ? links.filter((link) => link.isExact || link.lit || link.status) : links;
  return scope.isColumn
    ? drawn
    : withCrowdsMerged(graph, drawn, ({ lit }) => lit && graph.isLeaf(trace.node));
}
