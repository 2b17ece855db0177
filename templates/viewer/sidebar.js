// The left side: search, the changes of a diff, and the tree.

const RESULTS_PAGE = 50;

class Sidebar {
  constructor(graph, choose) {
    this.graph = graph;
    this.choose = choose;
    this.search = new Search(graph);
    this.tree = new Tree(graph, choose);
    byId("search").addEventListener("input", () => this.#showResults());
    byId("finder").addEventListener("keydown", (event) => this.#key(event));
    byId("sort").addEventListener("click", () => this.#toggleOrder());
    if (graph.isDiff) this.#showChanges();
  }

  #toggleOrder() {
    byId("sort").ariaPressed = this.tree.sorted = !this.tree.sorted;
    this.tree.render();
    this.#showResults();
  }

  #showResults() {
    const query = byId("search").value.trim();
    byId("browser").hidden = Boolean(query);
    if (!query) return byId("results").replaceChildren();
    const found = this.search.find(query);
    const entry = (node) => nodeButton(this.graph, node, this.choose, statusSign(this.graph.status(node)));
    byId("results").replaceChildren(
      html("h2", { role: "status" }, found.length ? counted(found.length, "result") : "No name holds that"),
      pagedList(this.tree.sorted ? sortedByName(this.graph, found) : found, entry, RESULTS_PAGE),
    );
  }

  #showChanges() {
    const { graph } = this;
    // What is added or removed along with its parent goes without saying.
    const isNews = (node) =>
      graph.status(node) === "changed" || !["added", "removed"].includes(graph.status(graph.parents[node]));
    const entry = (node) => {
      const note = statusSign(graph.status(node)) ?? html("span", { class: "badge" }, "edges");
      return nodeButton(graph, node, this.choose, note);
    };
    const nodes = [...graph.touched].filter(isNews);
    byId("changes").append(
      html("h2", {}, nodes.length ? "Changes" : "No changes"),
      pagedList(nodes, entry, RESULTS_PAGE),
    );
  }

  #key(event) {
    const stops = [byId("search"), ...byId("results").querySelectorAll("button")];
    const at = stops.indexOf(event.target);
    if (at === NONE) return;
    if (event.key === "Enter" && at === 0) stops[1]?.click();
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      stops[at + ARROW_KEYS[event.key][1]]?.focus();
    }
  }
}
