// Drawing a scene, and moving about in it.

const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_STEP = 80;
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

class Stage {
  #scene = { cards: [], links: [] };
  #boxes = new Map();
  #buttons = new Map();
  #lines = new Map();
  #memory;

  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    this.element = byId("stage");
    this.camera = new Camera(this.element, byId("world"));
    byId("arrowheads").append(...arrowheads());
    for (const [name, size] of Object.entries(SIZES))
      this.element.style.setProperty(`--${name}`, `${size}px`);
    this.element.addEventListener("click", (event) => this.#click(event));
    this.element.addEventListener("keydown", (event) => this.#key(event));
    this.element.addEventListener("focusin", ({ target }) => {
      if (target.dataset.node && target.matches(":focus-visible")) this.reveal(Number(target.dataset.node));
    });
  }

  /** Whatever the new layout, `anchor` keeps its place on the screen. */
  draw(scene, trace, anchor) {
    const before = this.#boxes.get(anchor);
    const focused = this.element.contains(document.activeElement) && document.activeElement.dataset.node;
    this.#scene = scene;
    ({ boxes: this.#boxes, memory: this.#memory } = arrange(this.graph, scene, before && this.#memory));
    this.#buttons = new Map();
    this.element.classList.toggle("tracing", trace !== null);
    byId("cards").replaceChildren(
      ...scene.cards.toSorted((a, b) => a.x - b.x || a.y - b.y).map((card) => this.#card(card, trace)),
    );
    this.#drawLinks(scene.links.toSorted((a, b) => prominence(a) - prominence(b)));
    const after = this.#boxes.get(anchor);
    const { scale } = this.camera;
    if (before && after) this.camera.panBy((before.x - after.x) * scale, (before.y - after.y) * scale);
    if (focused) (this.#buttons.get(Number(focused)) ?? this.element).focus({ preventScroll: true });
  }

  shows(node) {
    return this.#boxes.has(node);
  }

  reveal(node) {
    if (this.shows(node)) this.camera.reveal(this.#boxes.get(node));
  }

  frame(node) {
    const { cards } = this.#scene;
    if (!cards.length) return;
    const lit = cards.filter((card) => card.lit);
    const isCrowded = this.camera.scaleToFit(boundsOf(cards)) < ZOOM.crowded;
    this.camera.frame(boundsOf(isCrowded && lit.length ? lit : cards), this.#boxes.get(node) ?? cards[0]);
  }

  fit() {
    const bounds = boundsOf(this.#scene.cards);
    if (this.#scene.cards.length) this.camera.centre(bounds, this.camera.scaleToFit(bounds));
  }

  /** A click changes few of the lines, and the browser need not measure the others again. */
  #drawLinks(links) {
    const former = this.#lines;
    const keyed = links.map((link) => [`${link.path} ${link.style} ${link.status} ${link.lit}`, link]);
    this.#lines = new Map(keyed.map(([key, link]) => [key, former.get(key) ?? linkElements(link)]));
    for (const [key, elements] of former)
      if (!this.#lines.has(key)) elements.forEach((each) => each.remove());
    const layer = byId("links");
    let next = layer.firstChild;
    for (const element of [...this.#lines.values()].flat()) {
      if (element === next) next = next.nextSibling;
      else layer.insertBefore(element, next);
    }
  }

  #card(card, trace) {
    const { graph } = this;
    const { node, rows, rowsLeftOut } = card;
    const { external, type } = graph.kind(node);
    const closed = !rows.length && rowsLeftOut > 0;
    const title = this.#button(node, "title", card.status, trace, [
      icon(iconName(graph, node)),
      html(
        "span",
        { class: "lines" },
        html("span", { class: "name" }, graph.names[node]),
        html("small", {}, whereabouts(graph, node)),
      ),
      closed && html("span", { class: "count", title: counted(rowsLeftOut, "column") }, String(rowsLeftOut)),
    ]);
    title.title = `${type} ${graph.path(node)}`;
    const footer =
      hasFooter(card) &&
      html("button", { class: "more", "data-open": node }, counted(rowsLeftOut, "more column"));
    const element = html(
      "div",
      {
        class: classes(
          "card",
          `is-${iconName(graph, node)}`,
          card.lit && "lit",
          node === trace?.node && "selected",
          external && "scanned",
          card.status,
        ),
      },
      external && scannedBadge(),
      title,
      rows.length > 0 &&
        html(
          "div",
          { class: "rows" },
          rows.map((row) => this.#row(row, trace, external)),
          footer,
        ),
    );
    for (const [property, pixels] of Object.entries({
      left: card.x,
      top: card.y,
      width: card.width,
      height: card.height,
    })) {
      element.style[property] = `${pixels}px`;
    }
    return element;
  }

  #row(node, trace, cardIsScanned) {
    const name = this.graph.names[node];
    const { datatype, logic } = this.graph.facts(node);
    return this.#button(node, "row", this.graph.status(node), trace, [
      html("span", { class: "name", title: name }, name),
      this.graph.kind(node).external && !cardIsScanned && scannedBadge(),
      logic.length > 0 && html("i", { title: logic.join("\n") }, "ƒ"),
      datatype.length > 0 && html("small", {}, datatype[0]),
    ]);
  }

  #button(node, part, status, trace, children) {
    const attributes = {
      class: classes(part, status, trace?.has(node) && "lit"),
      "data-node": node,
      "aria-current": node === trace?.node,
      tabindex: part === "title" ? 0 : -1,
    };
    this.#buttons.set(node, html("button", attributes, children, statusSign(status)));
    return this.#buttons.get(node);
  }

  #click({ target }) {
    const { node, open } = target.closest("button")?.dataset ?? {};
    if (open) this.actions.open(Number(open));
    else this.actions.select(node ? Number(node) : NONE);
  }

  #key(event) {
    if (!(event.key in ARROW_KEYS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [x, y] = ARROW_KEYS[event.key];
    const { node } = event.target.dataset;
    if (event.target === this.element) return this.camera.panBy(-x * PAN_STEP, -y * PAN_STEP);
    const stops = [...event.target.closest(".card").querySelectorAll("button")];
    const next = y ? stops[stops.indexOf(event.target) + y] : this.#buttons.get(this.#along(Number(node), x));
    next?.focus({ preventScroll: true });
  }

  /** The other end of a link that leaves (1) or enters (-1) the node, or else its card. */
  #along(node, direction) {
    const [near, far] = direction > 0 ? ["from", "to"] : ["to", "from"];
    const { links } = this.#scene;
    const own = links.find((link) => link[near] === node);
    return (own ?? links.find((link) => this.graph.cardOf(link[near]) === node))?.[far];
  }
}

/** Links that share an end overlap there, so the one that matters most is drawn last. */
const prominence = ({ lit, status, style }) => 4 * lit + 2 * Boolean(status) + (style === "direct");

function linkElements({ path, label: [x, y], style, status, lit }) {
  const arrowhead = `url(#${style}-${status ?? (lit ? "lit" : "plain")})`;
  const line = svg("path", {
    d: path,
    class: classes("link", style, status, lit && "lit"),
    "marker-end": arrowhead,
  });
  if (!status) return [line];
  const sign = [svg("circle", { cx: x, cy: y, r: 7 }), svg("text", { x, y }, STATUS_SIGNS[status])];
  return [line, svg("g", { class: classes("link-sign", status, lit && "lit") }, sign)];
}
