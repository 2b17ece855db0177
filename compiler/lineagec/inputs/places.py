"""Where a table that another tool names goes in a Draft."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.inputs.draft import Draft
from lineagec.model import limits
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType, Form, Role, Template

Step = tuple[str, str]
"""A name and a type."""

_PLAIN_LEVELS = ("Folder*", "Table", "Column")
_TABLE_ROLES = (Role.DATASET, Role.REPORT)


class Places:
    def __init__(self, draft: Draft, problems: Problems) -> None:
        self._draft, self._problems = draft, problems
        self._folded: dict[Node, dict[str, list[Node]]] = {}

    @cached_property
    def project_tables(self) -> list[Node]:
        nodes = (node for node in self._draft.graph.nodes() if node in self._draft.existing)
        return [node for node in nodes if not node.leaf and node.role in _TABLE_ROLES]

    def ending_in(self, names: Sequence[str]) -> list[Node]:
        """The project's tables whose paths end so. Case counts only where it tells some apart."""
        tables = self._tables_by_name.get(names[-1].casefold(), ())
        ends = {table: [node.name for node in table.ancestry()[-len(names) :]] for table in tables}
        folded = [name.casefold() for name in names]
        return [table for table, end in ends.items() if end == list(names)] or [
            table for table, end in ends.items() if [name.casefold() for name in end] == folded
        ]

    def in_technology(self, type_name: str, names: Sequence[str], top: str | None = None) -> Node | None:
        """In the first resource of that type. None if its template has no table at that depth."""
        resource = next((each for each in self._draft.graph.resources if each.type == type_name), None)
        template = resource.template if resource else self._draft.templates.get(type_name)
        types = _usual_types(template, len(names), top) if template and all(names) else None
        if not types:
            return None
        root = resource.root if resource else self._draft.resource(type_name)
        return self._descend(root, zip(names, types, strict=True)) if root.type == type_name else None

    def named(self, resource_name: str, names: Sequence[str]) -> Node:
        """With the template's types for a table at that depth, or else with plain ones."""
        root = self._draft.resource(resource_name, levels=_PLAIN_LEVELS)
        types = _usual_types(root.resource.template, len(names)) or ["Folder"] * (len(names) - 1) + ["Table"]
        return self.typed([(root.name, root.type), *zip(names, types, strict=True)])

    def typed(self, steps: Sequence[Step]) -> Node:
        """The first step is the resource. A new one becomes free-form if its template refuses the rest."""
        (name, type_name), *below = steps
        root = self._draft.resource(name, type_name)
        resource = root.resource
        if not _allows(resource.template, [kind for _, kind in below]):
            if root in self._draft.existing:
                return self.typed([(f"{name} (imported)", type_name), *below])
            resource.template = Template(resource.type, Form.FREE)
            self._draft.levels.pop(resource, None)
        return self._descend(root, below)

    def column(self, table: Node, name: str, origin: Origin, details: Details = NO_DETAILS) -> Node:
        if known := self.project_column(table, name):
            return known
        if name not in table.children and self._project_children(table):
            message = f"the project's `{table.path}` has no column `{name}`, so it is added"
            hint = Nearest(
                name, lambda: [node.name for node in table.leaves() if node in self._draft.existing]
            )
            self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=hint)
        kind = table.resource.template.leaf_type(table.kind).name or "Column"
        return self._draft.node(table, name, kind, leaf=True, details=details)

    def project_column(self, table: Node, name: str) -> Node | None:
        return next((node for node in self._project_children_named(table, name) if node.leaf), None)

    def _descend(self, node: Node, steps: Iterable[Step]) -> Node:
        for name, type_name in steps:
            node = self._child(node, name, type_name)
        return node

    def _child(self, parent: Node, name: str, type_name: str) -> Node:
        """A file and a directory may share a name; a view of the project stands for a table of its name."""
        kind = parent.resource.template.node_type(type_name)
        known = self._project_children_named(parent, name)
        found = [node for node in (*parent.children_named(name), *known) if node.type == type_name]
        if found := found or [node for node in known if node.kind.role is kind.role and not node.leaf]:
            return found[0]
        child = parent.add_child(name, 0)
        child.kind = kind
        return child

    def _project_children_named(self, parent: Node, name: str) -> list[Node]:
        alike = self._project_children(parent).get(name.casefold(), [])
        return alike if len(alike) == 1 else [node for node in alike if node.name == name]

    def _project_children(self, parent: Node) -> dict[str, list[Node]]:
        if parent not in self._folded:
            self._folded[parent] = _by_folded_name(
                n for n in parent.children.values() if n in self._draft.existing
            )
        return self._folded[parent]

    @cached_property
    def _tables_by_name(self) -> dict[str, list[Node]]:
        return _by_folded_name(self.project_tables)


def _by_folded_name(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    index: dict[str, list[Node]] = {}
    for node in nodes:
        index.setdefault(node.name.casefold(), []).append(node)
    return index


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
