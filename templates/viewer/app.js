// The state of the page, and what each control does to it.

const SWITCHES = ["columns", "filters", "jobs"];
const NO_VIEW = { canvas: undefined, everything: false, focus: NONE, columns: undefined };

class App {
  #state;
  #scope;
  #opened = new Set();

  constructor(graph) {
    this.graph = graph;
    const actions = {
      select: (node) => this.#select(node),
      choose: (node) => (this.stage.shows(node) ? this.#select(node) : this.#focus(node)),
      focus: (node) => this.#focus(node),
      open: (card) => this.#open(card),
    };
    this.stage = new Stage(graph, actions);
    this.panel = new Panel(graph, actions);
    this.sidebar = new Sidebar(graph, actions.focus);
    this.views = [
      ...(graph.isDiff ? [{ name: "Changes", state: {} }] : []),
      { name: "All lineage", state: { everything: graph.isDiff } },
      ...graph.canvases.map((canvas) => ({ name: canvas.name, state: { canvas } })),
    ];
    this.#connectControls();
    this.#restore();
  }

  #restore() {
    this.#state = stateFromAddress(this.graph, location.hash);
    this.#showView();
  }

  #record(changes) {
    this.#state = { ...this.#state, lost: undefined, ...changes };
    const address = addressOfState(this.graph, this.#state);
    if (address !== (location.hash || "#")) history.pushState(null, "", address);
  }

  #change(changes) {
    this.#record(changes);
    this.#showView();
  }

  #focus(node) {
    this.#change({ ...NO_VIEW, focus: this.graph.cardOf(node), selected: node });
  }

  #select(node) {
    const anchor = node === NONE ? this.#state.selected : node;
    const keepsAllInSight = this.#state.selected === NONE && this.stage.showsEverything();
    this.#record({ selected: node });
    this.#draw(anchor);
    if (keepsAllInSight) this.stage.fitIfLegible();
    this.stage.reveal(node);
    this.sidebar.tree.show(node, false);
  }

  #open(card) {
    this.#opened.add(card);
    this.#draw(card);
  }

  #showView() {
    const { focus, selected, canvas, everything } = this.#state;
    this.#scope = scopeOf(this.graph, this.#state);
    this.#opened.clear();
    this.#draw(NONE);
    this.stage.frame(selected === NONE ? focus : selected);
    this.sidebar.tree.show(selected, true);
    const current = this.views.findIndex(({ state }) =>
      canvas ? state.canvas === canvas : !everything || state.everything,
    );
    Object.assign(byId("focused-view"), { hidden: focus === NONE, textContent: this.#scope.title });
    byId("views").value = focus === NONE ? current : "";
  }

  #draw(anchor) {
    const { graph } = this;
    const state = this.#state;
    const isTraced = state.selected !== NONE && !graph.isContainer(state.selected);
    const trace = isTraced ? new Trace(graph, state.selected, state) : null;
    const scene = buildScene(graph, this.#scope, state, trace, this.#opened);
    this.panel.show(state.selected, trace);
    this.stage.draw(scene, trace, anchor);
    for (const name of SWITCHES) byId(name).checked = name === "columns" ? scene.columns : state[name];
    byId("notice").textContent = noticeFor(graph, scene, state);
  }

  #connectControls() {
    const { stage } = this;
    const options = this.views.map(({ name }, at) => html("option", { value: at }, name));
    const fixed = options.length - this.graph.canvases.length;
    filled(byId("views"), {}, [
      options.slice(0, fixed),
      html("optgroup", { label: "Canvases" }, options.slice(fixed)),
    ]);
    byId("views").addEventListener("change", ({ target }) =>
      this.#change({ ...NO_VIEW, selected: NONE, ...this.views[target.value]?.state }),
    );
    for (const name of SWITCHES) {
      byId(name).addEventListener("change", ({ target }) => this.#change({ [name]: target.checked }));
    }
    byId("zoom-in").addEventListener("click", () => stage.camera.zoomBy(ZOOM.step));
    byId("zoom-out").addEventListener("click", () => stage.camera.zoomBy(1 / ZOOM.step));
    byId("fit").addEventListener("click", () => stage.fit());
    byId("theme").addEventListener("click", toggleTheme);
    addEventListener("popstate", () => this.#restore());
    addEventListener("keydown", (event) => this.#key(event));
  }

  #key(event) {
    const press = (id) => () => byId(id).click();
    const shortcuts = {
      "/": () => byId("search").select(),
      "+": press("zoom-in"),
      "=": press("zoom-in"),
      "-": press("zoom-out"),
      0: press("fit"),
      Escape: () => this.#select(NONE),
    };
    const isTyping = event.target.matches("#search, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !(event.key in shortcuts)) return;
    event.preventDefault();
    shortcuts[event.key]();
  }
}

function noticeFor(graph, { cards, cardsLeftOut, linksLeftOut }, { lost }) {
  if (lost) return `The link names ${lost}, which is not in this lineage.`;
  if (!cards.length)
    return graph.isDiff && !graph.touched.size
      ? "The lineage has not changed."
      : "There is nothing to draw here.";
  const leftOut = [
    cardsLeftOut && counted(cardsLeftOut, "more table"),
    linksLeftOut && counted(linksLeftOut, "more line"),
  ];
  const text = leftOut.filter(Boolean).join(" and ");
  return text && `Not drawn: ${text}. Search, or select a column near the rim, to go further.`;
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function summary(graph) {
  if (!graph.isDiff)
    return [
      `${counted(graph.size - graph.children(NONE).length, "node")} · ${counted(graph.sources.length, "edge")}`,
    ];
  const [nodes, edges] = [graph.nodeMarks, graph.edgeMarks].map((marks) =>
    Map.groupBy(marks.values(), (mark) => mark.status),
  );
  return Object.keys(STATUS_SIGNS).flatMap((status) => {
    const counts = [
      [nodes, "node"],
      [edges, "edge"],
    ].filter(([marks]) => marks.has(status));
    const text = counts.map(([marks, noun]) => counted(marks.get(status).length, noun)).join(", ");
    return text ? html("span", {}, statusSign(status), `${text} ${status}`) : [];
  });
}

function start(data) {
  const graph = new Graph(data);
  document.title = `${data.title} · ${graph.isDiff ? "changes in lineage" : "lineage"}`;
  Object.assign(byId("title"), { textContent: data.title, title: data.description });
  byId("summary").append(...summary(graph));
  const app = new App(graph);
  if (data.live) followServer(data.live, app.stage.camera);
}

start(JSON.parse(byId("data").textContent));
