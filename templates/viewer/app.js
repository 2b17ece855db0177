// The state of the page, and what each control does to it.

const NO_VIEW = {
  canvas: undefined,
  whole: undefined,
  found: undefined,
  focus: NONE,
  columns: undefined,
  everyStep: false,
};
const VIEW_KEYS = ["canvas", "whole", "found", "focus"];
const TRACES_KEPT = 3;

class App {
  #state;
  #view;
  /** Which of the view's details suited the stage when it opened. */
  #detail = 0;
  #opened = new Set();
  #traces = [];

  constructor(graph, report) {
    this.graph = graph;
    const actions = {
      select: (node, id) => this.#select(node, id),
      choose: (node) => (this.stage.shows(node) ? this.#select(node) : this.#focus(node)),
      focus: (node) => this.#focus(node),
      enter: (node) => this.#view.isOverview && this.#focus(node),
      open: (id) => this.#open(id),
      view: (state) => this.#go({ selected: NONE, ...state }),
      draw: (found) => this.#go({ selected: NONE, found }),
      set: (switches) => this.#set(switches),
      search: (query) => Object.assign(this.sidebar, { isShown: true }).searchFor(query),
    };
    this.stage = new Stage(graph, actions);
    this.panel = new Panel(graph, actions);
    this.sidebar = new Sidebar(graph, actions);
    this.chrome = new Chrome(graph, actions);
    if (report) new Report(graph, report, (node) => this.#visit(node));
    const selected = () => this.#state.selected;
    connectShortcuts(this, {
      node: selected,
      open: () => this.#focus(selected()),
      clear: () => this.#select(NONE),
    });
    connectExports({
      stage: this.stage,
      trace: () => (selected() === NONE ? null : this.#traceOf(selected())),
      name: () => (selected() === NONE ? this.#view.title : fullName(graph, selected())),
    });
    addEventListener("popstate", () => this.#goBack());
    this.restore();
  }

  /** What `restore` needs to draw the same again. */
  get drawing() {
    return { detail: this.#detail, opened: this.#opened, landmarks: this.#landmarks() };
  }

  /** Shows what the address says: as an earlier `drawing` had it, if anything of that is left. */
  restore(drawing) {
    this.#state = stateFromAddress(this.graph, location.hash);
    this.#showView();
    const { selected } = this.#state;
    if (
      this.#view.isOverview &&
      selected !== NONE &&
      !this.stage.shows(selected) &&
      selected !== this.#state.focus
    ) {
      this.#state = { ...this.#state, ...NO_VIEW, focus: selected };
      this.#showView();
    }
    if (!drawing?.landmarks.length) return;
    this.#detail = Math.min(drawing.detail, this.#view.details.length - 1);
    this.#opened = new Set(drawing.opened);
    this.stage.camera.scale = drawing.scale;
    if (!this.#draw(drawing.landmarks)) this.#showView();
  }

  #goBack() {
    const state = stateFromAddress(this.graph, location.hash);
    if (VIEW_KEYS.some((key) => state[key] !== this.#state[key])) return this.restore();
    const landmarks = this.#landmarks();
    this.#state = state;
    this.#draw(landmarks);
    this.stage.reveal(state.selected);
  }

  #record(changes) {
    this.#state = { ...this.#state, lost: undefined, ...changes };
    const address = addressOfState(this.graph, this.#state);
    if (address !== (location.hash || "#")) history.pushState(null, "", address);
  }

  #go(changes) {
    this.#record({ ...NO_VIEW, ...changes });
    this.#showView();
  }

  #focus(node) {
    this.#go({ focus: node, selected: node });
  }

  /** Brings a node to the middle, in this view if it is there. */
  #visit(node) {
    if (!this.stage.shows(node)) return this.#focus(node);
    this.#select(node);
    this.stage.centreOn(node);
  }

  /** `id` is that of the title or the row that was clicked, which stays under the pointer. */
  #select(node, id = node) {
    const landmarks = this.#landmarks(id);
    this.#record({ selected: node });
    this.#draw(landmarks);
    this.stage.reveal(node);
    this.sidebar.tree.show(node, false);
  }

  #set(switches) {
    const landmarks = this.#landmarks();
    this.#record(switches);
    if (!this.#draw(landmarks)) this.stage.frame(NONE);
  }

  #open(id) {
    this.#opened.add(id);
    this.#draw(this.#landmarks(id));
  }

  #landmarks(...ids) {
    const { selected, focus } = this.#state;
    return this.stage.landmarks(...ids, selected, this.graph.cardOf(selected), focus);
  }

  #traceOf(node) {
    const { filters } = this.#state;
    const known = this.#traces.find((trace) => trace.node === node && trace.filters === filters);
    const trace = known ?? new Trace(this.graph, node, { filters });
    this.#traces = [trace, ...this.#traces.filter((each) => each !== trace)].slice(0, TRACES_KEPT);
    return trace;
  }

  #selectionTrace() {
    const { selected } = this.#state;
    return selected === NONE || this.graph.isContainer(selected) ? null : this.#traceOf(selected);
  }

  #scene(detail) {
    const choices = { selected: this.#state.selected, trace: this.#selectionTrace(), opened: this.#opened };
    return this.#view.scene(settingsOf(this.#view.details[detail], this.#state), choices);
  }

  #showView() {
    const { focus, selected } = this.#state;
    this.#view = viewOf(this.graph, this.#state, {
      traceOf: (node) => this.#traceOf(node),
      search: this.sidebar.search,
    });
    this.#opened = new Set();
    this.panel.makeRoom(selected);
    this.#detail = this.#fullestThatFits();
    this.#draw();
    this.stage.frame(selected === NONE ? focus : selected);
    this.sidebar.tree.show(selected, true);
  }

  #fullestThatFits() {
    const { details } = this.#view;
    let fitsAcross;
    for (const detail of details.keys()) {
      if (details[detail].isLastResort && fitsAcross !== undefined) break;
      const isAllThatIsLeft = detail === details.length - 1 && fitsAcross === undefined;
      if (isAllThatIsLeft || this.#view.leavesOut(settingsOf(details[detail], this.#state))) continue;
      const scene = this.#scene(detail);
      const room = this.stage.room(details[detail].needsAll ? { ...scene, goal: undefined } : scene);
      // A job that writes back to where it reads makes the lines run in circles, which folding it undoes.
      const circles = scene.links.some((link) => link.isBackward && link.style === "direct");
      if (circles && details[detail].jobs && !details.at(-1).jobs) continue;
      if (room.fits) return detail;
      if (room.fitsAcross && !scene.columns) fitsAcross ??= detail;
    }
    return fitsAcross ?? details.length - 1;
  }

  /** Returns whether one of the landmarks kept its place. */
  #draw(landmarks) {
    const { selected, focus, filters } = this.#state;
    const scene = this.#scene(this.#detail);
    this.panel.makeRoom(selected);
    this.panel.show(selected, this.#selectionTrace(), { jobs: scene.jobs, filters }, selected === focus);
    this.chrome.show(this.#view, scene, this.#state);
    return this.stage.draw(scene, selected, landmarks);
  }
}

function openPage(data) {
  const graph = new Graph(data);
  document.title = `${data.title} · ${graph.isDiff ? "changes in lineage" : "lineage"}`;
  document.body.classList.toggle("diff", graph.isDiff);
  Object.assign(byId("title"), { textContent: data.title, title: data.description });
  byId("live").hidden = !data.live;
  // In a large project these take too long for a click.
  cardsByName(graph);
  for (const jobs of [true, false]) flowsBetweenCards(graph, { jobs, filters: true });
  const app = new App(graph, data.report);
  if (data.live) followServer(data.live, app);
}

openPage(JSON.parse(byId("data").textContent));
