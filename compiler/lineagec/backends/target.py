"""The targets: their names, what each is given and provides, and which nodes they write."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Protocol, TypeVar, cast

from lineagec.backends.own_lineage import LineageByFile, own_lineage
from lineagec.diagnostics.problems import Problem, Problems
from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.formats.manta import written_details
from lineagec.model.graph import Edge, Graph, Node
from lineagec.project.load import Project

T = TypeVar("T")
Counts = Mapping[str, int]
"""By the singular noun of what was counted."""
CATALOGUE_TARGETS = ("ome", "manta", "omd", "collibra", "collibra-lineage", "alation", "openlineage")
TARGETS = (*CATALOGUE_TARGETS, "sheet", "html")
DEFAULT_TARGETS = ("ome", "manta", "omd")


@dataclass(frozen=True)
class Build:
    compiled: Graph
    """All the lineage, whoever loads it."""
    project: Project
    whole: bool = True
    """False if the sources or settings have errors. What a target made of them could then mislead."""
    only_own: bool = False
    """`graph` leaves out external lineage, and that of a workspace's other members."""
    parts: LineageByFile | None = None
    """An index of `compiled`, which the members of a workspace share."""
    workspace: Project | None = None
    """All that was compiled, where `project` may be only one member of it."""
    unread: Sequence[Problem] = ()
    """The warnings of the inputs' readers, before any is silenced."""
    _made: dict[object, object] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, make: "Callable[[Build], T]") -> T:
        """Return `make(self)` and keep it, so that `emit` need not work out again what `check` did."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])

    def for_target(self, name: str) -> "Build":
        """Return what a target is given. A catalogue gets external lineage from whoever owns it."""
        only_own = name in CATALOGUE_TARGETS or (self.project.location.in_workspace and name != "html")
        return self.once(Build._own_part) if only_own else self

    def _own_part(self) -> "Build":
        return replace(self, only_own=True)

    @cached_property
    def graph(self) -> Graph:
        """It is worked out on first use, since most targets' checks read only their settings."""
        if not self.only_own:
            return self.compiled
        return own_lineage(
            self.parts or LineageByFile(self.compiled),
            lambda owner: owner.project == self.connection and not owner.external,
        )

    @property
    def connection(self) -> str:
        return self.project.connection


class Target(Protocol):
    """A target is a module with these two functions."""

    def check(self, build: Build, problems: Problems) -> None:
        """Report what keeps this target from being built, or what it cannot represent."""

    def emit(self, build: Build, folder: Path) -> Mapping[str, Counts]:
        """Write into an empty folder. Returns the name of each file or folder written, with what it holds."""


def load_target(name: str) -> Target:
    """A target is imported only when it is used."""
    if name not in TARGETS:
        known = listing(TARGETS, most=len(TARGETS))
        raise UsageError(
            f"there is no target `{name}`: the targets are {known}.{did_you_mean(name, TARGETS)}"
        )
    return cast(Target, import_module(f"lineagec.backends.{name.replace('-', '_')}"))


def written_nodes(graph: Graph, edges: Iterable[Edge], also: Iterable[Node] = ()) -> list[Node]:
    """Return all our nodes, and the external ones that they need, each parent before its children."""
    nodes = graph.nodes()
    if not any(node.external for node in nodes):
        return nodes
    needed = {node for node in nodes if not node.external or written_details(node)}
    needed.update(also, (end for edge in edges for end in (edge.source, edge.target)))
    for node in reversed(nodes):
        if node.parent is not None and node in needed:
            needed.add(node.parent)
    return [node for node in nodes if node in needed]


def sibling_runs(nodes: Iterable[Node]) -> Iterator[list[Node]]:
    """Split nodes into runs whose records differ only in names and details, such as a table's columns."""
    run: list[Node] = []
    for node in nodes:
        if not (
            run
            and node.leaf
            and (first := run[0]).leaf
            and node.parent is first.parent
            and node.kind is first.kind
            and node.resource is first.resource
            and node.external is first.external
        ):
            if run:
                yield run
            run = []
        run.append(node)
    if run:
        yield run
