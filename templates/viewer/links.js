// The lines between the cards of tables. One stands for a hop, or for several that share their ends.

/** A filter that reaches this many rows of a card is drawn once, to its title. */
const ROWS_OF_A_WIDE_FILTER = 3;

/** With more lines than this between rows and closed cards, none of them could be followed by eye. */
const CROWD_OF_LINES = 60;

const footerId = (card) => `footer ${card}`;
const keyOfLink = ({ from, to, style, status, external }) => `${from} ${to} ${style} ${status} ${external}`;

/**
 * `cards` maps each node to its card. `passes` are what to draw: each has `follows`, for hops downstream from
 * the cards, or else `hops` and their `direction`; and `lit`. A column that does not show hands its lines to
 * its card's footer, if that stands for it, or to the title.
 */
function linksBetween(graph, cards, isFolded, passes) {
  const shown = new Set([...cards.values()].flatMap((card) => card.rows));
  const anchor = (node) => {
    const card = cards.get(graph.cardOf(node));
    return shown.has(node) ? node : card.footer?.standsFor?.has(node) ? footerId(card.id) : card.id;
  };
  const starts = [...cards.keys()].flatMap((card) => [card, ...graph.leaves(card)]);
  const links = new Map();
  for (const { follows, hops, direction, lit } of passes) {
    for (const hop of hops ??
      starts.flatMap((start) => hopsFrom(graph, start, graph.downstream, { follows, isFolded }))) {
      const { style, status, external } = hop;
      const [source, target] = direction === "upstream" ? [hop.end, hop.start] : [hop.start, hop.end];
      if (!cards.has(graph.cardOf(source)) || !cards.has(graph.cardOf(target))) continue;
      const [from, to] = [anchor(source), anchor(target)];
      if (from === to && source !== target) continue;
      const key = keyOfLink({ from, to, style, status, external });
      const isExact = from === source && to === target;
      const made = () => ({
        from,
        to,
        card: graph.cardOf(target),
        style,
        status,
        external,
        lit,
        isExact,
        hop,
      });
      remembered(links, key, made).lit ||= lit;
    }
  }
  return withoutCoveredFilters(withWideFiltersMerged([...links.values()]));
}

function withWideFiltersMerged(links) {
  const fanOf = (link) =>
    link.style === "filter" ? `${link.from} ${link.card} ${link.status} ${link.external} ${link.lit}` : link;
  return [...Map.groupBy(links, fanOf).values()].flatMap((fan) =>
    fan.length < ROWS_OF_A_WIDE_FILTER ? fan : { ...fan[0], to: fan[0].card },
  );
}

/** A crowd becomes one line of each look from title to title. `isSpared` links keep their rows. */
function withCrowdsMerged(graph, links, isSpared) {
  const isInCrowd = (link) =>
    !link.isExact &&
    graph.isLeaf(link.from) !== graph.isLeaf(link.to) &&
    graph.cardOf(link.from) !== link.card &&
    !isSpared(link);
  if (links.filter(isInCrowd).length <= CROWD_OF_LINES) return links;
  const merged = new Map();
  for (const link of links) {
    const moved = isInCrowd(link) ? { ...link, from: graph.cardOf(link.from), to: link.card } : link;
    remembered(merged, keyOfLink(moved), () => moved).lit ||= link.lit;
  }
  return withoutCoveredFilters([...merged.values()]);
}

/** A direct line would hide a filter that has the same two ends. */
function withoutCoveredFilters(links) {
  const endsOf = ({ from, to }) => `${from} ${to}`;
  const direct = new Set(links.filter(({ style }) => style === "direct").map(endsOf));
  return links.filter((link) => link.style !== "filter" || link.status || !direct.has(endsOf(link)));
}

/** Which lines stay when there are too many. No filter ever takes the place of a direct line. */
const linkRank = ({ style, lit, status }) => 4 * (style === "direct") + 2 * lit + Boolean(status);
