// The left side: search, and under it the results, the tree or a diff's entries.

const RESULTS_PAGE = 30;
const MOST_SUGGESTIONS = 4;
/** The style sheet lays the sidebar over the stage here. */
const NARROW = matchMedia("(width < 1100px)");

class Sidebar {
  #tab;

  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    this.search = new Search(graph);
    this.choose = (node) => {
      if (NARROW.matches && !graph.isGroup(node)) this.isShown = false;
      actions.focus(node);
    };
    this.tree = new Tree(graph, this.choose);
    this.isShown = !NARROW.matches;
    byId("tabs").hidden = !graph.isDiff;
    this.#showTab(graph.isDiff ? "changes" : "tree");
    for (const tab of byId("tabs").children) tab.addEventListener("click", () => this.#showTab(tab.value));
    byId("search").addEventListener("input", () => this.#showResults());
    byId("finder").addEventListener("keydown", (event) => this.#key(event));
    byId("sort").addEventListener("click", () => this.sort(!this.tree.sorted));
    byId("drawer").addEventListener("click", () => (this.isShown = !this.isShown));
  }

  get isShown() {
    return !byId("finder").hidden;
  }

  set isShown(shown) {
    byId("finder").hidden = !shown;
    byId("drawer").ariaExpanded = shown;
  }

  sort(byName) {
    byId("sort").ariaPressed = this.tree.sorted = byName;
    this.tree.render();
    this.#showResults();
  }

  searchFor(query) {
    byId("search").value = query;
    this.#showResults();
  }

  #showTab(name) {
    this.#tab = name;
    for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === name;
    this.searchFor("");
  }

  #showResults() {
    const { graph } = this;
    const query = byId("search").value.trim();
    for (const name of ["results", "changes", "tree"])
      byId(name).hidden = name !== (query ? "results" : this.#tab);
    if (!query) return byId("results").replaceChildren();
    const found = this.search.find(query);
    const entry = (node) => nodeEntry(graph, node, this.choose, statusSign(graph.status(node)));
    const suggestion = (text) => html("button", { class: "badge", click: () => this.searchFor(text) }, text);
    const draw = html("button", { class: "more", click: () => this.actions.draw(query) }, "Draw them");
    byId("results").replaceChildren(
      html("div", { class: "badges" }, this.search.suggest(query).slice(0, MOST_SUGGESTIONS).map(suggestion)),
      html(
        "header",
        {},
        html("h2", { role: "status" }, found.length ? counted(found.length, "result") : "Nothing found"),
        found.length > 1 && draw,
      ),
      new LazyList(this.tree.sorted ? sortedByName(graph, found) : found, entry, RESULTS_PAGE).element,
    );
    byId("results").scrollTop = 0;
  }

  #key(event) {
    const stops = [byId("search"), ...byId("results").querySelectorAll(".entry, .list .more")];
    const at = stops.indexOf(event.target);
    if (at === NONE) return;
    if (event.key === "Enter" && at === 0) stops[1]?.click();
    if (event.key === "Escape" && at === 0) byId("stage").focus();
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      stops[at + ARROW_KEYS[event.key][1]]?.focus();
    }
  }
}
