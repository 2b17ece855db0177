// What the state of the page asks to see, and the ways to draw that, the fullest first.

/** A project or a change with more tables than this opens on its overview. */
const TABLES_AT_A_GLANCE = 40;

/**
 * The most cards for a group's `parts`, or for its `groups` if it holds systems or schemas; the most `lists`
 * for them if they are more; and the most cards on each side of them.
 */
const OVERVIEW_DETAILS = [
  { jobs: true, parts: 30, groups: 30, lists: 4, neighbours: 10 },
  { jobs: false, parts: 30, groups: 30, lists: 4, neighbours: 10 },
  { jobs: false, parts: 30, groups: 30, lists: 3, neighbours: 4 },
  { jobs: false, parts: 12, groups: 30, lists: 2, neighbours: 8, bySystem: true },
  { jobs: false, parts: 8, groups: 8, lists: 4, neighbours: 4, bySystem: true, isLastResort: true },
  { jobs: false, parts: 8, groups: 8, lists: 2, neighbours: 4, bySystem: true, isLastResort: true },
];
const TABLE_DETAILS = [
  { jobs: true, columns: true },
  { jobs: true, columns: false },
];
const PINNED_DETAILS = [{ jobs: true, columns: false }];
/** Jobs show only if the whole trace fits. Without them, it is enough that the sources do. */
const COLUMN_DETAILS = [
  { jobs: true, columns: false, needsAll: true },
  { jobs: false, columns: false },
  { jobs: false, columns: false, shortened: true },
];

// A view has a `title`, its `details`, and two functions of the settings that a detail gives: whether it
// `leavesOut` part of what it is about, and its `scene`. What does not depend on the selection is kept.

function keptBySettings(make) {
  const made = new Map();
  return (settings) => remembered(made, JSON.stringify(settings), () => make(settings));
}

function overviewOf(graph, root) {
  const outline = keptBySettings((settings) => outlineOf(graph, root, settings));
  return {
    title: root === NONE ? "Overview" : graph.names[root],
    isOverview: true,
    details: OVERVIEW_DETAILS,
    leavesOut: () => false,
    scene: (settings, choices) => overviewScene(graph, outline(settings), choices),
  };
}

function tablesOf(graph, title, details, scopeOf) {
  const scope = keptBySettings(scopeOf);
  return {
    title,
    details,
    leavesOut: (settings) => scope(settings).isWhole === false,
    scene: (settings, choices) => tableScene(graph, scope(settings), settings, choices),
  };
}

/** The names of the views of the whole project. The page opens on the first. */
function wholeViews(graph) {
  const inOrder = (name, { cards }) =>
    cards.length <= TABLES_AT_A_GLANCE ? [name, "overview"] : ["overview", name];
  const all =
    wholeScope(graph).cards.length <= LIMITS.cards ? inOrder("all", wholeScope(graph)) : ["overview"];
  return distinct([...(graph.isDiff ? inOrder("changes", changesScope(graph)) : []), ...all]);
}

const TITLES_OF_VIEWS = { overview: "Overview", all: "All tables", changes: "Changes" };

/** `traceOf` gives the Trace of a node, and `search` is the page's Search. */
function viewOf(graph, { focus, canvas, found, whole }, { traceOf, search }) {
  if (focus !== NONE && graph.isGroup(focus)) return overviewOf(graph, focus);
  if (focus !== NONE) {
    const details = graph.isLeaf(focus)
      ? COLUMN_DETAILS
      : [...TABLE_DETAILS, { jobs: false, columns: false }];
    return tablesOf(graph, `Lineage of ${fullName(graph, focus)}`, details, (settings) =>
      lineageScope(traceOf(focus), settings),
    );
  }
  if (canvas) return tablesOf(graph, canvas.name, TABLE_DETAILS, () => canvasScope(graph, canvas));
  if (found)
    return tablesOf(graph, `Results for ${found}`, [{ jobs: false, columns: false }], () =>
      foundScope(graph, search.find(found)),
    );
  const name = whole ?? wholeViews(graph)[0];
  if (name === "overview") return overviewOf(graph, NONE);
  const [details, scope] = name === "all" ? [TABLE_DETAILS, wholeScope] : [PINNED_DETAILS, changesScope];
  return tablesOf(graph, TITLES_OF_VIEWS[name], details, () => scope(graph));
}

/** The switches that the user has set win over a view's own choice. */
function settingsOf(detail, { columns, jobs, filters, everyStep }) {
  const shortened = detail.shortened && !jobs && !everyStep;
  return {
    ...detail,
    filters,
    shortened,
    columns: columns ?? detail.columns,
    jobs: jobs ?? (everyStep || detail.jobs),
  };
}
