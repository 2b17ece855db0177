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
    ["plain", "lit", "added", "removed", "changed"].map((tone) =>
      svg("marker", { id: `${style}-${tone}`, class: `${style} ${tone}`, ...size }, svg("path", { d })),
    ),
  );
}

/** Links that share an end overlap there, so the one that matters most is drawn last. */
const prominence = ({ lit, status, style }) => 4 * lit + 2 * Boolean(status) + (style === "direct");

function lineElement({ path, count, style, status, external, lit }) {
  const line = svg("path", {
    d: path,
    class: classes("link", style, status, external && "external", lit && "lit"),
    "marker-end": `url(#${style}-${status ?? (lit ? "lit" : "plain")})`,
  });
  if (count && style === "direct") line.style.strokeWidth = Math.min(1.1 + 0.5 * Math.log10(count), 3);
  return line;
}

/** A line's count, and its sign in a diff. */
function labelElement({ label, labelAt, words, style, status, lit }) {
  // Before a number, the sign of a change would say "about".
  const text = [label, STATUS_SIGNS[status]].filter(Boolean).join(" ");
  const [[x, y], width] = [labelAt, labelWidth({ label, status })];
  return svg(
    "g",
    { class: classes("link-label", style, status, lit && "lit") },
    words && svg("title", {}, words),
    svg("rect", { x: x - width / 2, y: y - 8, width, height: 16, rx: 8 }),
    svg("text", { x, y }, text),
  );
}

const CARD_WIDTHS = { least: 124, most: 290, mostForContext: 260, ofTitle: 50, ofRow: 26, mark: 22 };
const LONG_NAME = 26;
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const textRuler = new OffscreenCanvas(1, 1).getContext("2d");
const textWidths = new Map();

function textWidth(text, font) {
  return remembered(textWidths, `${font} ${text}`, () => {
    textRuler.font = `${font} ${FONT_FAMILY}`;
    return textRuler.measureText(text).width;
  });
}

/** The small print of a row: a column's data type, or what tells a listed schema or table from a namesake. */
function rowNote(graph, { rows }, row, showsTypes) {
  if (graph.isLeaf(row)) return (showsTypes && graph.facts(row).datatype[0]) || "";
  return rows.some((other) => other !== row && graph.names[other] === graph.names[row])
    ? whereabouts(graph, row)
    : "";
}

/** Wide enough for the names. A data type and a long context give way. */
function cardWidth(graph, card, showsTypes) {
  const { least, most, mostForContext, ofTitle, ofRow, mark } = CARD_WIDTHS;
  const marks = mark * (Boolean(card.enters) + Boolean(card.status));
  const rowWidth = (row) =>
    textWidth(graph.names[row], "500 13px") +
    Math.min(textWidth(rowNote(graph, card, row, showsTypes), "11px"), graph.isLeaf(row) ? 60 : most) +
    mark *
      ((graph.isLeaf(row) ? 0.7 : 1) +
        Boolean(graph.cardStatus(row)) +
        3 * (graph.kind(row).external && !graph.kind(card.node)?.external)) +
    ofRow;
  const widest = Math.max(
    textWidth(card.name ?? graph.names[card.node], "620 13.5px") + ofTitle + marks,
    Math.min(
      textWidth(card.context ?? whereabouts(graph, card.node), "11px") + ofTitle + marks,
      mostForContext,
    ),
    card.footer ? textWidth(card.footer.text, "11.5px") + ofRow : 0,
    ...card.rows.map(rowWidth),
  );
  return Math.ceil(Math.min(Math.max(widest, least), most));
}

/** A name that may be cut keeps its last words, which often are all that tells it from its neighbours. */
function nameElement(name, title) {
  const tail = name.length > LONG_NAME ? name.search(/[_. -][\w. -]{1,11}$/) : NONE;
  const parts =
    tail === NONE ? name : [name.slice(0, tail), name.slice(tail)].map((part) => html("span", {}, part));
  return html("span", { class: classes("name", tail !== NONE && "long"), title }, parts);
}

/** With no sign of the selection, so that the element can outlast it. */
function cardElement(graph, card, showsTypes) {
  const { id, node, rows, footer, status } = card;
  const isList = card.name !== undefined;
  const { external, type } = graph.kind(node) ?? {};
  const look = isList ? "folder" : iconName(graph, node);
  const members = distinct((card.members ?? [node]).flatMap((each) => membersOf(graph, each)));
  // A group has the colour of what it holds.
  const hue = iconName(graph, contentsOf(graph, card.members?.[0] ?? node)[0]);
  const title = html(
    "button",
    {
      class: classes("title", status),
      "data-id": id,
      "data-node": node,
      title: isList ? undefined : `${type} ${graph.path(node)}`,
    },
    icon(look),
    html(
      "span",
      { class: "lines" },
      nameElement(card.name ?? graph.names[node]),
      html("small", {}, card.context ?? whereabouts(graph, node)),
    ),
    statusSign(status),
  );
  const enter = {
    class: "enter",
    "data-enter": node,
    tabindex: -1,
    title: "Open",
    "aria-label": `Open ${graph.names[node]}`,
  };
  return html(
    "div",
    {
      class: classes(
        "card",
        `is-${hue}`,
        external && "external",
        card.apart && "apart",
        card.outside && "outside",
        status,
      ),
    },
    html(
      "div",
      { class: "tags" },
      external && externalBadge(),
      memberBadge(members.length > 2 ? `${members.length} members` : members.join(", ")),
    ),
    title,
    card.enters && html("button", enter, icon("chevron")),
    (rows.length > 0 || footer) &&
      html(
        "div",
        { class: "rows" },
        rows.map((row) => rowElement(graph, row, external, rowNote(graph, card, row, showsTypes))),
        footer && footerElement(card),
      ),
  );
}

function footerElement({ id, footer: { text, opens, standsFor } }) {
  if (!opens) return html("small", { class: "footer" }, text);
  const attributes = {
    class: classes("footer more", standsFor && "aside"),
    "data-id": footerId(id),
    "data-open": "",
    tabindex: -1,
  };
  return html("button", attributes, text);
}

function rowElement(graph, node, cardIsExternal, note) {
  const isLeaf = graph.isLeaf(node);
  const logic = isLeaf ? logicOf(graph, node) : [];
  const status = isLeaf ? graph.status(node) : graph.cardStatus(node);
  return html(
    "button",
    { class: classes("row", status), "data-id": node, "data-node": node, tabindex: -1 },
    !isLeaf && icon(iconName(graph, node)),
    nameElement(graph.names[node], graph.names[node]),
    graph.kind(node).external && !cardIsExternal && externalBadge(),
    note && html("small", {}, note),
    logic.length > 0 && html("i", { title: logic.join("\n") }, "ƒ"),
    statusSign(status),
  );
}
