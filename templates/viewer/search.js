// Finding nodes by name and by attribute, and ordering them.

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

const CONDITION = /("[^"]*"|[^\s="]+)\s?=("[^"]*"?|\S*)/g;
/** Names come pasted from SQL and from paths, with their dots, slashes and quotes. */
const WORD_BREAKS = /[\s/."`[\]]+/;
const MOST_WORDS = 30;
/** As in queries/select.py. */
const DENIALS = new Set(["false", "no", "off", "0", ""]);

function sortedByName(graph, nodes) {
  return [...nodes].sort((a, b) => collator.compare(graph.names[a], graph.names[b]));
}

/** The words that select by this attribute and, if it is given, this value. */
function conditionText(name, value = "") {
  const quoted = (text) => (/[\s=]/.test(text) ? `"${text}"` : text);
  return `${quoted(name)}=${quoted(value)}`;
}

/** A name such as `Stock Item` is typed as several words. If all are there, returns a bit for each. */
function bitsOfWholeName(name, words) {
  const positions = name.includes(" ") ? name.split(" ").map((part) => words.indexOf(part)) : [NONE];
  return positions.includes(NONE) ? 0 : positions.reduce((bits, at) => bits | (1 << at), 0);
}

class Search {
  constructor(graph) {
    this.graph = graph;
  }

  /** Every word is somewhere in a result's path, and one is in its own name. Closer matches come first. */
  find(query) {
    const { words, conditions } = this.#parse(query);
    if (!words.length && !conditions.size) return [];
    const meeting = [...conditions].map(([name, values]) => this.#meeting(name, values));
    const meets = (node) => meeting.every((each) => each[node]);
    return (words.length ? this.#named(words, conditions.size > 0) : [...this.graph.names.keys()]).filter(
      meets,
    );
  }

  /** Conditions whose attribute or value holds the text, for those who do not know what there is. */
  suggest(query) {
    const text = fold(query).replaceAll('"', "");
    const every = [...this.#attributes.values()].flatMap(({ name, values }) =>
      [...values].map((value) => conditionText(name, value)),
    );
    return every.filter((each) => each !== query && fold(each).replaceAll('"', "").includes(text));
  }

  /** By name in lower case: the name as it is written, its values, and the values of each node that states it. */
  get #attributes() {
    return this.graph.once("attributes", () => {
      const found = new Map();
      for (let node = 0; node < this.graph.size; node++) {
        for (const [name, values] of this.graph.facts(node).attributes) {
          const known = remembered(found, name.toLowerCase(), () => ({
            name,
            values: new Set(),
            stated: new Map(),
          }));
          values.forEach((value) => known.values.add(value));
          known.stated.set(node, values);
        }
      }
      return found;
    });
  }

  #parse(query) {
    const conditions = new Map();
    const rest = query.replace(CONDITION, (whole, ...parts) => {
      const [name, value] = parts.slice(0, 2).map((part) => part.replaceAll('"', "").toLowerCase());
      if (!this.#attributes.has(name)) return whole;
      remembered(conditions, name, () => []).push(...(value ? [value] : []));
      return " ";
    });
    return { conditions, words: fold(rest).split(WORD_BREAKS).filter(Boolean).slice(0, MOST_WORDS) };
  }

  /** Whether each node has or inherits one of the values. With none, any will do that is not a denial. */
  #meeting(name, wanted) {
    const { stated } = this.#attributes.get(name);
    const fits = (value) =>
      wanted.length ? wanted.includes(value.toLowerCase()) : !DENIALS.has(value.toLowerCase());
    const meets = new Uint8Array(this.graph.size);
    this.graph.parents.forEach(
      (parent, node) => (meets[node] = stated.get(node)?.some(fits) ?? meets[parent]),
    );
    return meets;
  }

  /** With `isNarrowed` by an attribute, the words may all be above the node, as in `PII= customers`. */
  #named(words, isNarrowed) {
    const { graph } = this;
    const names = graph.once("folded names", () => graph.names.map(fold));
    // Each word has a bit, and a parent comes before its children.
    const [inPath, exactInPath] = [new Int32Array(graph.size), new Int32Array(graph.size)];
    const [bits, all] = [words.map((_, at) => 1 << at), 2 ** words.length - 1];
    const asTyped = words.join(".");
    const scored = [];
    names.forEach((name, node) => {
      let [own, exact] = [0, 0];
      words.forEach((word, at) => {
        if (name.includes(word)) own |= bits[at];
        if (name === word) exact |= bits[at];
      });
      if (own && !exact && words.length > 1) exact = bitsOfWholeName(name, words);
      inPath[node] = inPath[graph.parents[node]] | own;
      exactInPath[node] = exactInPath[graph.parents[node]] | exact;
      if (inPath[node] !== all || !(own || isNarrowed)) return;
      const exactWords = bits.filter((bit) => exactInPath[node] & bit).length;
      // A job's column is often named `table.column`, and must not come before the column itself.
      const isAsTyped = name === asTyped && !graph.isJob(node);
      const starts = words.some((word) => name.startsWith(word));
      const closeness = isAsTyped ? 4 * MOST_WORDS : starts + Boolean(exact) + (name === words.at(-1));
      scored.push([node, 2 * (4 * exactWords + closeness) + !graph.isJob(node)]);
    });
    return scored.sort((a, b) => b[1] - a[1]).map(([node]) => node);
  }
}
