// Making elements. A string given to these becomes a text node or an attribute's value, never markup.

const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const classes = (...names) => names.filter(Boolean).join(" ");

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** An attribute whose value is a function listens for the event of that name. */
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ICON_OF_ROLE = {
  system: "system",
  database: "database",
  dataset: "table",
  job: "job",
  step: "job",
  report: "report",
  entity: "entity",
};

const icon = (name) =>
  svg("svg", { class: `icon ${name}`, "aria-hidden": true }, svg("use", { href: `#i-${name}` }));

function iconName(graph, node) {
  if (graph.parents[node] === NONE) return "resource";
  return graph.isLeaf(node) ? "column" : (ICON_OF_ROLE[graph.kind(node).role] ?? "folder");
}

const STATUS_SIGNS = { added: "+", removed: "−", changed: "~" };

function statusSign(status) {
  const attributes = { class: `sign ${status}`, title: status, role: "img", "aria-label": status };
  return status && html("span", attributes, STATUS_SIGNS[status]);
}

const scannedBadge = () => html("span", { class: "badge", title: "A scanner owns this node" }, "scanned");

/** The resource and the parent, which are what tell namesakes apart. */
function whereabouts(graph, node) {
  const above = graph.ancestry(node).slice(0, -1);
  const telling = above.slice(1).slice(graph.isLeaf(node) ? -2 : -1);
  return [...above.slice(0, 1), ...telling].map((each) => graph.names[each]).join(" › ");
}

/** A button that stands for a node in a list. */
function nodeButton(graph, node, choose, ...extras) {
  const name = html("span", { class: classes("name", graph.status(node)) }, graph.names[node]);
  return html(
    "button",
    { class: "entry", title: graph.path(node), click: () => choose(node) },
    icon(iconName(graph, node)),
    html("span", { class: "lines" }, name, html("small", {}, whereabouts(graph, node))),
    ...extras,
  );
}

/** A list that makes its items a page at a time. */
function pagedList(items, render, pageSize) {
  const list = html("div", { class: "list" });
  let shown = 0;
  const more = html("button", { class: "more", click: () => showPage()[0].focus() });
  function showPage() {
    const page = items.slice(shown, (shown += pageSize)).map(render);
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.remove();
    list.append(...page, ...(shown < items.length ? [more] : []));
    return page;
  }
  showPage();
  return list;
}

/** Children that are kept from one drawing to the next, so that the browser need not measure them again. */
class Layer {
  #made = new Map();

  constructor(parent) {
    this.parent = parent;
  }

  /** `make` gives the elements of an item whose key is new. Returns those of all the items, in order. */
  show(items, keyOf, make) {
    const former = this.#made;
    this.#made = new Map(items.map((item) => [keyOf(item), former.get(keyOf(item)) ?? make(item)]));
    for (const [key, elements] of former) if (!this.#made.has(key)) elements.forEach((each) => each.remove());
    const elements = [...this.#made.values()].flat();
    let next = this.parent.firstChild;
    for (const element of elements) {
      if (element === next) next = next.nextSibling;
      else this.parent.insertBefore(element, next);
    }
    return elements;
  }
}
