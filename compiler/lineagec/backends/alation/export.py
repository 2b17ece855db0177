"""Everything that goes to Alation, and a count of what does not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineagec.backends.alation.keys import Home, Key, Keys, bi_id
from lineagec.backends.alation.settings import AlationSettings
from lineagec.backends.catalogues import (
    LOGIC,
    Json,
    batches,
    count_what_edges_lose,
    fact,
    lacks_a_source,
    rich_text,
    stable_id,
)
from lineagec.backends.export_losses import NotExported
from lineagec.backends.path_rules import PathRules
from lineagec.backends.target import Build
from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import MANTA_NAMES
from lineagec.model.details import attributes
from lineagec.model.graph import Graph, Node
from lineagec.model.template import DIRECT_TYPES, EdgeType, Role
from lineagec.queries.contraction import ColumnLineage, Jobs, Transformation, contract, stranded_edges

Path = list[list[Json]]


class Dataflow(NamedTuple):
    description: Json
    paths: list[Path]


class Export:
    def __init__(self, build: Build) -> None:
        self.problems = problems = Problems()
        self._graph = graph = build.graph
        self.settings = settings = AlationSettings(build.project.settings.section("alation"))
        self._keys = Keys(settings, PathRules(settings.sources, build, problems), problems)
        self._jobs = Jobs()
        self.objects = Objects(self._keys, settings)
        self._add_objects(graph)
        self._transformations = contract(graph, self._is_left_out)
        dataflows = Dataflows(self._keys, settings, build.connection)
        self.dataflows = [dataflow for each in self._transformations for dataflow in dataflows.of(each)]

    def not_exported(self) -> NotExported:
        graph, counts = self._graph, NotExported("alation")
        count_what_edges_lose(graph, counts)
        ends: dict[Node, None] = {}
        for edge in graph.edges:
            if edge.type is EdgeType.MAPS_TO:
                counts.add("`maps_to` edge", "it has no logical layer", edge.origin)
            elif edge.type in DIRECT_TYPES:
                ends[edge.source] = ends[edge.target] = None
        for node in ends:
            if self._jobs.of(node):
                continue
            if reason := self._keys.why_left_out(node):
                counts.add("column" if node.leaf else "node", reason, node.origin)
            elif node.leaf and (home := self._keys.home(node.table)) and home.kind == "file_system":
                counts.add("column", "a file has lineage as a whole", node.origin)
        for edge in stranded_edges(graph, self._is_left_out):
            if edge.type in DIRECT_TYPES:
                counts.add("edge", "a path needs a target that is exported", edge.origin)
        for column in (column for each in self._transformations for column in each.columns):
            if lacks_a_source(column):
                noun = "column" if column.target.leaf else "node"
                counts.add(noun, "a path needs a source that is exported", column.target.origin)
        self._count_attributes(counts)
        return counts

    def _count_attributes(self, counts: NotExported) -> None:
        used = {*MANTA_NAMES.values(), *self.settings.exclude_attributes}
        for node in self._graph.nodes():
            for name in attributes(node.details) if node.details else ():
                if name not in used:
                    counts.add("attribute", "it has no place for attributes of your own", node.origin)

    def _is_left_out(self, node: Node) -> bool:
        return self._keys.why_left_out(node) is not None

    def _add_objects(self, graph: Graph) -> None:
        for node in graph.nodes():
            if node.leaf or self._jobs.of(node) or self._is_left_out(node):
                continue
            is_report = node.role is Role.REPORT
            if not is_report and not self._keys.is_virtual(node):
                continue
            if not self._keys.of(node) or not (home := self._keys.home(node)):
                continue
            if is_report:
                self.objects.add_report(node, home)
            elif home.kind == "data_source":
                self.objects.add_table(node, home)


class Objects:
    """What no connector of Alation's would bring: reports, and the tables of virtual data sources."""

    def __init__(self, keys: Keys, settings: AlationSettings) -> None:
        self._keys, self._settings = keys, settings
        self.virtual: dict[int, dict[str, Json]] = {}
        """By data source and key."""
        self.bi: dict[tuple[int, str, int], dict[Node, Json]] = {}
        """By server, kind and depth, since a parent must exist before its child is posted."""

    def add_table(self, table: Node, home: Home) -> None:
        lines = self.virtual.setdefault(home.id, {})
        schema = self._keys.schema_key(table, home)
        lines.setdefault(schema.lower(), {"key": schema})
        view = table.type in self._settings.view_types
        code = "\n".join(fact(table, LOGIC))
        self._add_line(
            lines,
            table,
            {"table_type": "VIEW" if view else "TABLE", "view_sql" if view else "definition_sql": code},
        )
        for position, column in enumerate(self._columns(table), 1):
            self._add_line(lines, column, {"column_type": _datatype(column), "position": position})

    def add_report(self, report: Node, home: Home) -> None:
        owner = {"owner": self._settings.bi_placeholder}
        folders = [each for each in report.ancestry()[1:-1] if each.kind.role is not Role.SYSTEM]
        parent: Json = {}
        for depth, folder in enumerate(folders):
            self._add_bi((home.id, "folder", depth), folder, owner | parent)
            parent = {"parent_folder": bi_id(folder)}
        report_type = self._settings.report_types.get(report.type, "SIMPLE")
        self._add_bi((home.id, "report", 0), report, owner | parent | {"report_type": report_type})
        for column in self._columns(report):
            expression = "\n".join(fact(column, LOGIC))
            fields = {"report": bi_id(report), "data_type": _datatype(column), "expression": expression}
            self._add_bi((home.id, "column", 0), column, fields)

    def _columns(self, table: Node) -> list[Node]:
        return [column for column in table.leaves() if not self._keys.why_left_out(column)]

    def _add_line(self, lines: dict[str, Json], node: Node, fields: Json) -> None:
        if key := self._keys.of(node):
            description = rich_text(fact(node, "DESCRIPTION"))
            lines[key.key.lower()] = _filled({"key": key.key, "description": description, **fields})

    def _add_bi(self, group: tuple[int, str, int], node: Node, fields: Json) -> None:
        placeholder = self._settings.bi_placeholder
        self.bi.setdefault(group, {})[node] = {
            "name": node.name,
            "external_id": bi_id(node),
            "source_url": placeholder,
            "bi_object_type": node.type,
            "description_at_source": rich_text(fact(node, "DESCRIPTION")) or placeholder,
            **_filled(fields),
        }


def _datatype(column: Node) -> str:
    return ", ".join(fact(column, "DATA_TYPE"))


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


class Dataflows:
    """A maker of dataflow objects and their paths."""

    def __init__(self, keys: Keys, settings: AlationSettings, connection: str) -> None:
        self._keys, self._settings, self._connection = keys, settings, connection

    def of(self, transformation: Transformation) -> Iterator[Dataflow]:
        """Posting a dataflow again may drop its paths, so one too long for a request becomes several."""
        fed = [column for column in transformation.columns if column.sources]
        per_column = self._settings.dataflow_per_column
        for number, columns in enumerate(batches(fed, 1 if per_column else self._settings.batch_size)):
            part = columns[0].target.path if per_column else str(number)
            external_id = f"api/lineagec/{stable_id(self._connection, transformation.named_after.path, part)}"
            described = transformation.columns if len(columns) == len(fed) and not per_column else columns
            yield Dataflow(
                self._describe(external_id, transformation, described), self._paths(external_id, columns)
            )

    def _describe(
        self, external_id: str, transformation: Transformation, columns: Sequence[ColumnLineage]
    ) -> Json:
        node = transformation.named_after
        logic = [line for column in columns for line in _logic_lines(column)]
        fields = {
            "external_id": external_id,
            "title": node.name,
            "description": rich_text([*(fact(node, "DESCRIPTION") if transformation.job else ()), *logic]),
            "content": "\n".join(fact(node, LOGIC)),
            "group_name": self._settings.group,
        }
        return _filled(fields)

    def _paths(self, external_id: str, columns: Sequence[ColumnLineage]) -> list[Path]:
        """All of a segment feeds all of the next, so each target has a path of its own."""
        sources_of: dict[Key, dict[Key, None]] = {}
        for column in columns:
            sources = dict.fromkeys(filter(None, map(self._keys.of, column.sources)))
            if target := self._keys.of(column.target):
                sources_of.setdefault(target, {}).update(sources)
        middle = Key("dataflow", external_id)._asdict()
        return [
            [[source._asdict() for source in sources], [middle], [target._asdict()]]
            for target, sources in sources_of.items()
        ]


def _logic_lines(column: ColumnLineage) -> Iterator[str]:
    """Where the sources of a column differ in their logic, each line says whose it is."""
    for sources, logic in column.feeds:
        whose = f" from {', '.join(map(_label, sources))}" if sources and len(column.feeds) > 1 else ""
        yield from (f"{_label(column.target)}{whose}: {text}" for text in logic)


def _label(node: Node) -> str:
    return f"{node.table.name}.{node.name}" if node.leaf else node.name


def requests(dataflows: Sequence[Dataflow], most_paths: int) -> list[list[Dataflow]]:
    packed: list[list[Dataflow]] = []
    room = 0
    for dataflow in dataflows:
        if len(dataflow.paths) > room:
            packed.append([])
            room = most_paths
        packed[-1].append(dataflow)
        room -= len(dataflow.paths)
    return packed
