// The words that go with a node: where it is, what tells it from its namesakes, and what it holds.

const formatted = new Intl.NumberFormat("en").format;
const counted = (number, noun) => `${formatted(number)} ${noun}${number === 1 ? "" : "s"}`;

const ROUTINE_TYPE = /procedure|function|trigger|script/i;
const NOUN_OF_ROLE = { dataset: "table", job: "job", step: "step", report: "report", entity: "entity" };

/** The procedure of a statement, or else the parent. */
function holderOf(graph, card) {
  const above = graph.ancestry(graph.parents[card]);
  const routine = above.find((each) => graph.isJob(each) || ROUTINE_TYPE.test(graph.kind(each).type));
  return (graph.isJob(card) ? routine : undefined) ?? graph.parents[card];
}

/** The context of each of some namesakes. */
function contextsOf(graph, namesakes) {
  const usual = (card) =>
    [holderOf(graph, card), graph.ancestry(card)[0]].filter((each) => each !== NONE && each !== card);
  const worded = (nodes) => distinct(nodes).map((each) => graph.names[each]).join(" · ");
  const contexts = new Map();
  for (const alike of Map.groupBy(namesakes, (card) => worded(usual(card))).values()) {
    const chains = alike.map((card) => graph.ancestry(graph.parents[card]));
    const isShared = (node) =>
      chains.every((chain) => chain.some((each) => graph.names[each] === graph.names[node]));
    const hasSibling = new Set(chains.map((chain) => chain.at(-1))).size < alike.length;
    alike.forEach((card, at) => {
      const telling = chains[at].filter((node) => !isShared(node));
      const context = worded(telling.length ? [holderOf(graph, card), ...telling.reverse()] : usual(card));
      contexts.set(card, hasSibling ? `${graph.kind(card).type} · ${context}` : context);
    });
  }
  return contexts;
}

function cardsByName(graph) {
  const cards = () => [...graph.names.keys()].filter((node) => !graph.isLeaf(node));
  return graph.once("cards by name", () => Map.groupBy(cards(), (card) => graph.names[card]));
}

/** Where a card is, in as few words as tell it from the others of its name. */
function whereabouts(graph, node) {
  const card = graph.cardOf(node);
  const name = graph.names[card];
  return graph.once(`contexts ${name}`, () => contextsOf(graph, cardsByName(graph).get(name))).get(card);
}

/** A column goes with its table's name. */
function fullName(graph, node) {
  return graph.isLeaf(node) ? `${graph.names[graph.cardOf(node)]}.${graph.names[node]}` : graph.names[node];
}

/** The tables, jobs and reports in a container, at any depth. Any other node stands for itself. */
function contentsOf(graph, node) {
  if (!graph.isContainer(node)) return [node];
  return graph.once(`contents ${node}`, () =>
    graph.branches(node).flatMap((each) => contentsOf(graph, each)),
  );
}

/** Such as `40 tables · 3 jobs`. */
function census(graph, nodes) {
  const present = nodes.filter((node) => graph.status(node) !== "removed");
  const nounOf = (node) =>
    graph.parents[node] === NONE
      ? "system"
      : (NOUN_OF_ROLE[graph.kind(node).role] ?? graph.kind(node).type.toLowerCase());
  return [...Map.groupBy(present.length ? present : nodes, nounOf)]
    .map(([noun, alike]) => counted(alike.length, noun).replace(/entitys$/, "entities"))
    .join(" · ");
}

/** The members of the workspace that own a node or, if it is a container, what is in it. */
function membersOf(graph, node) {
  if (!graph.kind(node).member) return [];
  return distinct(contentsOf(graph, node).map((each) => graph.kind(each).member));
}
