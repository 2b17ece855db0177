// Answers questions with the page's own walk. It runs after the page's scripts, and reads one request a line.

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { data, path, filters } = JSON.parse(line);
    const graph = new Graph(data);
    const trace = new Trace(graph, graph.find(path), { filters });
    const [upstream, downstream] = DIRECTIONS.map((direction) => trace.whole(direction));
    const paths = (nodes) => nodes.map((node) => graph.path(node));
    const answer = {
      upstream: paths(upstream.nodes),
      downstream: paths(downstream.nodes),
      cards: paths(distinct([graph.cardOf(trace.node), ...trace.cardsTowards("downstream")])),
    };
    console.log(JSON.stringify(answer));
  });
