"""`load`, and the read-only views of a Graph that it gives to programs."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from lineagec.analysis.select import find_node
from lineagec.diagnostics.findings import Finding, Location, locate, with_place
from lineagec.diagnostics.text import tally
from lineagec.errors import UsageError
from lineagec.model import graph as model
from lineagec.model.details import Field, attributes, field_values
from lineagec.model.template import DIRECT_TYPES
from lineagec.pipeline import Compilation, compile_project, without_garbage_collection
from lineagec.project.load import Options
from lineagec.project.location import find_project
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.logic import Logic, with_logic_restored
from lineagec.queries.select import Selection
from lineagec.queries.walk import walk

Value = str | int | bool
Item = TypeVar("Item", model.Node, model.Edge)


class CompileError(Exception):
    """The sources have errors, so their graph would be incomplete."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.findings = findings
        """The errors and the warnings, as `check` gives them."""

    def __str__(self) -> str:
        errors = [finding for finding in self.findings if finding.is_error]
        return f"{tally(errors)}, starting with {with_place(errors[0])}"


def load(
    *paths: str | os.PathLike[str],
    env: str | None = None,
    variables: Mapping[str, str] | None = None,
    at: str | None = None,
) -> "Graph":
    """Compile the project or the whole workspace that `paths` are in (default: the working folder).

    Raises CompileError if errors leave the lineage incomplete, which a failing policy does not. Raises
    UsageError if the request is wrong or a file cannot be read.
    """
    with without_garbage_collection():
        compilation = compile_project(find_project(paths), Options(env, variables or {}, at=at))
    if compilation.workspace_errors:
        raise CompileError([*compilation.findings, *compilation.elsewhere])
    return Graph(compilation)


class Graph:
    """The nodes and edges of a project. Only `load` makes one."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._all_edges = Adjacency(compilation.graph.edges)

    @cached_property
    def _direct_edges(self) -> Adjacency:
        return Adjacency(self._compilation.graph.edges, DIRECT_TYPES)

    @cached_property
    def _logic(self) -> Logic:
        return Logic(self._compilation.graph)

    @cached_property
    def _nodes(self) -> tuple["Node", ...]:
        return tuple(Node(self, node) for node in self._compilation.graph.nodes())

    @cached_property
    def _edges(self) -> tuple["Edge", ...]:
        return tuple(Edge(self, edge) for edge in self._compilation.graph.edges)

    @property
    def nodes(self) -> Sequence["Node"]:
        """Every node, each parent before its children."""
        return self._nodes

    @property
    def edges(self) -> Sequence["Edge"]:
        return self._edges

    def node(self, reference: str) -> "Node":
        """Return the node that a path or an alias means. Raises UsageError if there is none."""
        return Node(self, find_node(self._compilation, reference))

    def where(self, /, **attributes: Value | Sequence[Value] | None) -> list["Node"]:
        """Return the nodes that have these attributes, or inherit them, as `--where` selects them.

        A list gives alternatives. None stands for any value that is not a denial such as `false`.
        """
        selection = Selection.of({name: _texts(name, wanted) for name, wanted in attributes.items()})
        return [Node(self, node) for node in self._compilation.graph.nodes() if selection.holds(node)]

    def upstream(self, node: "Node | str", filters: bool = True) -> list["Node"]:
        """Return what feeds the node or anything under it, the nearest first."""
        return self._reached(node, upstream=True, filters=filters)

    def downstream(self, node: "Node | str", filters: bool = True) -> list["Node"]:
        """Return what the node or anything under it feeds, the nearest first."""
        return self._reached(node, upstream=False, filters=filters)

    def _reached(self, start: "Node | str", *, upstream: bool, filters: bool) -> list["Node"]:
        if isinstance(start, str):
            start = self.node(start)
        elif start._graph is not self:
            start = self.node(start.path)  # Two commits are compared by asking one about the other's nodes.
        adjacency = self._all_edges if filters else self._direct_edges
        hops = walk(start._item.walk(), adjacency, upstream=upstream)
        return [Node(self, hop.node) for hop in hops if hop.first]

    def __repr__(self) -> str:
        return f"<Graph of {len(self.nodes)} nodes and {len(self.edges)} edges>"


class _View(Generic[Item]):
    """What a node and an edge have in common. Two views are equal if they show one thing of one graph."""

    __slots__ = ("_graph", "_item")

    def __init__(self, graph: Graph, item: Item) -> None:
        self._graph = graph
        self._item: Item = item

    @property
    def type(self) -> str:
        """Such as `Table` or `Column` for a node, and `DIRECT` or `FILTER` for an edge."""
        return str(self._item.type)

    @property
    def external(self) -> bool:
        """Someone else loads it into the catalogues."""
        return self._item.external

    @property
    def attributes(self) -> Mapping[str, tuple[str, ...]]:
        """Those that it has itself, without any that it inherits."""
        return attributes(with_logic_restored(self._item.details))

    @property
    def location(self) -> Location:
        """Where it is first written, in a source or in an input's own file."""
        return locate(self._graph._compilation.project.sources, self._item.origin)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _View) and other._item is self._item

    def __hash__(self) -> int:
        return hash(self._item)

    def __repr__(self) -> str:
        return repr(self._item)


class Node(_View[model.Node]):
    """A column, a table, a job, a report, or anything that holds them."""

    __slots__ = ()

    @property
    def path(self) -> str:
        return self._item.path

    @property
    def name(self) -> str:
        return self._item.name

    @property
    def role(self) -> str:
        """What it is, whatever its technology calls it: `dataset`, `field`, `job` and so on."""
        return str(self._item.role)

    @property
    def parent(self) -> "Node | None":
        """None for the topmost nodes of a resource."""
        parent = self._item.parent
        return None if parent is None or parent.parent is None else Node(self._graph, parent)

    @property
    def children(self) -> Sequence["Node"]:
        return tuple(Node(self._graph, child) for child in self._item.children.values())

    @property
    def description(self) -> str | None:
        return _one_text(field_values(self._item.details, Field.DESCRIPTION))

    @property
    def datatype(self) -> str | None:
        return _one_text(field_values(self._item.details, Field.DATATYPE))


class Edge(_View[model.Edge]):
    __slots__ = ()

    @property
    def source(self) -> Node:
        return Node(self._graph, self._item.source)

    @property
    def target(self) -> Node:
        return Node(self._graph, self._item.target)

    @property
    def logic(self) -> str | None:
        """As `impact` shows it. Through a job, the edge into the job has it."""
        return _one_text(self._graph._logic.of_hop(self._item))


def _one_text(values: Sequence[str]) -> str | None:
    """Several flows may each say something of one job's column."""
    return "; ".join(values) or None


def _texts(name: str, wanted: Value | Sequence[Value] | None) -> list[str]:
    if wanted is None:
        return []
    if not (values := [wanted] if isinstance(wanted, Value) else wanted):
        raise UsageError(f"the list of values for `{name}` is empty")  # It would otherwise mean any value.
    return [str(value) for value in values]
