// The lists of the sidebar and the panel, and their entries.

const PLACES_AT_FIRST = 1;

/** Something to click whose text can still be selected, which a button's cannot. */
function clickable(attributes, act, ...children) {
  const click = (event) => {
    const selection = getSelection();
    const endsSelecting = !selection.isCollapsed && event.currentTarget.contains(selection.focusNode);
    if (!event.target.closest("a") && !(event.detail && endsSelecting)) act();
  };
  const keydown = (event) => {
    if (event.target !== event.currentTarget || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    act();
  };
  return html("div", { role: "button", tabindex: 0, click, keydown, ...attributes }, children);
}

function nodeEntry(graph, node, choose, ...extras) {
  const parts = graph.isLeaf(node)
    ? [`${graph.names[graph.cardOf(node)]}.`, graph.names[node]]
    : [graph.names[node]];
  const name = html(
    "span",
    { class: classes("name", graph.status(node)) },
    parts.map((part) => html("span", {}, breakable(part))),
  );
  return clickable(
    { class: "entry", title: graph.path(node) },
    () => choose(node),
    icon(iconName(graph, node)),
    html("span", { class: "lines" }, name, html("small", {}, whereabouts(graph, node))),
    extras,
  );
}

/** A file and a line, which is a link if the project says where its repository is. */
function placeElement({ file, line, url, inBase }) {
  // A long path may wrap anywhere, but half a line number would be another number.
  const text = [breakable(file), html("span", {}, `:${line}`), inBase && " in the base"];
  if (!url) return html("code", { class: "place" }, text);
  const link = { href: url.replaceAll("{line}", line), target: "_blank", rel: "noopener noreferrer" };
  return html("a", { class: "place", ...link }, text);
}

/** The first few places, and the rest on request. A hop through a procedure may have dozens. */
function placeElements(places) {
  const shown = places.length > PLACES_AT_FIRST + 1 ? PLACES_AT_FIRST : places.length;
  const rest = places.slice(shown);
  const click = ({ target }) => target.replaceWith(...rest.map(placeElement));
  return [
    places.slice(0, shown).map(placeElement),
    rest.length > 0 && html("button", { class: "more", click }, `${formatted(rest.length)} more`),
  ];
}

/** A list that makes only its first items until it is asked for more. */
class LazyList {
  element = html("div", { class: "list" });
  #made = [];

  /** If `items` are only the first, `every` gives them all. */
  constructor(items, render, pageSize, every) {
    Object.assign(this, { items, render });
    const show = (more) => () => {
      const next = this.#made.length;
      this.items = every?.() ?? items;
      this.at(Math.min(next + more, this.items.length) - 1);
      const first = this.#made[next];
      (first.querySelector("[tabindex]") ?? first).focus({ preventScroll: true });
    };
    const more = html("button", { class: "more", click: show(5 * pageSize) }, "Show more");
    const all = html(
      "button",
      { class: "more", click: show(Infinity) },
      "Show all",
      !every && ` ${formatted(items.length)}`,
    );
    this.buttons = html("div", {}, items.length > 6 * pageSize && more, all);
    this.at(items.length <= pageSize + 2 ? items.length - 1 : pageSize - 1);
  }

  /** The element of an item, which is made now if it was not there. */
  at(index) {
    this.buttons.remove();
    for (const item of this.items.slice(this.#made.length, index + 1)) {
      this.#made.push(this.element.appendChild(this.render(item)));
    }
    if (this.#made.length < this.items.length) this.element.append(this.buttons);
    return this.#made[index];
  }
}
