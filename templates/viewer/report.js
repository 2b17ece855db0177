// A diff's verdict and entries. analysis/diff/html_format.py words them, as it does for the text.

const REPORT_PAGE = 100;

/** Users' text is a pair of its kind and itself. */
const phraseElements = (phrase) =>
  phrase.map((part) =>
    typeof part === "string" ? part : html(part[0] === "value" ? "code" : "b", {}, part[1]),
  );

const plainText = (phrase) => phrase.map((part) => (typeof part === "string" ? part : part[1])).join("");

class Report {
  #current = NONE;
  /** Headings and entries, in the order that next and previous take. */
  #items;
  #list;

  constructor(graph, report, choose) {
    this.graph = graph;
    this.choose = choose;
    const heading = (text, kind) => ({ heading: text, kind });
    this.#items = [
      ...(report.breaking.length ? [heading("Breaking", "breaking")] : []),
      ...report.breaking.map((entry) => ({ ...entry, breaks: true })),
      ...report.groups.flatMap(({ table, entries }) => [{ table }, ...entries]),
    ];
    this.stops = [...this.#items.keys()].filter((at) => this.#items[at].text);
    this.stops.forEach((at, number) => (this.#items[at].number = number));
    this.#list = new LazyList(this.#items, (item) => this.#element(item), REPORT_PAGE);
    this.#showVerdict(report);
    const lines = (phrases, kind) =>
      phrases.map((phrase) => html("p", { class: kind }, phraseElements(phrase)));
    const reports = new LazyList(report.reports, (node) => nodeEntry(graph, node, choose), 3);
    filled(byId("changes"), {}, [
      lines(report.warnings, "warning"),
      report.partial && lines(report.notes, "warning"),
      lines(report.headlines, "headline"),
      report.reports.length > 0 &&
        html(
          "section",
          { "aria-label": "Reports downstream" },
          html("h2", {}, "Reports downstream"),
          reports.element,
        ),
      this.#list.element,
      !report.partial && lines(report.notes, "hint"),
    ]);
    byId("previous").addEventListener("click", () => this.#step(-1));
    byId("next").addEventListener("click", () => this.#step(1));
  }

  #showVerdict({ verdict, totals, breaking, partial }) {
    byId("verdict").hidden = false;
    byId("verdict").className = breaking.length ? "breaking" : partial ? "partial" : "";
    filled(byId("verdict").firstElementChild, {}, [
      html("strong", {}, phraseElements(verdict), "."),
      totals && ` ${totals}`,
    ]);
    byId("steps").hidden = !this.stops.length;
    byId("position").textContent = counted(this.stops.length, "item");
  }

  #element(item) {
    const { graph } = this;
    if (item.heading) return html("h2", { class: item.kind }, item.heading);
    if (!item.text) return html("div", { class: "group" }, nodeEntry(graph, item.table, this.choose));
    const { kind, breaks, text, downstream, place, number } = item;
    return clickable(
      { class: classes("news", breaks && "breaks") },
      () => this.#go(number),
      breaks
        ? html("span", { class: "sign removed", role: "img", "aria-label": "breaking" }, "!")
        : statusSign(kind),
      html(
        "div",
        {},
        html("p", {}, phraseElements(text)),
        downstream.length > 0 &&
          html("small", { title: plainText(downstream) }, "downstream: ", phraseElements(downstream)),
        placeElement(place),
      ),
    );
  }

  #step(by) {
    const count = this.stops.length;
    if (!count) return;
    const number = this.#current === NONE && by < 0 ? count - 1 : (this.#current + by + count) % count;
    this.#go(number).scrollIntoView({ block: "nearest" });
  }

  #go(number) {
    if (this.#current !== NONE) this.#list.at(this.stops[this.#current]).ariaCurrent = null;
    this.#current = number;
    const element = this.#list.at(this.stops[number]);
    element.ariaCurrent = "step";
    byId("position").textContent = `${formatted(number + 1)} of ${formatted(this.stops.length)}`;
    this.choose(this.#items[this.stops[number]].node);
    return element;
  }
}
