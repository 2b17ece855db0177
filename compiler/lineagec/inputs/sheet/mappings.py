"""Rows to edges."""

from collections.abc import Mapping, Sequence
from itertools import product
from unicodedata import normalize

from lineagec.diagnostics.problems import Problems
from lineagec.inputs.draft import Draft, facts
from lineagec.inputs.named_jobs import add_whole_edges, named_job
from lineagec.inputs.places import Places
from lineagec.inputs.sheet.ends import Ends
from lineagec.inputs.sheet.rows import Row
from lineagec.inputs.sheet.tables import Tables
from lineagec.model.details import Details, accumulated
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType

_FILTERS = ("filter", "indirect")


def import_rows(
    rows: Sequence[Row],
    draft: Draft,
    problems: Problems,
    source_home: Sequence[str],
    target_home: Sequence[str],
) -> None:
    """A home is the path of the schema that a side's unqualified tables are in, if the user has said."""
    places = Places(draft, problems)
    sources = Ends(rows, places, problems, Tables(places, problems, source_home, "--from"), "source")
    targets = Ends(rows, places, problems, Tables(places, problems, target_home, "--into"), "target")
    edges = _Edges(draft, problems)
    first_rows: dict[Node, Row] = {}
    for row in rows:
        ends = sources.nodes(row, row.source), targets.nodes(row, row.target)
        edges.add(row, *ends)
        for node in (*ends[0], *ends[1]):
            first_rows.setdefault(node, row)
    edges.finish()
    _report_other_spellings(first_rows, draft, problems)


def _report_other_spellings(first_rows: Mapping[Node, Row], draft: Draft, problems: Problems) -> None:
    """`ORDERS` for `orders` breaks a chain of lineage, unless there really are two."""
    spellings: dict[tuple[Node | None, str], Node] = {}
    seen = set(draft.existing)
    for end, row in first_rows.items():
        for node in end.ancestry():
            if node not in seen and not row.target.path:
                seen.add(node)
                first = spellings.setdefault((node.parent, normalize("NFKC", node.name).casefold()), node)
                if first.name != node.name:
                    message = f"`{node.name}` is kept apart from `{first.name}` above"
                    row.warn(problems, message, "if they are one, spell them alike")


class _Edges:
    def __init__(self, draft: Draft, problems: Problems) -> None:
        self._draft, self._problems = draft, problems
        self._whole: dict[str, dict[tuple[Node, Node, EdgeType], Details]] = {}

    def add(self, row: Row, sources: Sequence[Node], targets: Sequence[Node]) -> None:
        source, target = row.source, row.target
        details = facts(logic=row.logic, description=row.comment)
        if not target.column and not target.path and (source.column or not (source.said and target.said)):
            if (source.column or row.logic) and not target.declined:
                hint = (
                    "repeat the target column in each of its rows, or write n/a if the source is not mapped"
                )
                row.warn(self._problems, "it has no target column, so it gives no edge", hint)
        elif source.column or source.path or not target.column:
            for each_source, each_target in product(sources, targets):
                self._join(row, each_source, each_target, details)
        elif row.logic or row.type == "generated":
            for column in targets:
                self._draft.generated(column, details, job=self._job(row))
        else:  # With no edge to go on, a comment describes the column.
            for column in targets:
                self._draft.node(column.table, column.name, details=details)

    def finish(self) -> None:
        for job, edges in self._whole.items():
            add_whole_edges(self._draft, [job] if job else [], edges)

    def _join(self, row: Row, source: Node, target: Node, details: Details) -> None:
        kind = EdgeType.FILTER if row.type in _FILTERS else EdgeType.DIRECT
        if source is target and not (row.source.path and (source.leaf or row.job)):
            hint = "if they are in two tables of one name, say where each is with --from and --into"
            row.warn(self._problems, f"source and target are both `{source.path}`, so it gives no edge", hint)
        elif source.leaf and target.leaf:
            self._draft.edge(source, target, kind, details, job=self._job(row))
        else:
            edges = self._whole.setdefault(row.job, {})
            edges[source, target, kind] = accumulated(edges.get((source, target, kind), {}), details)

    def _job(self, row: Row) -> Node | None:
        return named_job(self._draft, [row.job]) if row.job else None
