// Drawing a scene, and moving about in it.

const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_STEP = 80;

class Stage {
  #scene = { cards: [], links: [] };
  #boxes = new Map();
  #buttons = new Map();
  #cards = new Layer(byId("cards"));
  #links = new Layer(byId("links"));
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
    const { dataset } = document.activeElement;
    const focused = this.element.contains(document.activeElement) && (dataset.node ?? dataset.open);
    this.#scene = scene;
    ({ boxes: this.#boxes, memory: this.#memory } = arrange(this.graph, scene, before && this.#memory));
    this.element.classList.toggle("tracing", trace !== null);
    this.#drawCards(
      scene.cards.toSorted((a, b) => a.x - b.x || a.y - b.y),
      trace,
    );
    this.#links.show(
      scene.links.toSorted((a, b) => prominence(a) - prominence(b)),
      (link) => `${link.path} ${link.style} ${link.status} ${link.external} ${link.lit}`,
      linkElements,
    );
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

  showsEverything() {
    return this.camera.shows(boundsOf(this.#scene.cards));
  }

  /** For when the panel has taken room from the stage. A drawing that would get hard to read is left alone. */
  fitIfLegible() {
    if (!this.showsEverything() && this.camera.scaleToFit(boundsOf(this.#scene.cards)) >= ZOOM.legible)
      this.fit();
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

  #drawCards(cards, trace) {
    const keyOf = ({ node, rows }) => `${node}: ${rows}`;
    const elements = this.#cards.show(cards, keyOf, (card) => [cardElement(this.graph, card)]);
    this.#buttons = new Map();
    cards.forEach(({ node, x, y, width, height, lit }, at) => {
      const element = elements[at];
      Object.assign(element.style, {
        left: `${x}px`,
        top: `${y}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      element.classList.toggle("lit", lit);
      element.classList.toggle("selected", node === trace?.node);
      for (const button of element.querySelectorAll("[data-node]"))
        this.#buttons.set(Number(button.dataset.node), button);
    });
    for (const [node, button] of this.#buttons) {
      button.classList.toggle("lit", trace?.has(node) ?? false);
      button.ariaCurrent = node === trace?.node ? "true" : null;
    }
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
