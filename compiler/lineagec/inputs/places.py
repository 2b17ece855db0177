"""Where a table or a job that another tool names goes in the graph."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest
from lineagec.inputs.sink import InputFlow, Sink
from lineagec.model import limits
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType, Form, NodeType, Role, Template
from lineagec.queries.lookup import by_folded_name

TypedName = tuple[str, str]

_PLAIN_LEVELS = ("Folder*", "Table", "Column")
_TABLE_ROLES = (Role.DATASET, Role.REPORT)


class Places:
    def __init__(self, sink: Sink) -> None:
        self._sink, self._problems = sink, sink.problems
        self._folded: dict[Node, dict[str, list[Node]]] = {}
        self._absent_columns: dict[tuple[Node, str], Node] = {}

    @cached_property
    def project_tables(self) -> list[Node]:
        nodes = (node for node in self._sink.graph.nodes() if self._sink.is_declared(node))
        return [node for node in nodes if not node.leaf and node.role in _TABLE_ROLES]

    def ending_in(self, names: Sequence[str]) -> list[Node]:
        """The project's tables whose paths end so. Case counts only where it tells some apart."""
        tables = self._tables_by_name.get(names[-1].casefold(), ())
        ends = {table: [node.name for node in table.ancestry()[-len(names) :]] for table in tables}
        folded = [name.casefold() for name in names]
        return [table for table, end in ends.items() if end == list(names)] or [
            table for table, end in ends.items() if [name.casefold() for name in end] == folded
        ]

    def in_technology(
        self, type_name: str, names: Sequence[str], origin: Origin, top: str | None = None
    ) -> Node | None:
        """In the first resource of that type. None if its template has no table at that depth."""
        resource = next((each for each in self._sink.graph.resources if each.type == type_name), None)
        template = resource.template if resource else self._sink.templates.get(type_name)
        types = _usual_types(template, len(names), top) if template and all(names) else None
        if not types:
            return None
        root = resource.root if resource else self._sink.resource(type_name, origin)
        return self._descend(root, zip(names, types, strict=True), origin) if root.type == type_name else None

    def has_top(self, type_name: str, name: str) -> bool:
        """Return True if a resource of that type has a node of that name directly under it."""
        return any(root.type == type_name and name in root.children for root in self._sink.graph.roots)

    def is_optional(self, type_name: str) -> bool:
        template = self._sink.templates.get(type_name)
        return template is not None and template.optional

    def named(self, resource_name: str, names: Sequence[str], origin: Origin) -> Node:
        """With the template's types for a table at that depth, or else with plain ones."""
        template = self._sink.templates.get(resource_name)
        fitting = resource_name if template and _usual_types(template, len(names)) else None
        root = self._sink.resource(resource_name, origin, fitting, levels=_PLAIN_LEVELS)
        types = _usual_types(root.resource.template, len(names)) or ["Folder"] * (len(names) - 1) + ["Table"]
        return self.typed([(root.name, root.type), *zip(names, types, strict=True)], origin)

    def typed(self, steps: Sequence[TypedName], origin: Origin) -> Node:
        """The first step is the resource. A new one becomes free-form if its template refuses the rest."""
        (name, type_name), *below = steps
        root = self._sink.resource(name, origin, type_name)
        resource = root.resource
        if not _allows(resource.template, [kind for _, kind in below]):
            if self._sink.is_declared(root):
                return self.typed([(f"{name} (imported)", type_name), *below], origin)
            resource.template = Template(resource.type, Form.FREE)
            for node in root.walk():
                node.kind = NodeType(node.type)
        return self._descend(root, below, origin)

    def column(self, table: Node, name: str, origin: Origin, details: Details = NO_DETAILS) -> Node:
        if known := self.project_column(table, name):
            return known
        is_new = name not in table.children
        if is_new and self._sink.is_closed(table):  # A struct that is one column stands for its fields.
            return self.project_column(table, name.partition(".")[0]) or self._absent(table, name, origin)
        if is_new and not self._sink.is_declared(table):
            self._sink.open_tables.add(table)  # Another input may mention more of its columns.
        elif is_new and self._project_children(table) and table not in self._sink.open_tables:
            message = f"the project's `{table.path}` has no column `{name}`, so it is added"
            self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=self._nearest(table, name))
        kind = table.resource.template.leaf_type(table.kind).name or "Column"
        return self._sink.node(table, name, origin, kind, leaf=True, details=details)

    def _absent(self, table: Node, name: str, origin: Origin) -> Node:
        """A stale sheet or an old event must not keep alive a column that the SQL has dropped."""
        if (table, name) not in self._absent_columns:
            self._absent_columns[table, name] = column = Node(name, table, table.resource, origin, leaf=True)
            self._sink.absent.add(column)
            message = f"an input defines `{table.path}` with no column `{name}`, so that gives no edge"
            self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=self._nearest(table, name))
        return self._absent_columns[table, name]

    def _nearest(self, table: Node, name: str) -> Nearest:
        return Nearest(name, lambda: [node.name for node in table.leaves() if self._sink.is_declared(node)])

    def project_column(self, table: Node, name: str) -> Node | None:
        return next((node for node in self._project_children_named(table, name) if node.leaf), None)

    def _descend(self, node: Node, steps: Iterable[TypedName], origin: Origin) -> Node:
        for name, type_name in steps:
            node = self._child(node, name, type_name, origin)
        return node

    def _child(self, parent: Node, name: str, type_name: str, origin: Origin) -> Node:
        """A file and a directory may share a name; a view of the project stands for a table of its name."""
        kind = parent.resource.template.node_type(type_name)
        known = self._project_children_named(parent, name)
        found = [node for node in (*parent.children_named(name), *known) if node.type == type_name]
        if found := found or [node for node in known if node.kind.role is kind.role and not node.leaf]:
            return found[0]
        child = parent.add_child(name, origin)
        child.set_type(type_name)
        return child

    def _project_children_named(self, parent: Node, name: str) -> list[Node]:
        alike = self._project_children(parent).get(name.casefold(), [])
        return alike if len(alike) == 1 else [node for node in alike if node.name == name]

    def _project_children(self, parent: Node) -> dict[str, list[Node]]:
        if parent not in self._folded:
            self._folded[parent] = by_folded_name(filter(self._sink.is_declared, parent.children.values()))
        return self._folded[parent]

    @cached_property
    def _tables_by_name(self) -> dict[str, list[Node]]:
        return by_folded_name(self.project_tables)


def _usual_types(template: Template, depth: int, top: str | None = None) -> list[str] | None:
    if depth >= limits.PATH_SEGMENTS:
        return None
    types: list[str] = []
    choices: Sequence[str] = [name for name in template.top if top in (None, name)]
    for _ in range(depth - 1):
        if not choices:
            return None
        types.append(choices[0])
        choices = template.node_type(choices[0]).children
    last = next((name for name in choices if template.node_type(name).role in _TABLE_ROLES), None)
    return [*types, last] if last else None


def _allows(template: Template, types: Sequence[str]) -> bool:
    if template.form is Form.FREE or not types:
        return True
    nested = all(child in template.node_type(parent).children for parent, child in pairwise(types))
    return types[0] in template.top and nested and EdgeType.DIRECT in template.node_type(types[-1]).ends


def named_job(sink: Sink, names: Sequence[str], origin: Origin, details: Details = NO_DETAILS) -> Node:
    """`names` is the job's own, after its namespace if it has one."""
    levels = ["Namespace", "Job", "Field"][-len(names) - 1 :]
    root = sink.resource(
        "OpenLineage Jobs" if len(names) > 1 else "Mapping Jobs", origin, levels=levels, holds=Role.JOB
    )
    return sink.node(sink.path(root, names[:-1], origin), names[-1], origin, "Job", details=details)


def add_whole_edges(sink: Sink, job: Sequence[str], edges: Sequence[InputFlow]) -> None:
    """All that enters a job reaches all that leaves it, so targets whose sources differ get a job each."""
    feeds: dict[Node, set[tuple[Node | None, EdgeType]]] = {}
    for source, target, kind, *_ in edges:
        feeds.setdefault(target, set()).add((source, kind))
    apart = len(set(map(frozenset, feeds.values()))) > 1
    for edge in edges:
        names = [*job[:-1], f"{job[-1]} > {edge.target.path[1:]}"] if job and apart else job
        sink.flows.append(edge._replace(job=named_job(sink, names, edge.origin)) if job else edge)
