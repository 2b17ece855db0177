// The elements that state facts in the panel: logic, attributes, changes, and a hop with all that is known of it.

const logicBlocks = (texts) => texts.map((text) => html("pre", {}, text));
const paragraphs = (texts) => texts.map((text) => html("p", {}, text));

/** With `search`, each value leads to the nodes that share it. */
function attributeTable(attributes, search) {
  const value = (name, text) =>
    search
      ? clickable({ title: "Find all that have this" }, () => search(conditionText(name, text)), text)
      : html("div", {}, text);
  const rows = attributes.map(([name, values]) => [
    html("dt", {}, name),
    html(
      "dd",
      {},
      values.map((text) => value(name, text)),
    ),
  ]);
  return rows.length > 0 && html("dl", {}, rows);
}

/** The node's attributes, and those that it inherits from above. */
function attributesInForce(graph, node) {
  const stated = graph
    .ancestry(node)
    .reverse()
    .flatMap((each) => graph.facts(each).attributes);
  return [...Map.groupBy(stated, ([name]) => name.toLowerCase()).values()].map(([nearest]) => nearest);
}

/** A node's own changes, after any renaming of what holds it, which gave it another path too. */
function changesOf(graph, node) {
  const renamed = graph.ancestry(graph.parents[node]).filter((each) => graph.status(each) === "renamed");
  const ofHolder = (holder) => {
    const [[what, before, after]] = graph.nodeMarks.get(holder).changes;
    return [`${what} of its ${graph.kind(holder).type.toLowerCase()}`, before, after];
  };
  return [...renamed.map(ofHolder), ...(graph.nodeMarks.get(node)?.changes ?? [])];
}

function changeLines(changes) {
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()].map(
    ([what, before, after]) =>
      html(
        "div",
        { class: "change" },
        html("small", {}, what),
        before.map((value) => html("del", {}, value)),
        after.map((value) => html("ins", {}, value)),
      ),
  );
}

/** The far end of a hop, then its logic and where it is written. `notes` go first among the remarks. */
function hopElement(graph, hop, direction, choose, ...notes) {
  const { edges, telling, between } = partsOfHop(hop, direction);
  if (direction === "downstream") telling.reverse();
  const facts = telling.map(graph.edgeFacts);
  const changes = [
    ...telling.flatMap((edge) => graph.edgeMarks.get(edge)?.changes ?? []),
    ...(hop.style === "direct" ? between.flatMap((node) => graph.changesBeyondName(node)) : []),
  ];
  const shownAsChange = new Set(changes.flatMap(([, , after]) => after));
  const jobs = distinct(between.map((node) => graph.names[graph.wholeOf(node)]));
  const isWhole = edges.some((edge) => graph.hasWholeEnd(edge));
  const remarks = [
    ...notes,
    jobs.length > 0 && `via ${jobs.join(", ")}`,
    isWhole && isData(hop.style) && "whole table",
    !isData(hop.style) && graph.edgeType(edges[0]),
  ];
  // The line with the logic is the one that a reader wants.
  const hasLogic = (edge) => graph.edgeFacts(edge).logic.length > 0;
  const places = new Map(
    telling
      .toSorted((a, b) => hasLogic(b) - hasLogic(a))
      .flatMap(graph.edgePlaces)
      .map((place) => [`${place.file}:${place.line}`, place]),
  );
  return html(
    "div",
    { class: "hop" },
    nodeEntry(graph, hop.end, choose, statusSign(hop.status)),
    changeLines(changes),
    logicBlocks(distinct(facts.flatMap(({ logic }) => logic)).filter((text) => !shownAsChange.has(text))),
    paragraphs(distinct(facts.flatMap(({ description }) => description))),
    attributeTable(facts.flatMap(({ attributes }) => attributes)),
    html(
      "div",
      { class: "remarks" },
      remarks.filter(Boolean).map((text) => html("span", {}, text)),
      edges.some((edge) => graph.externalEdges.has(edge)) && externalBadge(),
      distinct(edges.map(graph.edgeMember)).map(memberBadge),
      placeElements([...places.values()]),
    ),
  );
}
