// The state of the page as the part of its address after `#`. Nodes go by path, so a link outlives a rebuild.

/** Undefined leaves these to the size of the view. */
const OPTIONAL_SWITCHES = ["jobs", "columns"];

function stateFromAddress(graph, hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const node = (key) => (fields.has(key) ? graph.find(fields.get(key)) : NONE);
  const switched = (key) => [key, fields.has(key) ? fields.get(key) !== "off" : undefined];
  return {
    canvas: graph.canvases.find(({ name }) => name === fields.get("canvas")),
    whole: wholeViews(graph).find((name) => fields.has(name)),
    found: fields.get("found") ?? undefined,
    // When a column is renamed, its table is the next best thing to show.
    focus: graph.nearest(fields.get("focus") ?? ""),
    everyStep: fields.has("steps"),
    selected: node("select"),
    filters: fields.get("filters") !== "off",
    ...Object.fromEntries(OPTIONAL_SWITCHES.map(switched)),
    /** A path in the address that no node has. */
    lost: ["select", "focus"].map((key) => node(key) === NONE && fields.get(key)).find(Boolean),
  };
}

function addressOfState(graph, state) {
  const fields = new URLSearchParams();
  if (state.canvas) fields.set("canvas", state.canvas.name);
  if (state.whole) fields.set(state.whole, "on");
  if (state.found) fields.set("found", state.found);
  if (state.focus !== NONE) fields.set("focus", graph.path(state.focus));
  if (state.selected !== NONE) fields.set("select", graph.path(state.selected));
  if (state.everyStep) fields.set("steps", "all");
  if (!state.filters) fields.set("filters", "off");
  for (const key of OPTIONAL_SWITCHES)
    if (state[key] !== undefined) fields.set(key, state[key] ? "on" : "off");
  return `#${fields.toString().replaceAll("%2F", "/")}`;
}
