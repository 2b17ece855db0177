// Reads a JSON list of diagrams on standard input, and prints what Mermaid's own parser makes of each.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

globalThis.window = new JSDOM("").window; // Mermaid sanitises labels with the DOM, even to parse them.
globalThis.document = window.document;
const { default: mermaid } = await import("mermaid");

// The parser holds `#35;` as these placeholders until it draws.
const decoded = (label) => label.replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(code));

const parsed = [];
for (const text of JSON.parse(readFileSync(0, "utf8"))) {
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  const label = (id) => decoded(db.getVertices().get(id).text);
  parsed.push({
    boxes: [...db.getVertices().keys()].map(label),
    arrows: db.getEdges().map((edge) => [label(edge.start), label(edge.end), decoded(edge.text)]),
  });
}
console.log(JSON.stringify(parsed));
