// What a trace says: the original sources, the route, and the filters and models that stand beside it.

function directEdgeTest({ graph, absent }) {
  return (edge) => graph.edgeStyle(edge) === "direct" && graph.edgeStatus(edge) !== absent;
}

/** Where the values first come from: what has no source, what is generated, and what only feeds itself. */
function originalSources(trace) {
  const { graph } = trace;
  const reach = trace.direct("upstream");
  const isDirect = directEdgeTest(trace);
  const hasOwnSource = (node) => graph.upstream.edgesAt(node).some(isDirect);
  // A whole table is a source as long as any of its columns comes from nowhere.
  const hasSource = (node) =>
    graph.ancestry(node).some(hasOwnSource) ||
    (graph.children(node).length > 0 && graph.children(node).every(hasSource));
  const origins = reach.nodes.filter(
    (node) => graph.kind(node).generated || (!hasOwnSource(node) && !hasSource(node)),
  );
  // With one edge for each node, the lineage is a tree.
  const edgeCount = reach.steps.reduce((sum, steps) => sum + steps.length / 2, 0);
  return edgeCount === reach.nodes.length ? origins : [...origins, ...originsOfCycles(trace, origins)];
}

/** A cycle that nothing leads into, such as a table that a procedure updates from itself, gets one origin. */
function originsOfCycles(trace, origins) {
  const { graph } = trace;
  const [reach, isDirect] = [trace.direct("upstream"), directEdgeTest(trace)];
  const hasOwnSource = (node) => graph.upstream.edgesAt(node).some(isDirect);
  const fedBy = (node) =>
    [...graph.downstream.edgesAt(node)]
      .filter((edge) => isDirect(edge) && reach.has(graph.targets[edge]))
      .map((edge) => graph.targets[edge]);
  const explained = new Set([...origins, ...reach.nodes.filter((node) => !hasOwnSource(node))]);
  for (const node of explained) fedBy(node).forEach((each) => explained.add(each));

  const [ofCycles, covered] = [new Set(), new Set()];
  for (const start of reach.nodes.toReversed()) {
    if (explained.has(start) || covered.has(start) || graph.isJob(start)) continue;
    const reached = new Set([start]);
    for (const node of reached) {
      ofCycles.delete(node);
      covered.add(node);
      for (const each of fedBy(node)) if (!explained.has(each)) reached.add(each);
    }
    ofCycles.add(start);
  }
  return ofCycles;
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
  const follows = (edge) => trace.filters || graph.edgeStyle(edge) !== "filter";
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
