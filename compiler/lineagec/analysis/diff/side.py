"""One side of a diff, the base or the head, and the line in it that caused each change."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from lineagec.analysis.diff.downstream import Downstream
from lineagec.backends.target import Build
from lineagec.diagnostics.sources import FileLine, SourceFile, SourceMap
from lineagec.model.graph import Edge, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES
from lineagec.queries.adjacency import Adjacency

_MOST_STEPS = 8


class Citation(NamedTuple):
    """A line of the base or of the head."""

    place: FileLine
    in_base: bool


class Side:
    """`nodes` and `edges` are those that the other version lacks."""

    def __init__(
        self, build: Build, other: Build, nodes: Collection[Node], edges: Iterable[Edge], *, is_base: bool
    ) -> None:
        self.build, self.graph = build, build.graph
        self._sources = build.project.sources
        self._other_sources = other.project.sources
        self._project, self._other_variables = build.project, other.project.variables
        self._is_base = is_base
        self._own_nodes = set(nodes)
        self._own_edges = Adjacency(edges, DIRECT_TYPES)
        self._citations: dict[Origin, Citation] = {}
        self._edited: dict[Origin, bool] = {}
        self.downstream = Downstream(build.graph, self._own_nodes if is_base else ())

    def cite(self, origin: Origin) -> Citation:
        if origin not in self._citations:
            self._citations[origin] = Citation(self._sources.place(origin), self._is_base)
        return self._citations[origin]

    def is_own(self, node: Node) -> bool:
        """Return True if the other version lacks the node."""
        return node in self._own_nodes

    def has_edited(self, shown_as: str) -> bool:
        """Return True if the other version lacks this file, or has other text in it."""
        return any(file.shown_as == shown_as for file in self._edited_files)

    def cause(self, item: Node | Edge) -> Citation:
        """Return the edited line that made this node or edge come or go, or else the line that states it.

        A flow that nobody touched gains an edge, or copies a column, because of a declaration elsewhere,
        or of a variable in its path.
        """
        suspects = [item]
        for suspect in suspects:
            if self._is_edited(suspect.origin):
                return self.cite(suspect.origin)
            if len(suspects) < _MOST_STEPS:
                suspects += self._made_from(suspect)
        variable = self._variable_behind(suspects) if self._edited_variables else None
        return variable or self.cite(item.origin)

    def _variable_behind(self, suspects: Iterable[Node | Edge]) -> Citation | None:
        """Find where the settings change a variable that the suspects' lines, or their parents', use."""
        for suspect in suspects:
            above = suspect.ancestry()[:-1] if isinstance(suspect, Node) else []
            origins = [suspect.origin, *(node.origin for node in above if node in self._own_nodes)]
            for line in map(self._line, origins):
                for name, definition in self._edited_variables.items():
                    if f"${{{name}}}" in line:
                        return self.cite(definition)
        return None

    @cached_property
    def _edited_variables(self) -> dict[str, Origin]:
        settings, values = self._project.settings, self._project.variables
        scopes = [*filter(None, settings.section("environments").values()), settings.section("vars")]
        return {
            name: origin
            for scope in scopes
            for name, value, origin, _ in scope.entries()
            if value == values.get(name) != self._other_variables.get(name) and self._is_edited(origin)
        }

    def _made_from(self, item: Node | Edge) -> list[Node | Edge]:
        """Return what came or went with the item, and may be why it did."""
        if isinstance(item, Node):
            edges = [*self._own_edges.into(item)[:_MOST_STEPS], *self._own_edges.out_of(item)[:_MOST_STEPS]]
            ends = [
                end for edge in edges if item.origin in (edge.origin, edge.flow.origin) for end in _ends(edge)
            ]
            return [end for end in ends if end is not item and end in self._own_nodes]
        # A filter reaches the columns that its flow feeds.
        feeding = self._own_edges.into(item.target)[:_MOST_STEPS] if item.type in FILTER_TYPES else ()
        return [
            *(end for end in _ends(item) if end in self._own_nodes),
            *(edge for edge in feeding if edge.flow == item.flow),
        ]

    def _is_edited(self, origin: Origin) -> bool:
        if origin not in self._edited:
            path = self._sources.file_of(self._sources.as_written(origin)).path
            self._edited[origin] = self._line(origin) not in self._other_lines.get(path, ())
        return self._edited[origin]

    def _line(self, origin: Origin) -> str:
        file = self._sources.file_of(self._sources.as_written(origin))
        return file.line(self._sources.place(origin).line).strip()

    @cached_property
    def _edited_files(self) -> list[SourceFile]:
        return edited_files(self._sources, self._other_sources)

    @cached_property
    def _other_lines(self) -> dict[str, set[str]]:
        return {file.path: set(map(str.strip, file.text.split("\n"))) for file in self._other_sources.files}


def edited_files(sources: SourceMap, other: SourceMap) -> list[SourceFile]:
    """Return the files that the other version lacks, or has other text in."""
    theirs = {(file.path, file.text) for file in other.files}
    return [file for file in sources.files if (file.path, file.text) not in theirs]


def _ends(edge: Edge) -> tuple[Node, Node]:
    return edge.source, edge.target
