// Under `lineagec view --watch`: show the errors of the last save, and reload when the server has a newer page,
// with the user's place kept. Nodes are numbered anew by each build, so the place names them by path.

const MILLISECONDS_BETWEEN_LOOKS = 500;
const SCROLLED = ["tree", "results", "panel"];

/** The id of a card or a row, in a form that outlasts a build. */
function lastingId(graph, id) {
  const [, side = "", node] = /^(in |out )?(\d+)$/.exec(id) ?? [];
  return node === undefined ? { id } : { side, path: graph.path(Number(node)) };
}

function presentId(graph, { id, side, path }) {
  return id ?? (side ? `${side}${graph.find(path)}` : graph.find(path));
}

function placeOf({ graph, stage, sidebar, drawing }) {
  return {
    drawing: {
      detail: drawing.detail,
      scale: stage.camera.scale,
      opened: [...drawing.opened].map((id) => lastingId(graph, id)),
      landmarks: drawing.landmarks.map(({ id, point }) => ({ id: lastingId(graph, id), point })),
    },
    branches: sidebar.tree.openNodes.map((node) => graph.path(node)),
    query: byId("search").value,
    isSearching: document.activeElement === byId("search"),
    sorted: sidebar.tree.sorted,
    hasSidebar: sidebar.isShown,
    theme: document.documentElement.dataset.theme,
    scrolls: SCROLLED.map((id) => byId(id).scrollTop),
  };
}

function returnTo(place, app) {
  const { graph, sidebar } = app;
  const { opened, landmarks, ...rest } = place.drawing;
  if (place.theme) document.documentElement.dataset.theme = place.theme;
  sidebar.isShown = place.hasSidebar;
  app.restore({
    ...rest,
    opened: opened.map((id) => presentId(graph, id)),
    landmarks: landmarks.map(({ id, point }) => ({ id: presentId(graph, id), point })),
  });
  if (landmarks.length) sidebar.tree.openNodes = place.branches.map((path) => graph.find(path));
  sidebar.sort(place.sorted);
  sidebar.searchFor(place.query);
  if (place.isSearching) byId("search").focus();
  SCROLLED.forEach((id, at) => (byId(id).scrollTop = place.scrolls[at]));
}

function followServer({ version, errors }, app) {
  byId("errors").hidden = !errors;
  byId("errors").querySelector("pre").textContent = errors;
  if (history.state?.place) returnTo(history.state.place, app);
  history.replaceState(null, "");

  async function look() {
    const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
    byId("live").textContent = answer ? "watching" : "not watching";
    if (!answer?.ok || answer.headers.get("ETag") === `"${version}"`) {
      return setTimeout(look, MILLISECONDS_BETWEEN_LOOKS * (answer ? 1 : 10));
    }
    history.replaceState({ place: placeOf(app) }, "");
    location.reload();
  }
  look();
}
