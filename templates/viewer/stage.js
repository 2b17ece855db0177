// Drawing a scene, and moving about in it.

const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_STEP = 80;
const PANEL_WIDTH = 316;

class Stage {
  scene = { cards: [], links: [] };
  #boxes = new Map();
  /** The titles, rows and footers, by their ids as text. */
  #buttons = new Map();
  #cards = new Layer(byId("cards"));
  #links = new Layer(byId("links"));
  #labels = new Layer(byId("labels"));
  #memory;

  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    this.element = byId("stage");
    this.camera = new Camera(this.element, byId("world"));
    byId("arrowheads").append(...arrowheads());
    for (const [name, size] of Object.entries(SIZES))
      this.element.style.setProperty(`--${name}`, `${size}px`);
    document.body.style.setProperty("--panel", `${PANEL_WIDTH}px`);
    connectGestures(this.element, this.camera);
    catchDoubleClicks(this.element, (target) => {
      const node = Number(target.closest("[data-node]")?.dataset.node ?? NONE);
      if (node !== NONE) actions.enter(node);
    });
    this.element.addEventListener("click", (event) => this.#click(event));
    this.element.addEventListener("keydown", (event) => this.#key(event));
    this.element.addEventListener("focusin", ({ target }) => {
      if (target.dataset.id && target.matches(":focus-visible"))
        this.camera.reveal(this.#boxOf(target.dataset.id));
    });
  }

  /** Whether what the scene is about could be read at once: from side to side, and as a whole. */
  room(scene) {
    if (!scene.cards.length) return { fitsAcross: true, fits: true };
    this.#arrange(scene);
    const goal = boundsOf(goalOf(scene));
    const isLegible = (axes) => this.camera.scaleToFit(goal, axes) >= ZOOM.legible;
    return { fitsAcross: isLegible(["x"]), fits: isLegible(["x", "y"]) };
  }

  /** With `landmarks`, the first of them that still shows keeps its place on the screen. */
  draw(scene, selected, landmarks = []) {
    const focused = this.element.contains(document.activeElement) && document.activeElement.dataset.id;
    const { boxes, memory } = this.#arrange(scene, landmarks.length ? this.#memory : undefined);
    [this.scene, this.#memory] = [scene, memory];
    this.#boxes = new Map([...boxes].map(([id, box]) => [String(id), box]));
    this.element.classList.toggle("tracing", scene.tracing);
    this.element.classList.toggle("of-column", selected !== NONE && this.graph.isLeaf(selected));
    this.#drawCards(scene, selected);
    this.#drawLinks(scene.links.toSorted((a, b) => prominence(a) - prominence(b)));
    const kept = landmarks.find(({ id }) => this.#boxOf(id));
    if (kept) this.camera.put(this.#boxOf(kept.id), kept.point);
    if (focused) (this.#buttons.get(focused) ?? this.element).focus({ preventScroll: true });
    return Boolean(kept);
  }

  /** Each `{id, point}` to steer by: those of `ids` that are in sight, then the cards, from the middle outwards. */
  landmarks(...ids) {
    const { clientWidth, clientHeight } = this.element;
    const at = (id) => ({ id, point: this.camera.pointOf(this.#boxOf(id)) });
    const offCentre = ({ point: [x, y] }) => Math.hypot(x - clientWidth / 2, y - clientHeight / 2);
    const inSight = ids.filter((id) => this.#boxOf(id) && this.#overlapsSight(this.#boxOf(id)));
    const cards = this.scene.cards.map(({ id }) => at(id));
    return [...inSight.map(at), ...cards.sort((a, b) => offCentre(a) - offCentre(b))];
  }

  shows(node) {
    return this.#idOf(node) !== undefined;
  }

  reveal(node) {
    const box = this.#boxOf(this.#idOf(node));
    if (box && !this.camera.shows(box)) this.camera.reveal(box);
  }

  /** Gives the keyboard to the node, or else to the stage. */
  focus(node) {
    (this.#buttons.get(String(this.#idOf(node))) ?? this.element).focus({ preventScroll: true });
  }

  frame(node) {
    const { scene, camera } = this;
    if (!scene.cards.length) return;
    const [extent, goal] = [extentOf(scene), boundsOf(goalOf(scene))];
    const own = this.#boxOf(this.#idOf(node));
    const box = own ?? goalOf(scene).find((card) => card.x === goal.x);
    const card = scene.cards.find(({ id }) => id === this.graph.cardOf(node)) ?? box;
    const fits = (axis) => camera.scaleToFit(goal, [axis]) >= ZOOM.legible;
    // What is too tall shows from its top, unless that would push the node to the edge.
    const [{ x, width }, { y, height }] = [
      fits("x") ? goal : box,
      fits("y") || (fits("x") && !own) ? goal : card,
    ];
    camera.frame(extent, { x, y, width, height }, box);
    if (!byId("panel").offsetWidth) camera.leaveRoom(extent, PANEL_WIDTH);
  }

  /** Draws back to show the node's lineage as well, unless the user has chosen the zoom. */
  centreOn(node) {
    const { scene, camera } = this;
    const box = this.#boxOf(this.#idOf(node));
    const lineage = boundsOf([box, ...scene.cards.filter(({ lit }) => lit)]);
    const fitted = camera.scaleToFit(lineage);
    const scale = camera.isZoomed ? camera.scale : Math.min(camera.scale, Math.max(fitted, ZOOM.legible));
    camera.frame(extentOf(scene), scale <= fitted ? lineage : box, box, scale);
  }

  fit() {
    const bounds = extentOf(this.scene);
    if (this.scene.cards.length) this.camera.centre(bounds, this.camera.scaleToFit(bounds));
  }

  #arrange(scene, memory) {
    for (const card of scene.cards) card.width = cardWidth(this.graph, card, scene.columns);
    return arrange(scene, memory);
  }

  #boxOf(id) {
    return this.#boxes.get(String(id));
  }

  #idOf(node) {
    return this.#boxOf(node) ? node : this.scene.cards.find((card) => card.node === node && !card.name)?.id;
  }

  #overlapsSight(box) {
    const [x, y] = this.camera.pointOf(box);
    return x + box.width * this.camera.scale > 0 && y > -SIZES.title && x < innerWidth && y < innerHeight;
  }

  #drawCards({ cards, columns, toneOf }, selected) {
    const inOrder = cards.toSorted((a, b) => a.x - b.x || a.y - b.y);
    const keyOf = ({ id, node, name, context, rows, footer, apart, enters }) =>
      JSON.stringify([id, node, name, context, rows, footer, apart, enters, columns]);
    const elements = this.#cards.show(inOrder, keyOf, (card) => cardElement(this.graph, card, columns));
    this.#buttons = new Map();
    inOrder.forEach(({ node, name, x, y, width, height, lit }, at) => {
      const element = elements[at];
      Object.assign(element.style, {
        left: `${x}px`,
        top: `${y}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      element.classList.toggle("lit", lit);
      element.classList.toggle("selected", node === selected && !name);
      for (const button of element.querySelectorAll("[data-id]"))
        this.#buttons.set(button.dataset.id, button);
    });
    for (const button of this.#buttons.values()) {
      if (!button.dataset.node) continue;
      const node = Number(button.dataset.node);
      for (const tone of ["lit", "aside"]) button.classList.toggle(tone, toneOf(node) === tone);
      button.ariaCurrent = node === selected && node !== NONE ? "true" : null;
    }
  }

  #drawLinks(links) {
    const lookOf = (link) =>
      `${link.path} ${link.style} ${link.status} ${link.external} ${link.lit} ${link.count}`;
    this.#links.show(links, lookOf, lineElement);
    const labelled = links.filter((link) => link.labelAt);
    this.#labels.show(labelled, (link) => `${lookOf(link)} ${link.labelAt} ${link.words}`, labelElement);
  }

  #click({ target }) {
    const button = target.closest("button");
    const { id, node, open, enter } = button?.dataset ?? {};
    if (enter) this.actions.focus(Number(enter));
    else if (open !== undefined)
      this.actions.open(this.scene.cards.find((card) => footerId(card.id) === id).id);
    else if (!target.closest(".card") || node) this.actions.select(Number(node ?? NONE), id);
  }

  #key(event) {
    if (!(event.key in ARROW_KEYS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [x, y] = ARROW_KEYS[event.key];
    if (event.target === this.element) return this.camera.panBy(-x * PAN_STEP, -y * PAN_STEP);
    const stops = [...event.target.closest(".card").querySelectorAll("[data-id]")];
    const next = y ? stops[stops.indexOf(event.target) + y] : this.#along(event.target, stops, x);
    next?.focus({ preventScroll: true });
  }

  /** The other end of a line that leaves (1) or enters (-1) the button, or else its card. A direct one wins. */
  #along(button, ofCard, direction) {
    const [near, far] = direction > 0 ? ["from", "to"] : ["to", "from"];
    const buttonAt = (id) => this.#buttons.get(String(id));
    const isTitle = button === ofCard[0];
    const links = this.scene.links.filter((link) =>
      (isTitle ? ofCard : [button]).includes(buttonAt(link[near])),
    );
    const [best] = links.sort((a, b) => linkRank(b) - linkRank(a));
    return best && buttonAt(best[far]);
  }
}

/** The cards that a view is about. */
const goalOf = ({ cards, goal }) => (goal ? cards.filter((card) => goal.has(card.id)) : cards);
