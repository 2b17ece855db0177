// The state of the page as the part of its address after `#`. Nodes go by path, so a link outlives a rebuild.

function stateFromAddress(graph, hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const node = (key) => (fields.has(key) ? graph.find(fields.get(key)) : NONE);
  return {
    canvas: graph.canvases.find(({ name }) => name === fields.get("canvas")),
    everything: fields.has("all"),
    focus: node("focus"),
    selected: node("select"),
    filters: fields.get("filters") !== "off",
    jobs: fields.get("jobs") !== "off",
    /** Undefined leaves it to the size of the view. */
    columns: fields.has("columns") ? fields.get("columns") !== "off" : undefined,
    /** A path in the address that no node has. */
    lost: ["select", "focus"].map((key) => node(key) === NONE && fields.get(key)).find(Boolean),
  };
}

function addressOfState(graph, state) {
  const fields = new URLSearchParams();
  if (state.canvas) fields.set("canvas", state.canvas.name);
  if (state.everything) fields.set("all", "on");
  if (state.focus !== NONE) fields.set("focus", graph.path(state.focus));
  if (state.selected !== NONE) fields.set("select", graph.path(state.selected));
  if (!state.filters) fields.set("filters", "off");
  if (!state.jobs) fields.set("jobs", "off");
  if (state.columns !== undefined) fields.set("columns", state.columns ? "on" : "off");
  return `#${fields.toString().replaceAll("%2F", "/")}`;
}
