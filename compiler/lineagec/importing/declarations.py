"""An input's nodes as declarations: short paths, and types only where inference would differ."""

from collections.abc import Container, Iterable, Mapping, Sequence

from lineagec.importing.imported import Imported
from lineagec.importing.naming import representable, segment_text
from lineagec.model.details import NO_DETAILS, Details, Field, without
from lineagec.model.graph import Node, Resource
from lineagec.model.paths import format_type, without_variables
from lineagec.model.template import LEAF_ROLES, UNTYPED, Form, NodeType, Role
from lineagec.syntax.document import Columns, NodeBody, NodeDeclaration, ResourceDeclaration, Text

_HOLDS = {Role.JOB: "jobs", Role.REPORT: "reports"}
_BARE = NodeBody()


def is_plain_column(node: Node) -> bool:
    """A map of columns can hold no namesakes, and has no keys for children, a resource or `external`."""
    parent = node.parent
    return (
        node.leaf
        and parent is not None
        and not (node.namesakes or node.children)
        and node.resource is parent.resource
        and node.external == parent.external
    )


def _sways_inference(child: Node) -> bool:
    """Such a child can make the compiler take its parent for a table, or not, against what `leaf` says."""
    return child.kind.role in LEAF_ROLES and not child.leaf


def _columns(bodies: Mapping[str, NodeBody]) -> Columns:
    if not bodies:
        return _BARE.columns
    return Columns(
        list(bodies), [0] * len(bodies), {name: body for name, body in bodies.items() if body != _BARE}
    )


class Declarer:
    def __init__(self, imported: Imported, aliases: Mapping[Node, str], homes: Container[Node]) -> None:
        self._imported, self._aliases, self._homes = imported, aliases, homes
        self._said_by_flows = {
            each.column: each.details for each in imported.graph.generations if not each.flow.job
        }

    def resource(self, home: Node) -> ResourceDeclaration | None:
        """Return the part of a resource that goes in this home's file: all below it but other homes."""
        root, *above = home.ancestry()
        if not above:
            nodes = self._children(home.children.values())
        else:
            nodes = self._node(home, [self._step(node) for node in above[:-1]])
        if self._imported.is_declared(root):
            # Sources are declared before any input is read, so they cannot lean on an input's resource.
            of_input = self._imported.graph.owner(root).input
            header = (
                self._header(root.resource) if of_input else ResourceDeclaration(Text(segment_text(root)))
            )
            return header._replace(nodes=nodes) if nodes else None
        return self._header(root.resource)._replace(nodes=nodes) if nodes or not root.children else None

    def _header(self, resource: Resource) -> ResourceDeclaration:
        template, layer = resource.template, resource.layer
        by_default = layer.type == template.default_layer and len(self._imported.layers_like(layer)) == 1
        return ResourceDeclaration(
            Text(segment_text(resource.root)),
            type=Text(resource.type)
            if resource.type != resource.name and not resource.root.namesakes
            else None,
            layer=None if by_default else Text(layer.name),
            template=Text("none") if template.form is Form.FREE else None,
            levels=[Text(level) for level in template.levels],
            holds=Text(_HOLDS[resource.holds]) if resource.holds in _HOLDS else None,
            roles=[(Text(name), Text(kind.role.value)) for name, kind in template.node_types.items()]
            if template.form is Form.FREE
            else (),
            external=Text("true") if resource.external else None,
            description=Text(resource.description) if resource.description else None,
        )

    def _children(self, nodes: Iterable[Node]) -> list[NodeDeclaration]:
        return [each for node in nodes if node not in self._homes for each in self._node(node, [])]

    def _node(self, node: Node, steps: list[str]) -> list[NodeDeclaration]:
        """Return nothing for a node that exists already, or is declared on the way to another home."""
        made = self._imported.job_leaves
        declared = [each for each in node.children.values() if each not in made or self._needs_type(each)]
        columns, *more_columns = self._column_lists(node, declared)
        children = self._children(each for each in declared if not is_plain_column(each))
        body = self._body(node)._replace(columns=columns, nodes=children)
        if body._replace(nodes=(), type=None) == _BARE:
            if len(children) == 1:
                path, inner = children[0]
                return [NodeDeclaration(Text("/".join([*steps, self._step(node), path.text])), inner)]
            if not children and (self._imported.is_declared(node) or declared):
                return []
        if node.namesakes:
            body = body._replace(type=None)
        path = Text("/".join([*steps, segment_text(node)]))
        again = [NodeDeclaration(path, NodeBody(columns=each)) for each in more_columns]
        return [NodeDeclaration(path, body._replace(nodes=children or ())), *again]

    def _column_lists(self, table: Node, children: Sequence[Node]) -> list[Columns]:
        """Return one list, and a further one for each namesake, since a list holds a name once.

        A leaf that is declared under `nodes` is listed too, unless its type alone makes it a leaf.
        """
        lists: list[dict[str, NodeBody]] = [{}]
        usual = None
        for node in children:
            if not node.leaf or self._imported.is_declared(node):
                continue
            if not is_plain_column(node):
                typed = bool(node.namesakes) or self._needs_type(node)
                if not typed or node.children or node.kind.role not in LEAF_ROLES:
                    if all(node.name in each for each in lists):
                        lists.append({})
                    free = next(each for each in lists if node.name not in each)
                    free[node.name] = NodeBody(type=Text(node.type)) if typed else _BARE
                continue
            usual = usual or self._inferred(node, table)
            is_bare = (
                not node.details
                and (node.kind is usual or not node.type_written)
                and node not in self._aliases
            )
            lists[0][node.name] = _BARE if is_bare else self._body(node, tuple(Field))
        return list(map(_columns, lists))

    def _body(self, node: Node, fields: Container[Field] = (Field.DESCRIPTION, Field.LOGIC)) -> NodeBody:
        parent = node.parent
        if parent is None or self._imported.is_declared(node):
            return _BARE
        moved = node.resource is not parent.resource
        inherited = node.resource.external if moved else parent.external
        return NodeBody(
            type=Text(node.type) if self._needs_type(node) else None,
            alias=Text(self._aliases[node]) if node in self._aliases else None,
            external=Text(str(node.external).lower()) if node.external != inherited else None,
            resource=Text(segment_text(node.resource.root)) if moved else None,
            details=representable(self._details(node), fields),
        )

    def _details(self, node: Node) -> Details:
        """Leave out what the flows will say again."""
        if node in self._imported.job_leaves:
            return NO_DETAILS
        return without(node.details, said) if (said := self._said_by_flows.get(node)) else node.details

    def _step(self, node: Node) -> str:
        typed = self._needs_type(node) and not node.namesakes
        return segment_text(node) + (without_variables(format_type(node.type)) if typed else "")

    def _needs_type(self, node: Node) -> bool:
        parent = node.parent
        if not node.type_written or parent is None or self._imported.is_declared(node):
            return False
        if node.resource is not parent.resource or (node.external and node.is_table):
            return True  # The type of a scanned table is known here, and would otherwise count as a guess.
        if any(map(_sways_inference, node.children.values())):
            return True
        return node.type != self._inferred(node, parent).name

    def _inferred(self, node: Node, parent: Node) -> NodeType:
        template = node.resource.template
        allowed = [template.node_type(name) for name in parent.kind.children]
        if node.leaf:
            allowed = [kind for kind in allowed if kind.role in LEAF_ROLES]
        elif node.is_table:
            allowed = list(filter(template.can_hold_leaves, allowed))
        elif node.children:
            allowed.sort(key=lambda kind: kind.is_only_a_leaf)
        return allowed[0] if allowed else UNTYPED
