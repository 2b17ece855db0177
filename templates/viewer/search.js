// Finding and ordering nodes by name.

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

function sortedByName(graph, nodes) {
  return [...nodes].sort((a, b) => collator.compare(graph.names[a], graph.names[b]));
}

class Search {
  #folded;

  constructor(graph) {
    this.graph = graph;
  }

  /** The last word must be in a node's name, and the others in its path. Closer matches come first. */
  find(query) {
    const names = (this.#folded ??= this.graph.names.map(fold));
    const words = fold(query)
      .split(/[\s/]+/)
      .filter(Boolean);
    const last = words.pop();
    const [equal, starting, holding] = [[], [], []];
    const inPath = (node, word) => this.graph.ancestry(node).some((each) => names[each].includes(word));
    names.forEach((name, node) => {
      if (last === undefined || !name.includes(last) || !words.every((word) => inPath(node, word))) return;
      (name === last ? equal : name.startsWith(last) ? starting : holding).push(node);
    });
    return equal.concat(starting, holding);
  }
}
