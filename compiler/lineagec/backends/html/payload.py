"""A Graph as the JSON that templates/viewer/graph.js reads.

Nodes and edges are numbered, and each of their properties is one array, which a browser parses far faster
than a record for each.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any

from lineagec.backends.target import Build
from lineagec.model.details import Details, Field, attributes, field_values
from lineagec.model.graph import Edge, Node
from lineagec.model.origin import Origin
from lineagec.queries.canvases import canvas_views
from lineagec.queries.compare import Changed, Comparison, Difference, Item
from lineagec.queries.logic import Logic

_KIND = ("type", "role", "resource", "layer", "leaf", "external", "generated")
_FACTS = ("description", "datatype", "logic", "attributes")
_NO_FACTS = ((), (), (), ())
_LABELS = {"datatype": "Data type", "external": "Scanned"}


def payload(head: Build, since: tuple[Build, Comparison] | None = None) -> dict[str, Any]:
    """With `since`, what only the base had comes after the head's items, and every difference is marked."""
    nodes, edges = list(head.graph.walk()), list(head.graph.edges)
    number: dict[Node | None, int] = {node: index for index, node in enumerate(nodes)}
    node_places, edge_places, marks = _places(head, nodes), _places(head, edges), None
    edge_facts = _edge_facts(head, edges)
    if since:
        base, (node_changes, edge_changes, kept) = since
        # A comparison does not list the root of a resource that comes or goes with its nodes.
        gone = [node for node in base.graph.walk() if node not in kept]
        new = set(nodes).difference(kept.values())
        number |= {old: number[now] for old, now in kept.items()}
        number |= {node: index for index, node in enumerate(gone, len(nodes))}
        marks = {
            "nodes": _marks(nodes, new, gone, node_changes.changed),
            "edges": _marks(edges, edge_changes.added, edge_changes.removed, edge_changes.changed),
        }
        nodes += gone
        edges += edge_changes.removed
        node_places += _places(base, gone)
        edge_places += _places(base, edge_changes.removed)
        edge_facts += _edge_facts(base, edge_changes.removed)
    return {
        "title": head.connection,
        "description": head.project.settings.description,
        "nodes": {
            "name": [node.name for node in nodes],
            "parent": [number.get(node.parent, -1) for node in nodes],
            "segment": {number[node]: segment for node in nodes if (segment := node.segment) != node.name},
            "kind": _pooled(map(_kind, nodes), _KIND),
            "facts": _pooled(map(_node_facts, nodes), _FACTS),
            "places": _pooled(node_places),
        },
        "edges": {
            "source": [number[edge.source] for edge in edges],
            "target": [number[edge.target] for edge in edges],
            "type": _pooled(edge.type for edge in edges),
            "external": [index for index, edge in enumerate(edges) if edge.external],
            "facts": _pooled(edge_facts, _FACTS),
            "places": _pooled(edge_places),
        },
        "canvases": [
            {
                "name": view.canvas.name,
                "placed": [number[node] for node in view.placed],
                "hidden": [number[node] for node, _ in view.canvas.hidden],
            }
            for view in canvas_views(head.graph)
        ],
        "marks": marks,
    }


def _pooled(values: Iterable[Any], fields: Sequence[str] = ()) -> dict[str, Any]:
    """Return each distinct value once, and each item's position among them. `fields` name a tuple's parts."""
    pool: dict[Any, int] = {}
    positions = [pool.setdefault(value, len(pool)) for value in values]
    distinct = [dict(zip(fields, value, strict=True)) if fields else value for value in pool]
    return {"pool": distinct, "positions": positions}


def _places(build: Build, items: Iterable[Node | Edge]) -> list[tuple[str, ...]]:
    @cache
    def place(origin: Origin) -> str:
        # The path starts at the project's root, so that the page does not depend on the working folder.
        # A workbook's tab follows it, as in `mapping.xlsx[Orders]`.
        origin = build.project.sources.as_written(origin)
        file = build.project.sources.file_of(origin)
        _, bracket, tab = file.shown_as.rpartition("[") if file.shown_as.endswith("]") else ("", "", "")
        return f"{file.path}{bracket}{tab}:{file.line_and_column(origin)[0]}"

    return [tuple(dict.fromkeys(map(place, build.graph.places(item)))) for item in items]


def _kind(node: Node) -> Hashable:
    resource = node.resource
    return node.type, node.role, resource.name, resource.layer.name, node.leaf, node.external, node.generated


def _node_facts(node: Node) -> Hashable:
    if node.parent is None and node.resource.description:
        return (node.resource.description,), (), (), ()
    return _facts(node.details, field_values(node.details, Field.LOGIC))


def _edge_facts(build: Build, edges: Iterable[Edge]) -> list[Hashable]:
    logic = Logic(build.graph)
    return [_facts(edge.details, logic.of_hop(edge)) for edge in edges]


def _facts(details: Details, logic: tuple[str, ...]) -> Hashable:
    if not details and not logic:
        return _NO_FACTS
    fields = [field_values(details, field) for field in (Field.DESCRIPTION, Field.DATATYPE)]
    return *fields, logic, tuple(attributes(details).items())


def _marks(
    in_head: Sequence[Item], added: Iterable[Item], removed: Sequence[Item], changed: Iterable[Changed[Item]]
) -> list[tuple[int, Any]]:
    marks: dict[Item, Any] = {item: {"status": "added", "changes": []} for item in added}
    marks |= {item: {"status": "removed", "changes": []} for item in removed}
    for _, item, differences in changed:
        marks[item] = {"status": "changed", "changes": list(map(_change, differences))}
    return [(index, marks[item]) for index, item in enumerate([*in_head, *removed]) if item in marks]


def _change(difference: Difference) -> tuple[str, Sequence[str], Sequence[str]]:
    """Return the panel's label for a difference, and the values before and after."""
    name, is_attribute, before, after, *_ = difference
    if is_attribute:
        return f"Attribute {name}", before, after
    if name in ("external", "generated"):
        before, after = (["no"], ["yes"]) if "true" in after else (["yes"], ["no"])
    return _LABELS.get(name, name.capitalize()), before, after
