// What surrounds the drawing and says where the user is: the menu of views, the trail, the notice and the legend.

const SWITCHES = ["columns", "filters", "jobs"];

class Chrome {
  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    const whole = wholeViews(graph).map((name, at) => ({
      name: TITLES_OF_VIEWS[name],
      state: { whole: at ? name : undefined },
    }));
    this.views = [...whole, ...graph.canvases.map((canvas) => ({ name: canvas.name, state: { canvas } }))];
    const options = this.views.map(({ name }, at) => html("option", { value: at }, name));
    const canvases = options.splice(whole.length);
    filled(byId("views"), { change: ({ target }) => actions.view(this.views[target.value].state) }, [
      options,
      canvases.length > 0 && html("optgroup", { label: "Canvases" }, canvases),
    ]);
    for (const name of SWITCHES)
      byId(name).addEventListener("change", ({ target }) => actions.set({ [name]: target.checked }));
    byId("theme").addEventListener("click", toggleTheme);
    const nodes = graph.size - graph.children(NONE).length;
    byId("summary").textContent = graph.isDiff
      ? ""
      : `${counted(nodes, "node")} · ${counted(graph.sources.length, "edge")}`;
  }

  show(view, scene, state) {
    const isNamed = state.focus === NONE && !state.found;
    const at = this.views.findIndex(
      (each) => each.state.canvas === state.canvas && each.state.whole === state.whole,
    );
    Object.assign(byId("focused-view"), { hidden: isNamed, textContent: view.title });
    byId("views").value = isNamed ? Math.max(at, 0) : "";
    for (const name of SWITCHES) byId(name).checked = scene[name] ?? state[name];
    // With no jobs to fold, the switch is off only if the user has said so.
    if (!this.graph.hasJobs) byId("jobs").checked = state.jobs ?? true;
    byId("columns").disabled = Boolean(view.isOverview);
    byId("trail").replaceChildren(...this.#trail(view, state.focus));
    byId("notice").replaceChildren(...this.#notice(scene, state));
    const looks = new Set(scene.links.flatMap(({ style, external }) => [style, external && "external"]));
    for (const key of byId("legend").children) key.hidden = !looks.has(key.dataset.look);
    byId("legend").hidden = !looks.size;
  }

  /** The way back up. A system with one database and the like add nothing to it. */
  #trail(view, focus) {
    const { graph, actions } = this;
    if (focus === NONE) return [html("strong", {}, view.title)];
    const isWorthAStop = (node) =>
      graph.parents[node] === NONE || graph.children(node).length > 1 || !graph.isContainer(node);
    const stop = (text, click) => html("button", { click }, text);
    return [
      stop(this.views[0].name, () => actions.view({})),
      ...graph
        .ancestry(graph.parents[focus])
        .filter(isWorthAStop)
        .map((node) => stop(graph.names[node], () => actions.focus(node))),
      html("strong", {}, graph.names[focus]),
    ];
  }

  #notice({ cards, cardsLeftOut, linksLeftOut, tablesUnjoined, tablesFolded, edgesInLists }, { lost }) {
    const { graph } = this;
    if (lost) return [`The link names ${lost}, which is not in this lineage.`];
    if (!cards.length) return [whyNothingIsDrawn(graph)];
    const leftOut = [
      cardsLeftOut && counted(cardsLeftOut, "more table"),
      tablesUnjoined && `${counted(tablesUnjoined, "table")} with no lineage`,
      linksLeftOut && counted(linksLeftOut, "more line"),
      edgesInLists && `${counted(edgesInLists, "edge")} within a list`,
    ].filter(Boolean);
    const unfold = html(
      "button",
      { class: "more", click: () => this.actions.set({ everyStep: true }) },
      "Show every step",
    );
    return [
      ...(leftOut.length ? [`Not drawn: ${leftOut.join(" and ")}. `] : []),
      ...(tablesFolded
        ? [`${counted(tablesFolded, "table")} on the way ${tablesFolded > 1 ? "are" : "is"} folded.`, unfold]
        : []),
    ];
  }
}

function whyNothingIsDrawn({ isDiff, touched, nodeMarks, edgeMarks }) {
  if (!isDiff || touched.size) return "There is nothing to draw here.";
  return nodeMarks.size + edgeMarks.size ? "The selection has not changed." : "The lineage has not changed.";
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function connectShortcuts({ stage, sidebar, panel }, selection) {
  const press = (id) => () => byId(id).click();
  const isInPanel = () => panel.element.contains(document.activeElement);
  const shortcuts = {
    "/": () => {
      sidebar.isShown = true;
      byId("search").select();
    },
    "+": press("zoom-in"),
    "=": press("zoom-in"),
    "-": press("zoom-out"),
    0: press("fit"),
    d: () => (isInPanel() ? stage.focus(selection.node()) : panel.element.focus()),
    o: () => selection.node() !== NONE && selection.open(),
    n: press("next"),
    p: press("previous"),
    Escape: () => (isInPanel() ? stage.focus(selection.node()) : selection.clear()),
  };
  addEventListener("keydown", (event) => {
    const isBusy = event.target.matches("#search, select") || byId("exports").matches(":popover-open");
    if (isBusy || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(shortcuts, event.key))
      return;
    event.preventDefault();
    shortcuts[event.key]();
  });
  byId("zoom-in").addEventListener("click", () => stage.camera.zoomBy(ZOOM.step));
  byId("zoom-out").addEventListener("click", () => stage.camera.zoomBy(1 / ZOOM.step));
  byId("fit").addEventListener("click", () => stage.fit());
}
