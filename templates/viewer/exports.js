// A trace as CSV and as Mermaid, in which a name stays text. The rules are those of `lineagec impact`, in
// diagnostics/wording.py, formats/spreadsheet.py and analysis/mermaid.py, and tests hold the two together.

const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;
const FORMULA = /^'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]/;
const MERMAID_SYNTAX =
  /[^\p{L}\p{N}_ ./,-]|(?<![\p{L}\p{N}])[_ -]|[_ ](?![\p{L}\p{N}])|(?<=www)\.|\.(?![\p{L}\p{N}])|(?<=direction) /giu;
const MERMAID_LIMITS = { edges: 500, characters: 49_000 };

/** Spells out control characters, so that the text is one line and is valid in XML. */
function printable(text) {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    const named = { "\t": "\\t", "\n": "\\n", "\r": "\\r" }[character];
    return named ?? (code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`);
  });
}

/** Each edge of a trace once, as `{edge, direction, depth}`: the direct lineage first, the nearest first. */
function edgesOfTrace(trace) {
  const found = new Map();
  for (const route of ROUTES.keys()) {
    for (const direction of DIRECTIONS) {
      const steps = trace.whole(direction).steps[route];
      for (let at = 0; at < steps.length; at += 2) {
        remembered(found, steps[at], () => ({ edge: steps[at], direction, depth: steps[at + 1] }));
      }
    }
  }
  return [...found.values()];
}

function csvLine(values) {
  const cell = (text) => (FORMULA.test(text) ? `'${text}` : text);
  // Every field is quoted: a spreadsheet that splits at `;` would otherwise start a cell inside a name.
  return values.map((value) => `"${cell(printable(String(value))).replaceAll('"', '""')}"`).join(",");
}

function traceAsCsv(trace) {
  const { graph } = trace;
  const rows = edgesOfTrace(trace).map(({ edge, direction, depth }) => {
    const [{ file, line }] = graph.edgePlaces(edge);
    const ends = [graph.sources[edge], graph.targets[edge]].map((node) => graph.path(node));
    const logic = graph.edgeFacts(edge).logic.join("; ");
    return [
      ...ends,
      graph.edgeType(edge),
      depth,
      logic,
      file,
      line,
      graph.externalEdges.has(edge),
      direction,
    ];
  });
  const header = ["source", "target", "type", "depth", "logic", "file", "line", "external", "direction"];
  return `${[header, ...rows].map(csvLine).join("\n")}\n`;
}

function mermaidLabel(text) {
  return `"${(printable(text) || " ").replace(MERMAID_SYNTAX, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** As many edges as Mermaid will draw. */
function traceAsMermaid(trace) {
  const { graph } = trace;
  const [ids, lines, seeds] = [new Map(), ["flowchart LR"], new Set(trace.seeds)];
  const box = (node) => {
    if (ids.has(node)) return ids.get(node);
    ids.set(node, `n${ids.size}`);
    return `${ids.get(node)}[${mermaidLabel(graph.path(node))}]${seeds.has(node) ? ":::start" : ""}`;
  };
  const edges = edgesOfTrace(trace);
  let length = 0;
  for (const { edge } of edges.slice(0, MERMAID_LIMITS.edges)) {
    const caption = [
      ...(graph.externalEdges.has(edge) ? ["external"] : []),
      ...graph.edgeFacts(edge).logic,
    ].join(", ");
    const arrow = `${graph.edgeStyle(edge) === "direct" ? "-->" : "-.->"}${caption && `|${mermaidLabel(caption)}|`}`;
    const line = `${box(graph.sources[edge])} ${arrow} ${box(graph.targets[edge])}`;
    if ((length += line.length + 3) > MERMAID_LIMITS.characters) break;
    lines.push(line);
  }
  const leftOut = edges.length - (lines.length - 1);
  if (leftOut)
    lines.push(`more[${mermaidLabel(`${counted(leftOut, "more edge")} left out. The CSV has all.`)}]`);
  if (!edges.length) lines.push(box(trace.node));
  return `${[...lines, "classDef start stroke-width:3px"].join("\n  ")}\n`;
}
