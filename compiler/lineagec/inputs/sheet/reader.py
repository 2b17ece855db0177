"""Rows to edges."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

from lineagec.diagnostics.codes import Code
from lineagec.inputs.places import Places, add_whole_edges, named_job
from lineagec.inputs.sheet.ends import Ends, Tables, table_names
from lineagec.inputs.sheet.grids import read_grids
from lineagec.inputs.sheet.namesakes import Namesakes
from lineagec.inputs.sheet.rows import Row, read_tabs
from lineagec.inputs.sink import InputFlow, Sink, facts
from lineagec.inputs.texts import read_each
from lineagec.model.details import NO_DETAILS, Details, Fact, accumulated
from lineagec.model.graph import Node
from lineagec.model.paths import name_and_type
from lineagec.model.template import EdgeType
from lineagec.project.input_files import InputFile

_FILTERS = ("filter", "indirect")


class SheetOptions(NamedTuple):
    columns: Mapping[str, str] = {}
    """The header of each role that the user has named."""
    source_home: str | None = None
    """The path of the schema that unqualified source tables are in."""
    target_home: str | None = None
    encoding: str | None = None
    attributes: Mapping[str, str] = {}
    """The header of the column that gives each attribute of the targets."""


def read_sheet(files: Sequence[InputFile], options: SheetOptions, sink: Sink) -> None:
    named, encoding = options.columns, options.encoding
    source_home, target_home = (
        [name_and_type(segment)[0] for segment in sink.segments(home)] if home else []
        for home in (options.source_home, options.target_home)
    )
    places, problems, option = Places(sink), sink.problems, sink.option
    books = read_each(
        files,
        lambda file, found: read_tabs(
            read_grids(file, named, encoding, found, option), named, options.attributes, found, option
        ),
        sink,
    )
    rows = [row for tabs in books for tab in tabs for row in tab.rows]
    # A side that has a home is placed by that alone.
    namesakes = Namesakes(
        ([] if source_home else table_names(row.source), [] if target_home else table_names(row.target))
        for row in rows
    )
    sources, targets = (
        Ends(rows, places, problems, Tables(places, problems, namesakes, home, option(key)), side, option)
        for side, home, key in (("source", source_home, "from"), ("target", target_home, "into"))
    )
    edges = _Edges(sink)
    first_rows: dict[Node, Row] = {}
    for tabs in filter(None, books):
        earlier = edges.count
        for row in (row for tab in tabs for row in tab.rows):
            ends = sources.nodes(row, row.source), targets.nodes(row, row.target)
            edges.add(row, *ends)
            for node in (*ends[0], *ends[1]):
                first_rows.setdefault(node, row)
        if edges.count == earlier:
            tabs[0].report_no_lineage(problems, option)
    edges.finish()
    _report_other_spellings(first_rows, sink)


def _report_other_spellings(first_rows: Mapping[Node, Row], sink: Sink) -> None:
    """`ORDERS` for `orders` breaks a chain of lineage, unless there really are two."""
    spellings: dict[tuple[Node | None, str], Node] = {}
    seen: set[Node] = set()
    for end, row in first_rows.items():
        for node in end.ancestry():
            if node not in seen and not sink.is_declared(node) and not row.target.path:
                seen.add(node)
                first = spellings.setdefault((node.parent, normalize("NFKC", node.name).casefold()), node)
                if first.name != node.name:
                    message = f"`{node.name}` is kept apart from `{first.name}` above"
                    row.warn(sink.problems, message, "if they are one, spell them alike")


class _Edges:
    def __init__(self, sink: Sink) -> None:
        self._sink, self._problems = sink, sink.problems
        self._whole: dict[str, list[InputFlow]] = {}
        self._attributes: dict[Node, Details] = {}
        self.count = 0
        """The edges and generated columns so far."""

    def add(self, row: Row, sources: Sequence[Node], targets: Sequence[Node]) -> None:
        source, target = row.source, row.target
        self._note_attributes(row, targets)
        details = facts(row.origin, logic=row.logic, description=row.comment)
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
            self.count += len(targets)
            for column in targets:
                self._sink.generated(column, row.origin, details, job=self._job(row))
        else:  # With no edge to go on, a comment describes the column.
            for column in targets:
                self._sink.describe(column, details)

    def finish(self) -> None:
        for job, edges in self._whole.items():
            add_whole_edges(self._sink, [job] if job else [], edges)
        for node, details in self._attributes.items():
            if self._sink.importing and self._sink.is_declared(node):
                message = f"the project declares `{node.path}`, so an import cannot give it attributes"
                hint = "list the sheet under `inputs` in lineagec.yaml instead"
                self._problems.add(Code.DROPPED_DATA, next(iter(details.values())).origin, message, hint=hint)
            self._sink.describe(node, details)

    def _note_attributes(self, row: Row, targets: Sequence[Node]) -> None:
        """A target that has several rows keeps the values of them all."""
        given: Details = {name: Fact((value,), row.origin) for name, value in row.attributes.items() if value}
        for node in targets if given else ():
            self._attributes[node] = accumulated(self._attributes.get(node, NO_DETAILS), given)

    def _join(self, row: Row, source: Node, target: Node, details: Details) -> None:
        kind = EdgeType.FILTER if row.type in _FILTERS else EdgeType.DIRECT
        if source is target and not (row.source.path and (source.leaf or row.job)):
            homes = " and ".join(map(self._sink.option, ("from", "into")))
            hint = f"if they are in two tables of one name, say where each is with {homes}"
            row.warn(self._problems, f"source and target are both `{source.path}`, so it gives no edge", hint)
            return
        self.count += 1
        if source.leaf and target.leaf:
            self._sink.edge(source, target, row.origin, kind, details, job=self._job(row))
        else:
            self._whole.setdefault(row.job, []).append(InputFlow(source, target, kind, details, row.origin))

    def _job(self, row: Row) -> Node | None:
        return named_job(self._sink, [row.job], row.origin) if row.job else None
