// The edges summed up from card to card, which is what an overview and the lists Reads and Feeds are made of.

/** A count of hops by style. In a diff the counts are the head's, and `status` says if any hop differs. */
class Tally {
  counts = {};
  external = true;
  #statuses = new Map();

  add({ style, status, external }, count = 1) {
    this.counts[style] = (this.counts[style] ?? 0) + (status === "removed" ? 0 : count);
    this.external &&= external;
    this.#statuses.set(status, (this.#statuses.get(status) ?? 0) + count);
  }

  get status() {
    return this.#statuses.size > 1 ? "changed" : [...this.#statuses.keys()][0];
  }

  /** The style that matters most. */
  get style() {
    return LINK_STYLES.find((style) => style in this.counts);
  }

  get count() {
    return this.counts[this.style];
  }

  get words() {
    const nouns = {
      direct: "direct edge",
      filter: "filter",
      maps: "mapping",
      perspective: "perspective edge",
    };
    const styles = LINK_STYLES.filter((style) => this.counts[style]);
    const statuses = STATUSES.filter((status) => this.#statuses.has(status));
    return [
      styles.map((style) => counted(this.counts[style], nouns[style])).join(", "),
      statuses.map((status) => `${formatted(this.#statuses.get(status))} ${status}`).join(", "),
    ]
      .filter(Boolean)
      .join("; ");
  }
}

const byImportance = (a, b) =>
  LINK_STYLES.indexOf(a.style) - LINK_STYLES.indexOf(b.style) || b.count - a.count;

/** Each `{from, to, style, status, external, count}`. Without `jobs`, a route through a job counts as one edge. */
function flowsBetweenCards(graph, { jobs, filters }) {
  const folds = graph.hasJobs && !jobs;
  const flows = graph.once(`flows ${folds}`, () => {
    const options = { follows: () => true, isFolded: (node) => folds && graph.isJob(node) };
    const found = new Map();
    for (let node = 0; node < graph.size; node++) {
      if (options.isFolded(node)) continue;
      for (const { end, style, status, external } of hopsFrom(graph, node, graph.downstream, options)) {
        const [from, to] = [graph.cardOf(node), graph.cardOf(end)];
        const key = keyOfHop({ end: from * graph.size + to, style, status, external });
        remembered(found, key, () => ({ from, to, style, status, external, count: 0 })).count++;
      }
    }
    return [...found.values()];
  });
  return filters ? flows : flows.filter(({ style }) => style !== "filter");
}

/** Folding would leave nothing of such a node. */
const holdsOnlyJobs = (graph, node) => contentsOf(graph, node).every((each) => graph.isJob(each));

/** What a node reads and what it feeds, outside itself: pairs of a node and a Tally. A container's are summed
 * up by schema. */
function neighboursOf(graph, node, { jobs, filters }) {
  const sides = { reads: new Map(), feeds: new Map() };
  const isSummed = graph.isContainer(node);
  const standIn = (card) => {
    const whole = graph.isWithin(node, graph.wholeOf(card)) ? card : graph.wholeOf(card);
    return isSummed && !graph.isWithin(node, graph.parents[whole]) ? graph.parents[whole] : whole;
  };
  for (const flow of flowsBetweenCards(graph, { jobs: jobs || holdsOnlyJobs(graph, node), filters })) {
    const [leaves, enters] = [graph.isWithin(flow.from, node), graph.isWithin(flow.to, node)];
    if (leaves === enters || !isData(flow.style)) continue;
    const [side, other] = leaves ? [sides.feeds, flow.to] : [sides.reads, flow.from];
    remembered(side, standIn(other), () => new Tally()).add(flow, flow.count);
  }
  const sorted = (side) => [...side].sort(([, a], [, b]) => byImportance(a, b));
  return { reads: sorted(sides.reads), feeds: sorted(sides.feeds) };
}
