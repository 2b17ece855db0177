// What a trace says: the original sources, the route, and the filters and models that stand beside it.

function directEdgeTest({ graph, absent }) {
  return (edge) => graph.edgeStyle(edge) === "direct" && graph.edgeStatus(edge) !== absent;
}

/** Every edge, or every one but the filters if their switch is off. */
function wantedEdgeTest(graph, filters) {
  return (edge) => filters || graph.edgeStyle(edge) !== "filter";
}

/** Where the values start, as `{node, remark}`. That may be at the traced node itself. */
function originalSources(trace) {
  const { graph } = trace;
  const remarks = trace.absent === "added" ? graph.originalSourcesInBase : graph.originalSources;
  return [trace.node, ...trace.direct("upstream").nodes]
    .filter((node) => remarks.has(node))
    .map((node) => ({ node, remark: remarks.get(node) }));
}

/** The parts of inputs that were not read, and are about `node`, what is in it, or what its `trace` has upstream. */
function unreadBehind(graph, node, trace) {
  if (!graph.unread.length) return [];
  const reach = trace?.whole("upstream");
  const reached = new Set([node, ...(reach?.nodes.filter((each) => reach.routes[each] !== BY_MODEL) ?? [])]);
  const holders = new Set([...reached].flatMap((each) => graph.ancestry(each)));
  const isBehind = (each) => holders.has(each) || graph.ancestry(each).some((above) => reached.has(above));
  return graph.unread.filter(({ nodes }) => nodes.some(isBehind));
}

/** The direct hops as a tree, depth first: `{hop, level, forks, repeated}`. Only a fork starts a deeper level. */
function directRoute(trace, direction, jobs, most = Infinity) {
  const { graph } = trace;
  const isFolded = (node) => !jobs && graph.isJob(node) && !graph.kind(node).generated;
  const options = { follows: directEdgeTest(trace), isFolded, around: true };
  const [route, pending, seen] = [[], [], new Set([trace.node])];
  function leave(node, level) {
    const hops = hopsFrom(graph, node, graph[direction], options);
    const isFork = hops.length > 1;
    for (const hop of hops.reverse())
      pending.push({ hop, level: level + isFork, forks: isFork, repeated: false });
  }
  leave(trace.node, 0);
  while (pending.length && route.length < most) {
    const step = pending.pop();
    route.push(step);
    step.repeated = seen.has(step.hop.end);
    if (step.repeated) continue;
    seen.add(step.hop.end);
    leave(step.hop.end, step.level);
  }
  return route;
}

/**
 * The hops that are not direct, and that touch the direct lineage: what filters it, what it filters, and its
 * models. They go no further, since nearly everything filters something. For a table, only its own count.
 */
function asidesOf(trace, direction, jobs) {
  const { graph } = trace;
  const way = graph[direction];
  const isFolded = (node) => graph.isJob(node) && !(jobs && trace.has(node)) && node !== trace.node;
  const follows = wantedEdgeTest(graph, trace.filters);
  const onward = graph.isLeaf(trace.node) ? trace.direct(direction).nodes : [];
  const mayHaveAside = (node) =>
    edgesAround(graph, node, way).some(
      (edge) => graph.edgeStyle(edge) !== "direct" || isFolded(way.ends[edge]),
    );
  return [...trace.seeds, ...onward]
    .filter((node) => !isFolded(node) && mayHaveAside(node))
    .flatMap((node) => hopsFrom(graph, node, way, { follows, isFolded, around: graph.isLeaf(trace.node) }))
    .filter((hop) => hop.style !== "direct");
}

/** The hops at a node, or at its columns, that a diff marks. They reach through jobs, which hold the logic. */
function changedHops(graph, node, direction) {
  const rank = ({ status, style }) => 2 * (status === "changed") + (style === "direct");
  const isFolded = (each) =>
    graph.isJob(each) && !graph.isJob(node) && graph[direction].edgesAt(each).length > 0;
  return [node, ...graph.leaves(node)]
    .flatMap((start) => hopsFrom(graph, start, graph[direction], { follows: () => true, isFolded }))
    .filter((hop) => hop.status)
    .sort((a, b) => rank(b) - rank(a));
}
