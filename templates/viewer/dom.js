// Making elements. A string given to these becomes a text node or an attribute's value, never markup.

const byId = (id) => document.getElementById(id);
const classes = (...names) => names.filter(Boolean).join(" ");

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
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

const STATUS_SIGNS = { added: "+", removed: "−", changed: "~", renamed: "→" };

function statusSign(status) {
  const attributes = { class: `sign ${status}`, title: status, role: "img", "aria-label": status };
  return status && html("span", attributes, STATUS_SIGNS[status]);
}

/** Text that wraps after a dot or an underscore, before it would wrap inside a word. */
const breakable = (text) => text.split(/(?<=[._])/).flatMap((part, at) => [at > 0 && html("wbr"), part]);

const badge = (text, kind, title) => text && html("span", { class: classes("badge", kind), title }, text);
const externalBadge = () => badge("external", "external", "Someone else, such as a scanner, loads this");
const memberBadge = (name) => badge(name, "member", "The member of the workspace that owns this");

/** Children that are kept from one drawing to the next, so that the browser need not measure them again. */
class Layer {
  #made = new Map();

  constructor(parent) {
    this.parent = parent;
  }

  /** `make` gives the element of an item whose key is new. Returns those of all the items, in order. */
  show(items, keyOf, make) {
    const former = this.#made;
    this.#made = new Map(items.map((item) => [keyOf(item), former.get(keyOf(item)) ?? make(item)]));
    for (const [key, element] of former) if (!this.#made.has(key)) element.remove();
    const elements = [...this.#made.values()];
    let next = this.parent.firstChild;
    for (const element of elements) {
      if (element === next) next = next.nextSibling;
      else this.parent.insertBefore(element, next);
    }
    return elements;
  }
}
