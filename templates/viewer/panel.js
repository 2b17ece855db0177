// The right side: the answer about the selected node, and then what else is known of it.

const PANEL_PAGE = 8;
const DEEPEST_INDENT = 5;
/** The rest of a longer route is walked when it is asked for. */
const STEPS_AT_FIRST = 500;
const ROUTE_NOTES = { filter: "filter", table: "whole table", model: "model" };

const section = (title, ...children) =>
  children.flat().some(Boolean) && html("section", { "aria-label": title }, html("h3", {}, title), children);
const countBadge = (items, more) => html("span", { class: "count" }, formatted(items.length), more);

function listSection(title, items, render, every) {
  if (!items.length) return null;
  const { element } = new LazyList(items, render, PANEL_PAGE, every);
  return html(
    "section",
    { "aria-label": title },
    html("h3", {}, title, countBadge(items, every && "+")),
    element,
  );
}

class Panel {
  #subject;

  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    this.element = byId("panel");
  }

  /** The panel is there before it is filled, so that the stage knows its room. */
  makeRoom(node) {
    this.element.classList.toggle("empty", node === NONE);
  }

  /** `trace` is null for a container. `isInFocus` says that the stage shows this node and no more. */
  show(node, trace, { jobs, filters }, isInFocus) {
    const subject = [node, jobs, filters, isInFocus];
    if (String(subject) === String(this.#subject)) return;
    const hadFocus = this.element.contains(document.activeElement);
    // Scrolling after the panel is filled would make the browser lay out the page once more.
    if (node !== this.#subject?.[0]) this.element.scrollTop = 0;
    this.#subject = subject;
    const parts =
      node === NONE
        ? [html("p", { class: "hint" }, "Select a column to see where it comes from and what it feeds.")]
        : [this.#header(node, isInFocus), ...this.#sections(node, trace, { jobs, filters })];
    this.element.replaceChildren(...parts.filter(Boolean));
    if (hadFocus) (node === NONE ? byId("stage") : this.element).focus({ preventScroll: true });
  }

  #sections(node, trace, settings) {
    const { graph } = this;
    const [first, ...rest] = graph.isLeaf(node)
      ? this.#ofColumn(trace, settings.jobs)
      : this.#ofHolder(node, settings);
    const unread = new Set(unreadBehind(graph, node, trace));
    const unplaced = graph.unread.filter((each) => each.mayWriteMore && !unread.has(each));
    return [
      ...(graph.isDiff ? this.#changes(node) : []),
      first,
      this.#unread("Not read upstream", [...unread]),
      ...rest,
      section("Logic", logicBlocks(graph.facts(node).logic)),
      section("Attributes", attributeTable(attributesInForce(graph, node), this.actions.search)),
      section("Written in", graph.places(node).map(placeElement)),
      ...(trace
        ? DIRECTIONS.flatMap((direction) => [
            this.#lost(trace, direction),
            this.#everything(trace, direction),
          ])
        : []),
      this.#unread("Not read, target unknown", unplaced),
    ];
  }

  #header(node, isInFocus) {
    const { graph, actions } = this;
    const { type, layer, external, generated } = graph.kind(node);
    const { datatype, description } = graph.facts(node);
    const close = {
      class: "tool",
      "aria-label": "Close",
      title: "Close (Esc)",
      click: () => actions.select(NONE),
    };
    const labels = [
      type,
      ...datatype,
      layer !== "Physical" && layer,
      generated && "generated",
      graph.status(node),
    ];
    const focus = { class: "action", click: () => actions.focus(node) };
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
      html(
        "div",
        { class: "badges" },
        labels.map((text) => badge(text)),
        external && externalBadge(),
        membersOf(graph, node).map(memberBadge),
      ),
      paragraphs(description),
      !isInFocus && html("button", focus, graph.isGroup(node) ? "Open" : "Show only this lineage"),
    );
  }

  #entry(node, ...extras) {
    return nodeEntry(this.graph, node, this.actions.choose, extras);
  }

  #hop(hop, direction, ...notes) {
    return hopElement(this.graph, hop, direction, this.actions.choose, ...notes);
  }

  /** An edge whose logic has changed comes first. Edges that only come or go follow the node's own change. */
  #changes(node) {
    const { graph } = this;
    const [into, outOf] = DIRECTIONS.map((direction) => changedHops(graph, node, direction));
    const edges = (title, hops, direction, preposition) =>
      listSection(title, hops, (hop) =>
        this.#hop(
          hop,
          direction,
          hop.style === "filter" && "filter",
          hop.start !== node && `${preposition} ${graph.names[hop.start]}`,
        ),
      );
    const own = section("Changed", changeLines(changesOf(graph, node)));
    const ofEdges = [
      edges("Changed edges in", into, "upstream", "into"),
      edges("Changed edges out", outOf, "downstream", "from"),
    ];
    return into[0]?.status === "changed" ? [ofEdges[0], own, ofEdges[1]] : [own, ...ofEdges];
  }

  #ofColumn(trace, jobs) {
    const { graph } = this;
    const [upstream, downstream] = DIRECTIONS.map((direction) =>
      asidesOf(trace, direction, jobs).filter(({ status }) => status !== trace.absent),
    );
    const models = (hops, direction) =>
      hops.filter(({ style }) => !isData(style)).map((hop) => [hop, direction]);
    const reports = trace
      .whole("downstream")
      .nodes.filter((node) => graph.kind(node).role.startsWith("report"));
    return [
      this.#origins(trace),
      this.#route("Route upstream", trace, "upstream", jobs),
      this.#route("Route downstream", trace, "downstream", jobs),
      listSection("Reports reached", reports, (node) => this.#reached(trace.whole("downstream"), node)),
      this.#filters("Filtered by", upstream, "upstream"),
      this.#filters("Filters", downstream, "downstream"),
      listSection("Models", [...models(upstream, "upstream"), ...models(downstream, "downstream")], (each) =>
        this.#hop(...each),
      ),
    ];
  }

  #origins(trace) {
    const { graph } = this;
    const origin = ({ node, remark }) => {
      const isWhole = trace.direct("upstream").routes[node] === BY_TABLE;
      const isItself = node === trace.node;
      const marks = [
        graph.kind(node).external && externalBadge(),
        membersOf(graph, node).map(memberBadge),
        badge(isWhole && "whole table"),
        badge(isItself && "itself"),
      ];
      return html(
        "div",
        { class: "hop" },
        this.#entry(node, marks),
        remark && !isItself && logicBlocks(logicOf(graph, node)),
        remark && html("div", { class: "remarks" }, remark),
      );
    };
    const none = html("p", { class: "hint" }, "None. The value only goes round in a circle.");
    return (
      listSection("Original sources", originalSources(trace), origin) ?? section("Original sources", none)
    );
  }

  /** It stays closed until it is asked for, so that it does not push the route out of sight. */
  #unread(title, parts) {
    if (!parts.length) return null;
    const element = ({ message, place, nodes }) =>
      html(
        "div",
        { class: "hop" },
        nodes.length === 1 && this.#entry(nodes[0]),
        html("p", {}, message),
        html("div", { class: "remarks" }, placeElement(place)),
      );
    return html(
      "details",
      { class: "unread", "aria-label": title },
      html("summary", {}, html("h3", {}, title, countBadge(parts))),
      new LazyList(parts, element, PANEL_PAGE).element,
    );
  }

  #route(title, trace, direction, jobs) {
    const stepElement = ({ hop, level, forks, repeated }) => {
      const element = this.#hop(hop, direction, repeated && "see above");
      element.classList.add("step", forks ? "forks" : "continues");
      element.style.setProperty("--level", Math.min(level, DEEPEST_INDENT));
      return element;
    };
    const steps = directRoute(trace, direction, jobs, STEPS_AT_FIRST);
    const every = steps.length === STEPS_AT_FIRST ? () => directRoute(trace, direction, jobs) : undefined;
    return listSection(title, steps, stepElement, every);
  }

  /** Each column once, however many steps of the route it filters. */
  #filters(title, asides, direction) {
    const byEnd = Map.groupBy(
      asides.filter(({ style }) => style === "filter"),
      ({ end }) => end,
    );
    const merged = (hops) => ({ ...hops[0], arrivals: hops.flatMap(({ arrivals }) => arrivals) });
    return listSection(title, [...byEnd.values()], (hops) => this.#hop(merged(hops), direction));
  }

  #ofHolder(node, settings) {
    const { graph } = this;
    const { reads, feeds } = neighboursOf(graph, node, settings);
    const neighbour = ([other, tally]) =>
      html(
        "div",
        { class: "hop" },
        this.#entry(other, statusSign(tally.status)),
        html(
          "div",
          { class: "remarks" },
          html("span", {}, tally.words),
          tally.external && externalBadge(),
          membersOf(graph, other).map(memberBadge),
        ),
      );
    const nothing = (title) => section(title, html("p", { class: "hint" }, "Nothing outside itself."));
    const options = { follows: wantedEdgeTest(graph, settings.filters), isFolded: () => false };
    const ownEdges = (title, direction) =>
      listSection(title, hopsFrom(graph, node, graph[direction], options), (hop) =>
        this.#hop(hop, direction, hop.style === "filter" && "filter"),
      );
    return [
      listSection("Reads", reads, neighbour) ?? nothing("Reads"),
      listSection("Feeds", feeds, neighbour) ?? nothing("Feeds"),
      ownEdges("Edges into the whole", "upstream"),
      ownEdges("Edges out of the whole", "downstream"),
      listSection(
        "Holds",
        graph.isJob(node) ? partsOfGroup(graph, node, Infinity) : graph.branches(node),
        (each) => this.#entry(each),
      ),
    ];
  }

  #reached(reach, node) {
    return this.#entry(node, badge(ROUTE_NOTES[ROUTES[reach.routes[node]]]));
  }

  #lost(trace, direction) {
    if (!this.graph.isDiff || trace.absent !== "removed") return null;
    const now = trace.direct(direction);
    const lost = trace.otherDirect(direction).nodes.filter((node) => !now.has(node));
    return listSection(`No longer ${direction}`, lost, (node) => this.#entry(node));
  }

  /** All that `impact` finds. It is walked only when it is opened. */
  #everything(trace, direction) {
    const heading = html("h3", {}, `Everything ${direction}`);
    const details = html("details", { "aria-label": heading.textContent }, html("summary", {}, heading));
    const fill = () => {
      const reach = trace.whole(direction);
      heading.append(countBadge(reach.nodes));
      details.append(new LazyList(reach.nodes, (node) => this.#reached(reach, node), 3 * PANEL_PAGE).element);
    };
    details.firstChild.addEventListener("click", fill, { once: true });
    return details;
  }
}
