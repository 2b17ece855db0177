// The repository tree. Only open branches are in the document, and a long one a page at a time.

const TREE_PAGE = 40;
const ITEMS_OPEN_AT_FIRST = 24;

class Tree {
  sorted = false;
  #selected = NONE;
  /** How many children each open node shows. */
  #open = new Map([[NONE, TREE_PAGE]]);
  #items = new Map();
  #layer = new Layer(byId("tree"));

  constructor(graph, choose) {
    this.graph = graph;
    this.choose = choose;
    this.element = byId("tree");
    this.element.addEventListener("keydown", (event) => this.#key(event));
    this.#openTopLevels();
    this.render();
  }

  get openNodes() {
    return [...this.#open.keys()];
  }

  set openNodes(nodes) {
    this.#open = new Map([NONE, ...nodes].map((node) => [node, TREE_PAGE]));
    this.render();
  }

  /** Marks the node, and with `unfold` opens the way to it. */
  show(node, unfold) {
    this.#items.get(this.#selected)?.setAttribute("aria-selected", false);
    this.#selected = node;
    this.#items.get(node)?.setAttribute("aria-selected", true);
    if (!unfold || node === NONE) return;
    for (const each of this.graph.ancestry(node).map((step) => this.graph.parents[step])) {
      if (!this.#open.has(each)) this.#open.set(each, TREE_PAGE);
    }
    this.render();
    this.#items.get(node).scrollIntoView({ block: "nearest" });
  }

  render(focus = this.element.contains(document.activeElement) ? this.#selected : NONE) {
    const lines = this.#branch(NONE, 1, new Set(this.graph.ancestry(this.#selected)));
    const keyOf = ({ node, parent, left, next }) => node ?? `${parent} ${left} ${next}`;
    const elements = this.#layer.show(lines, keyOf, (line) =>
      line.left ? this.#moreItem(line) : this.#item(line),
    );
    this.#items = new Map(lines.map(({ node }, at) => [node, elements[at]]));
    const entry = this.#items.get(focus) ?? this.#items.get(this.#selected) ?? elements[0];
    lines.forEach(({ node }, at) => {
      const item = elements[at];
      const states = {
        tabIndex: item === entry ? 0 : -1,
        ariaSelected: String(node === this.#selected),
        ariaExpanded: item.ariaExpanded && String(this.#open.has(node)),
      };
      // Even an unchanged value would make the browser work out the item's style again.
      for (const [name, value] of Object.entries(states)) if (item[name] !== value) item[name] = value;
    });
    if (focus !== NONE) entry.focus();
  }

  #openTopLevels() {
    const shown = [...this.graph.children(NONE)];
    for (const node of shown) {
      const children = this.graph.children(node);
      const isOnlyWayDown = shown.length === this.graph.ancestry(node).length;
      const hasRoom = shown.length + children.length <= ITEMS_OPEN_AT_FIRST;
      if (this.graph.isContainer(node) && (hasRoom || isOnlyWayDown)) {
        this.#open.set(node, TREE_PAGE);
        shown.push(...children.slice(0, TREE_PAGE));
      }
    }
  }

  #branch(parent, level, wayToSelected) {
    const most = this.#open.get(parent);
    if (!most) return [];
    const declared = this.graph.children(parent);
    const children = this.sorted ? sortedByName(this.graph, declared) : [...declared];
    const shown = children.filter((child, at) => at < most || wayToSelected.has(child));
    const lines = shown.flatMap((node) => [{ node, level }, ...this.#branch(node, level + 1, wayToSelected)]);
    const left = children.length - shown.length;
    return left ? [...lines, { parent, level, left, next: children[most] }] : lines;
  }

  #moreItem({ parent, level, left, next }) {
    const showMore = () => {
      this.#open.set(parent, this.#open.get(parent) + 5 * TREE_PAGE);
      this.render(next);
    };
    return treeItem(level, { class: "item more", click: showMore }, `Show more (${formatted(left)} left)`);
  }

  #item({ node, level }) {
    const { graph } = this;
    const parent = graph.parents[node];
    const isBranch = graph.children(node).length > 0;
    const click = ({ target }) => {
      if (target.closest(".twisty") && isBranch) return this.#toggle(node);
      if (isBranch && !this.#open.has(node)) this.#open.set(node, TREE_PAGE);
      this.choose(node);
    };
    const attributes = {
      class: "item",
      title: `${graph.kind(node).type} ${graph.names[node]}`,
      "data-node": node,
      "aria-expanded": isBranch ? this.#open.has(node) : undefined,
      click,
    };
    return treeItem(level, attributes, [
      html("span", { class: "twisty" }, isBranch && icon("chevron")),
      icon(iconName(graph, node)),
      html("span", { class: classes("name", graph.status(node)) }, graph.names[node]),
      graph.kind(node).external && (parent === NONE || !graph.kind(parent).external) && externalBadge(),
      this.#isTopOfMember(node) && memberBadge(membersOf(graph, node)[0]),
      statusSign(graph.cardStatus(node)),
    ]);
  }

  #isTopOfMember(node) {
    const { graph } = this;
    const [own, parent] = [membersOf(graph, node), graph.parents[node]];
    return own.length === 1 && (parent === NONE || String(membersOf(graph, parent)) !== own[0]);
  }

  #toggle(node) {
    if (!this.#open.delete(node)) this.#open.set(node, TREE_PAGE);
    this.render(node);
  }

  #key(event) {
    const item = event.target;
    const node = Number(item.dataset.node);
    const moves = {
      ArrowDown: () => item.nextSibling?.focus(),
      ArrowUp: () => item.previousSibling?.focus(),
      ArrowRight: () => (item.ariaExpanded === "false" ? this.#toggle(node) : item.nextSibling?.focus()),
      ArrowLeft: () =>
        item.ariaExpanded === "true"
          ? this.#toggle(node)
          : this.#items.get(this.graph.parents[node])?.focus(),
      Home: () => this.element.firstChild.focus(),
      End: () => this.element.lastChild.focus(),
      Enter: () => item.click(),
      " ": () => item.click(),
    };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key]();
  }
}

function treeItem(level, attributes, children) {
  const item = html("div", { role: "treeitem", "aria-level": level, tabindex: -1, ...attributes }, children);
  item.style.setProperty("--level", level);
  return item;
}
