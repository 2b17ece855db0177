"""The state that the passes of lowering share."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.lowering.flows.tables import WideTables
from lineagec.lowering.variables import PathReader
from lineagec.model import limits
from lineagec.model.details import Details, accumulated, describe_key, disagreements, overridden
from lineagec.model.graph import Canvas, Edge, Generation, Graph, Layer, Node, Owner, Resource
from lineagec.model.origin import FileId, Origin
from lineagec.project.load import Project
from lineagec.syntax.document import Like, Text


class LimitError(Exception):
    """A limit on the whole project is passed, and lowering stops."""

    def __init__(self, origin: Origin, message: str) -> None:
        self.origin, self.message = origin, message


def check_node_total(total: int, origin: Origin) -> None:
    if total > limits.NODES:
        raise LimitError(origin, f"this takes the project past {limits.NODES:,} nodes")


class Duplicate(NamedTuple):
    """A node that is `like` another."""

    node: Node
    like: Like


class Builder:
    def __init__(self, project: Project, recovery: ErrorRecovery, problems: Problems) -> None:
        self.layers: list[Layer] = []
        self.resources: list[Resource] = []
        self.edges: list[Edge] = []
        self.canvases: list[Canvas] = []
        self.restated: dict[Node | Edge, list[Origin]] = {}
        self.missed_tables: set[Node] = set()
        self.via_details: dict[Edge, Details] = {}
        self.generations: list[Generation] = []
        self.owners: dict[FileId, Owner] = {}
        self.shared: dict[Node, list[Origin]] = {}
        self.own_details: dict[Node, Details] = {}
        self.graph = Graph(
            self.layers,
            self.resources,
            self.edges,
            self.canvases,
            self.restated,
            self.missed_tables,
            self.via_details,
            self.generations,
            self.owners,
            self.own_details,
            shared=self.shared,
        )
        """A read-only view of all the above, which grows as they do."""
        self.reading_order = problems.sources.reading_order
        self.problems = problems
        self.recovery = recovery
        self.paths = PathReader.of(project, problems)
        self.project = project
        self.roots: dict[str, list[Node]] = {}
        """The roots of resources, by name."""
        self.node_aliases: list[tuple[Text, Node]] = []
        self.duplicates: list[Duplicate] = []
        self.likenesses: list[Mapping[Node, Node]] = []
        """For each `like` that has run, the duplicate of each original."""
        self.fixed_types: set[Node] = set()
        """Types that `like` has settled, though nobody wrote them."""
        self.job_leaves: list[Node] = []
        """Those that `via` has made, and nobody declared."""
        self._pools: dict[Node, dict[int, Details]] = {}
        """Details are keyed by `id`, since an input may give the same long ones with each edge."""
        self.wide_tables = WideTables()
        self.node_count = 0
        self.awaits_resources = False
        """An input may yet make a resource, so a reference to an unknown one is no mistake so far."""

    def add_resource(self, resource: Resource) -> Resource:
        self.resources.append(resource)
        roots = self.roots.setdefault(resource.name, [])
        roots.append(resource.root)
        for root in roots if len(roots) > 1 else ():
            root.namesakes = roots
        return resource

    def remove_resource(self, resource: Resource) -> None:
        self.resources.remove(resource)
        roots = self.roots[resource.name]
        roots.remove(resource.root)
        if len(roots) == 1:
            roots[0].namesakes = None
        elif not roots:
            del self.roots[resource.name]

    def count_nodes(self, number: int, origin: Origin) -> None:
        """Called before they are made."""
        self.node_count += number
        check_node_total(self.node_count, origin)

    def has_room_below(self, depth: int, origin: Origin) -> bool:
        """Whether a node whose path has this many segments may have children."""
        if depth >= limits.PATH_SEGMENTS:
            message = f"this makes a path of more than {limits.PATH_SEGMENTS} segments"
            self.problems.add(Code.LIMIT_EXCEEDED, origin, message)
        return depth < limits.PATH_SEGMENTS

    def agreed(self, values: Iterable[Text | None], key: str, about: str | Node) -> Text | None:
        """The one value that several declarations give a key. Leaving it out is no disagreement."""
        first = None
        for value in filter(None, values):
            first = first or value
            if value.text != first.text:
                message = f"two declarations of {_named(about)} give different values for `{key}`"
                self.problems.clash(Code.CONFLICTING_DECLARATION, first.origin, value.origin, message)
        return first

    def report_disagreements(self, node: Node, earlier: Details, details: Details) -> None:
        for key in disagreements(earlier, details):
            message = f"`{node.path}` is given different values for {describe_key(key)}"
            self.problems.clash(
                Code.CONFLICTING_DECLARATION, earlier[key].origin, details[key].origin, message
            )

    def pool_details(self, node: Node, details: Details) -> None:
        """Many flows may write through one leaf of a job, so `merge_pools` merges what they say at once."""
        if not node.details:
            node.details = details
        elif details:
            self._pools.setdefault(node, {})[id(details)] = details

    def merge_pools(self) -> None:
        for node, pool in self._pools.items():
            node.details = accumulated(node.details, *pool.values())
        self._pools.clear()

    def add_details(self, node: Node, details: Details) -> None:
        if node in self._pools:
            self.merge_pools()
        self.report_disagreements(node, node.details, details)
        node.details = overridden(
            node.details, {key: details[key] for key in details if key not in node.details}
        )


def _named(about: str | Node) -> str:
    return f"`{about if isinstance(about, str) else about.path}`"
