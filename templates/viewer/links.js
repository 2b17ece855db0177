// The lines between cards. One stands for an edge, a route through folded jobs, or several that share their ends.

/** The status of a route, from those of two of its parts. Null if the two never existed together. */
function routeStatus(first, second) {
  const both = [first, second];
  if (both.includes("added") && both.includes("removed")) return null;
  return ["removed", "added", "changed"].find((status) => both.includes(status));
}

/** Each route from a node to the next that is not folded away. */
function routesFrom(graph, source, { filters, isFolded, trace }) {
  const routes = [];
  const passed = new Set();
  const pending = [{ target: source, style: "direct", external: true, lit: trace !== null }];
  for (const before of pending) {
    for (const edge of graph.downstream.edgesAt(before.target)) {
      const target = graph.targets[edge];
      const style = graph.edgeStyle(edge) === "direct" ? before.style : graph.edgeStyle(edge);
      const status = routeStatus(before.status, graph.edgeStatus(edge));
      if (status === null || (style === "filter" && !filters)) continue;
      const external = before.external && graph.externalEdges.has(edge);
      const route = { target, style, status, external, lit: before.lit && trace.litEdges[edge] === 1 };
      if (!isFolded(target)) {
        routes.push(route);
      } else if (!passed.has(JSON.stringify(route))) {
        passed.add(JSON.stringify(route));
        pending.push(route);
      }
    }
  }
  return routes;
}

/** `cards` maps each card to its rows. An edge of a column that does not show is drawn from its card's title. */
function linksBetween(graph, cards, options) {
  const shown = new Set([...cards.values()].flat());
  const anchor = (node) => (shown.has(node) ? node : graph.cardOf(node));
  const links = new Map();
  for (const card of cards.keys()) {
    for (const source of [card, ...graph.leaves(card)]) {
      for (const { target, style, status, external, lit } of routesFrom(graph, source, options)) {
        const [from, to] = [anchor(source), anchor(target)];
        if (!cards.has(graph.cardOf(target)) || (from === to && source !== target)) continue;
        const key = `${from} ${to} ${style} ${status} ${external}`;
        if (!links.get(key)?.lit) links.set(key, { from, to, style, status, external, lit });
      }
    }
  }
  return [...links.values()];
}
