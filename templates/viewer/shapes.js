// The elements of a card and of a link.

const ARROWHEADS = {
  direct: "M1 1.5 9 5 1 8.5z",
  filter: "M2.5 5a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  maps: "M1 5 5 1.5 9 5 5 8.5z",
  perspective: "M3 2h6v6H3z",
};

function arrowheads() {
  const size = {
    markerWidth: 10,
    markerHeight: 10,
    refX: 9.5,
    refY: 5,
    markerUnits: "userSpaceOnUse",
    orient: "auto",
  };
  return Object.entries(ARROWHEADS).flatMap(([style, d]) =>
    ["plain", "lit", ...Object.keys(STATUS_SIGNS)].map((tone) =>
      svg("marker", { id: `${style}-${tone}`, class: `${style} ${tone}`, ...size }, svg("path", { d })),
    ),
  );
}

/** Links that share an end overlap there, so the one that matters most is drawn last. */
const prominence = ({ lit, status, style }) => 4 * lit + 2 * Boolean(status) + (style === "direct");

function linkElements({ path, label: [x, y], style, status, external, lit }) {
  const arrowhead = `url(#${style}-${status ?? (lit ? "lit" : "plain")})`;
  const line = svg("path", {
    d: path,
    class: classes("link", style, status, external && "external", lit && "lit"),
    "marker-end": arrowhead,
  });
  if (!status) return [line];
  const sign = [svg("circle", { cx: x, cy: y, r: 7 }), svg("text", { x, y }, STATUS_SIGNS[status])];
  return [line, svg("g", { class: classes("link-sign", status, lit && "lit") }, sign)];
}

/** With no sign of the selection, so that the element can outlast it. */
function cardElement(graph, card) {
  const { node, rows, rowsLeftOut, status } = card;
  const { external, type } = graph.kind(node);
  const name = html("span", { class: "name" }, graph.names[node]);
  const isClosed = !rows.length && rowsLeftOut > 0;
  const title = html(
    "button",
    { class: classes("title", status), "data-node": node, title: `${type} ${graph.path(node)}` },
    icon(iconName(graph, node)),
    html("span", { class: "lines" }, name, html("small", {}, whereabouts(graph, node))),
    isClosed && html("span", { class: "count", title: counted(rowsLeftOut, "column") }, String(rowsLeftOut)),
    statusSign(status),
  );
  const footer =
    hasFooter(card) &&
    html("button", { class: "more", "data-open": node }, counted(rowsLeftOut, "more column"));
  return html(
    "div",
    { class: classes("card", `is-${iconName(graph, node)}`, external && "scanned", status) },
    external && scannedBadge(),
    title,
    rows.length > 0 &&
      html(
        "div",
        { class: "rows" },
        rows.map((row) => rowElement(graph, row, external)),
        footer,
      ),
  );
}

function rowElement(graph, node, cardIsScanned) {
  const { datatype, logic } = graph.facts(node);
  return html(
    "button",
    { class: classes("row", graph.status(node)), "data-node": node, tabindex: -1 },
    html("span", { class: "name", title: graph.names[node] }, graph.names[node]),
    graph.kind(node).external && !cardIsScanned && scannedBadge(),
    logic.length > 0 && html("i", { title: logic.join("\n") }, "ƒ"),
    datatype.length > 0 && html("small", {}, datatype[0]),
    statusSign(graph.status(node)),
  );
}
