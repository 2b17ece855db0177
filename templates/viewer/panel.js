// The right side: what is known of the selected node, and where it is written.

const PANEL_PAGE = 12;
const ROUTE_NOTES = { filter: "filter", table: "whole table", model: "model" };

const section = (title, ...children) =>
  children.flat().some(Boolean) && html("section", {}, html("h3", {}, title), ...children);
const badge = (text) => text && html("span", { class: "badge" }, text);
const logicBlocks = ({ logic }) => logic.map((text) => html("pre", {}, text));
const paragraphs = ({ description }) => description.map((text) => html("p", {}, text));
const placeLines = (places) => places.map((place) => html("code", { class: "place" }, place));

function attributeTable({ attributes }) {
  const rows = attributes.flatMap(([name, values]) => [
    html("dt", {}, name),
    html("dd", {}, values.join("\n")),
  ]);
  return rows.length > 0 && html("dl", {}, rows);
}

function changeLines(mark) {
  return (mark?.changes ?? []).map(([what, before, after]) =>
    html(
      "div",
      { class: "change" },
      html("small", {}, what),
      before.map((value) => html("del", {}, value)),
      after.map((value) => html("ins", {}, value)),
    ),
  );
}

class Panel {
  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    this.element = byId("panel");
  }

  show(node, trace) {
    const hadFocus = this.element.contains(document.activeElement);
    this.element.hidden = node === NONE;
    this.element.replaceChildren(...(node === NONE ? [] : this.#parts(node, trace).filter(Boolean)));
    if (hadFocus) (node === NONE ? byId("stage") : this.element).focus();
  }

  #parts(node, trace) {
    const { graph } = this;
    const facts = graph.facts(node);
    return [
      this.#header(node),
      section("Changed", changeLines(graph.nodeMarks.get(node))),
      section("Description", paragraphs(facts)),
      section("Logic", logicBlocks(facts)),
      section("Attributes", attributeTable(facts)),
      section(
        graph.status(node) === "removed" ? "Was written in" : "Written in",
        placeLines(graph.places(node)),
      ),
      this.#edges("Edges in", node, graph.upstream),
      this.#edges("Edges out", node, graph.downstream),
      trace && this.#reach("Upstream", trace.upstream),
      trace && this.#reach("Downstream", trace.downstream),
      trace?.formerUpstream && this.#reach("No longer upstream", trace.formerUpstream, trace.upstream),
      trace?.formerDownstream &&
        this.#reach("No longer downstream", trace.formerDownstream, trace.downstream),
    ];
  }

  #header(node) {
    const { graph, actions } = this;
    const { type, layer, external, generated } = graph.kind(node);
    const close = {
      class: "tool",
      "aria-label": "Close",
      title: "Close (Esc)",
      click: () => actions.select(NONE),
    };
    const labels = [
      type,
      ...graph.facts(node).datatype,
      layer,
      external && "scanned",
      generated && "generated",
    ];
    return html(
      "header",
      {},
      html(
        "div",
        { class: "heading" },
        icon(iconName(graph, node)),
        html("h2", {}, graph.names[node]),
        html("button", close, icon("close")),
      ),
      html(
        "code",
        { class: "path" },
        graph.ancestry(node).map((each) => html("span", {}, `/${graph.segment(each)}`)),
      ),
      html("div", { class: "badges" }, [...labels, graph.status(node)].map(badge)),
      html("button", { class: "action", click: () => actions.focus(node) }, "Show only this lineage"),
    );
  }

  #edges(title, node, { edgesAt, ends }) {
    const { graph } = this;
    const entry = (edge) => {
      const [other, facts] = [ends[edge], graph.edgeFacts(edge)];
      return html(
        "div",
        { class: "edge", tabindex: -1 },
        nodeButton(
          graph,
          other,
          this.actions.choose,
          badge(graph.edgeType(edge)),
          statusSign(graph.edgeStatus(edge)),
        ),
        // The column of a job that feeds this node holds the logic of all the flows through it.
        ends === graph.sources && graph.isJob(other) && logicBlocks(graph.facts(other)),
        changeLines(graph.edgeMarks.get(edge)),
        paragraphs(facts),
        logicBlocks(facts),
        attributeTable(facts),
        placeLines(graph.edgePlaces(edge)),
      );
    };
    const edges = [...edgesAt(node)];
    return edges.length > 0 && countedSection(title, edges, entry);
  }

  #reach(title, reach, except) {
    const nodes = except ? reach.nodes.filter((node) => !except.has(node)) : reach.nodes;
    const note = (node) => badge(ROUTE_NOTES[ROUTES[reach.routes[node]]]);
    const entry = (node) => nodeButton(this.graph, node, this.actions.choose, note(node));
    return nodes.length > 0 && countedSection(title, nodes, entry);
  }
}

function countedSection(title, items, render) {
  const count = html("span", { class: "count" }, items.length.toLocaleString("en"));
  return html(
    "section",
    { "aria-label": title },
    html("h3", {}, title, count),
    pagedList(items, render, PANEL_PAGE),
  );
}
