"""What a reader gives its nodes and flows to. Lowering provides it, and turns the flows into edges."""

import json
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.model.details import NO_DETAILS, Details, Fact, Field, overridden
from lineagec.model.graph import Canvas, Graph, Layer, Node, Resource
from lineagec.model.origin import NOWHERE, Origin
from lineagec.model.template import EdgeType, Form, Role, Template, template_from_levels
from lineagec.model.tuples import maker_of
from lineagec.project.templates import Templates


class InputFlow(NamedTuple):
    """From one column to another, or between any two nodes as a whole."""

    source: Node | None
    """None if the target is generated."""
    target: Node
    type: EdgeType
    details: Details
    origin: Origin
    job: Node | None = None
    external: bool = False
    unchecked: bool = False
    earlier: tuple[Origin, ...] = ()
    """For a route through tables that are dropped, the places of its other steps."""


_new_flow = maker_of(InputFlow)


class ListedColumn(NamedTuple):
    name: str
    datatype: str
    description: str | None


class DefiningCode(NamedTuple):
    name: str
    digest: str
    """Equal for two that have the same text, however it is laid out."""
    origin: Origin


class Sink(ABC):
    """A reader changes only the nodes that it makes. It may leave them untyped, for lowering to infer."""

    def __init__(
        self, graph: Graph, templates: Templates, problems: Problems, open_tables: set[Node], importing: bool
    ) -> None:
        self.graph = graph
        """The nodes so far, whoever made them. It has no edges yet."""
        self.templates = templates
        self.problems = problems
        self.open_tables = open_tables
        """Of these, some reader knows only the columns that it saw mentioned."""
        self.importing = importing
        """The result is to be written as sources, beside the project's, which cannot be changed."""
        self.flows: list[InputFlow] = []
        self.defined: dict[Node, tuple[Collection[Node], Origin]] = {}
        """The tables that have just these columns, with the place that says so. No source may add one."""
        self.absent: set[Node] = set()
        """Columns that one input names and another's table lacks. They and their flows are left out."""
        self.functions: set[str] = set()
        """The names of those that it defines and that may read a table, with case folded."""
        self.foreign_functions: set[str] = set()
        """The same of the other inputs. A call of one is not followed."""
        self.list_columns: Callable[[Node], Sequence[ListedColumn]] = lambda _: ()
        """A reader that runs last sets this, if it can tell beforehand which columns a table has."""
        self.temporaries: set[tuple[str, ...]] = set()
        """The paths that temporary tables have taken. All the inputs of a compile share it."""
        self.temporary_makers: dict[tuple[str, ...], dict[tuple[str, ...], Origin]] = {}
        """For each that outlives its maker, its paths and where they are made. This is shared too."""
        self.code: dict[tuple[Hashable, str], DefiningCode] = {}
        """That of its views, by their nodes, and of its routines, by their paths; then by signatures."""
        self.changes: list[tuple[Hashable, str, Origin]] = []
        """The tables and routines that it changes but does not define, keyed as in `code`, and named."""
        self.whole_schemas: dict[Node, Collection[str]] = {}
        """The schemas whose catalogue was read, each with the names of all its tables and routines."""
        self.whole_databases: dict[Node, Callable[[str], bool]] = {}
        """The databases of which every schema was read whose name passes the test."""
        self.partitions: dict[Node, Node] = {}
        """The table that each partition is a part of."""

    def option(self, name: str, value: str = "", /, **pairs: str) -> str:
        """Word an option as the user writes it: on the command line, or as a key of an input."""
        if self.importing:
            values = [value] if value else [f"{key}={text}" for key, text in pairs.items()]
            return " ".join(f"--{name} {shlex.quote(each)}" for each in values) or f"--{name}"
        if pairs:
            entries = (f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in pairs.items())
            value = f"{{{', '.join(entries)}}}"
        return f"`{name}: {value}`" if value else f"the key `{name}`"

    @abstractmethod
    def is_declared(self, node: Node) -> bool:
        """Return True if the node is the project's, and not one that this reader made."""

    @abstractmethod
    def is_closed(self, table: Node) -> bool:
        """Return True if another input defines the table in full, so that this one may add no column."""

    @abstractmethod
    def listed_columns(self, table: Node) -> Sequence[ListedColumn]:
        """Return what the first input that knows the table gives with `list_columns`."""

    @abstractmethod
    def close(self, table: Node) -> None:
        """Say that it has its last columns. If it is `defined`, those of external inputs go."""

    @abstractmethod
    def restate(self, node: Node, origin: Origin) -> None:
        """Record a further place that defines a node."""

    @abstractmethod
    def segments(self, path: str) -> list[str]:
        """Split the path of an option, and fill in its variables. Raises UsageError."""

    @abstractmethod
    def provide(self, path: Sequence[str], define: Callable[[], bool]) -> None:
        """Promise a table, which `define` makes if a `copy` or another input needs it early."""

    @abstractmethod
    def borrow(self, table: Node, origin: Origin, describe: Callable[[], None]) -> None:
        """Say that the file of `origin` only tells of a table that others make, as a dbt source does.

        `describe` is run after every input's promises, unless another input or member has the table.
        """

    @abstractmethod
    def connect_later(self, connect: Callable[[], str | None]) -> None:
        """Put off the rest of the reader's work until every input has made or promised its tables."""

    @abstractmethod
    def complete(self, path: Sequence[str]) -> None:
        """Run whatever else makes the table at this path, or its columns, before they are read."""

    @abstractmethod
    def add_layer(self, layer: Layer, origin: Origin) -> None: ...

    @abstractmethod
    def add_resource(
        self,
        name: str,
        template: Template,
        origin: Origin,
        *,
        layer: Layer | None = None,
        external: bool = False,
    ) -> Resource:
        """Without `layer`, the resource is in its template's default layer."""

    @abstractmethod
    def remove(self, nodes: Collection[Node]) -> None:
        """Take back nodes that this reader made, and the resources of the roots among them."""

    @abstractmethod
    def add_canvas(self, canvas: Canvas) -> None: ...

    def resource(
        self,
        name: str,
        origin: Origin,
        type_name: str | None = None,
        *,
        levels: Sequence[str] = (),
        holds: Role = Role.DATASET,
    ) -> Node:
        """Return the root of the first resource of that name, which is made if there is none.

        A new one takes its type's template; failing that `levels`, and failing those it is free-form.
        An optional template comes before `levels` only if `type_name` asks for it.
        """
        if known := next((root for root in self.graph.roots if root.name == name), None):
            return known
        bundled = self.templates.get(type_name or name)
        if bundled and (type_name or not levels or not bundled.optional):
            return self.add_resource(name, bundled, origin).root
        type_name = type_name or name
        template = template_from_levels(type_name, levels) if levels else Template(type_name, Form.FREE)
        resource = self.add_resource(name, template, origin)
        resource.holds = holds
        return resource.root

    def node(
        self,
        parent: Node,
        name: str,
        origin: Origin,
        type_name: str | None = None,
        *,
        leaf: bool = False,
        details: Details = NO_DETAILS,
    ) -> Node:
        """Return the first child of that name, which is made if there is none. What is said first stands."""
        node = next(iter(parent.children_named(name)), None) or parent.add_child(name, origin, leaf=leaf)
        self.describe(node, details, type_name)
        return node

    def describe(self, node: Node, details: Details, type_name: str | None = None) -> None:
        if not self.importing or not self.is_declared(node):
            node.details = overridden(details, node.details)
            if type_name and not node.type_written:
                node.set_type(type_name)

    def path(self, parent: Node, names: Iterable[str], origin: Origin) -> Node:
        for name in names:
            parent = self.node(parent, name, origin)
        return parent

    def edge(
        self,
        source: Node,
        target: Node,
        origin: Origin,
        kind: EdgeType = EdgeType.DIRECT,
        details: Details = NO_DETAILS,
        *,
        job: Node | None = None,
    ) -> None:
        """An edge may be stated again, and its details then add up. With `job` it runs as with `via`."""
        self.flows.append(_new_flow((source, target, kind, details, origin, job, False, False, ())))

    def filters(
        self,
        columns: Iterable[Node],
        target: Node,
        places: Mapping[Node, Origin],
        origin: Origin,
        *,
        job: Node | None = None,
    ) -> None:
        """Each of these columns filters the target, at its own place or else at `origin`."""
        kind, add = EdgeType.FILTER, self.flows.append
        for source in columns:
            at = places.get(source, origin)
            add(_new_flow((source, target, kind, NO_DETAILS, at, job, False, False, ())))

    def generated(
        self, column: Node, origin: Origin, details: Details = NO_DETAILS, *, job: Node | None = None
    ) -> None:
        self.flows.append(InputFlow(None, column, EdgeType.DIRECT, details, origin, job))


OptionWording: TypeAlias = Callable[..., str]
"""`Sink.option`."""

Reader: TypeAlias = Callable[[Sink], str | None]
"""It may return a line that sums up what it read."""


class Input(NamedTuple):
    name: str
    read: Reader
    origin: Origin = NOWHERE
    """Of its entry in the settings."""
    external: bool = False
    other_files: int = 0
    """How many files of other kinds its folders hold."""
    defines_tables: bool = True
    """If not, it finds the tables that it mentions by their names, so it connects after all the others."""
    homes: Sequence[str] = ()
    """The paths under which it may add tables."""
    dialect: str | None = None
    """The name of its SQL dialect, which `drift` compares names and types by."""


class EmptyInputError(UsageError):
    """Nothing in the input could be read."""

    findings: Sequence[Finding] = ()
    """They say why."""


def facts(
    origin: Origin, *, description: str | None = None, datatype: str | None = None, logic: str | None = None
) -> Details:
    """Return details from whichever of these are not empty."""
    if not (description or datatype):
        return {Field.LOGIC: Fact((logic,), origin)} if logic else NO_DETAILS
    given = {Field.DESCRIPTION: description, Field.DATATYPE: datatype, Field.LOGIC: logic}
    return {key: Fact((value,), origin) for key, value in given.items() if value}
