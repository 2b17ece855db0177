"""Everything that goes to Alation, and a count of what does not."""

from lineagec.backends.alation.dataflows import Dataflows
from lineagec.backends.alation.keys import Keys
from lineagec.backends.alation.objects import Objects
from lineagec.backends.alation.settings import AlationSettings
from lineagec.backends.catalogues import count_what_edges_lose, lacks_a_source
from lineagec.backends.export_losses import NotExported
from lineagec.backends.path_rules import PathRules
from lineagec.backends.target import Build
from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import MANTA_NAMES
from lineagec.model.details import attributes
from lineagec.model.graph import Graph, Node
from lineagec.model.template import DIRECT_TYPES, EdgeType, Role
from lineagec.queries.contraction import Jobs, contract, stranded_edges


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
