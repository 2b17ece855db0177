"""An input as Documents: one for each resource or schema, with the flows that write there."""

from collections.abc import Iterable

from lineagec.importing.declarations import Declarer
from lineagec.importing.folding import fold
from lineagec.importing.imported import Imported
from lineagec.importing.naming import Namer, Numbering, full_path, slug
from lineagec.model.graph import Node, Placement
from lineagec.model.template import ABSTRACT_TO_CONCRETE, PERSPECTIVE_LAYER, Form, Role
from lineagec.syntax.document import CanvasDeclaration, Document, FlowDeclaration, LayerDeclaration, Text

_USUAL_LAYERS = (*ABSTRACT_TO_CONCRETE, PERSPECTIVE_LAYER)


def documents_of(imported: Imported, taken_aliases: Iterable[str] = ()) -> dict[str, Document]:
    """Return each Document by the name of its file, without a suffix."""
    roots = imported.graph.roots
    # A pull lies among the user's own files, where an alias could take on a second meaning at any update.
    is_pull = any(edge.external for edge in imported.edges)
    namer = Namer([*taken_aliases, *(root.name for root in roots)], with_aliases=not is_pull)
    homes = dict.fromkeys(home for root in roots for home in _homes_in(root, imported))
    flows: dict[Node, list[FlowDeclaration]] = {}
    for subject, flow in fold(imported, namer):
        home = next(node for node in reversed(subject.ancestry()) if node in homes)
        flows.setdefault(home, []).append(flow)

    canvases = _canvases(imported, namer)
    declarer = Declarer(imported, namer.aliases, homes)
    documents: dict[str, Document] = {}
    file_names = Numbering("-")
    for home in homes:
        resource = declarer.resource(home)
        if resource or home in flows:
            words = dict.fromkeys(slug(node.name, "-") for node in (home.resource.root, home))
            name = file_names.unused("-".join(filter(None, words)) or "lineage")
            documents[name] = Document(resources=[resource] if resource else [], flows=flows.get(home, []))
    if canvases:
        documents[file_names.unused("canvases")] = Document(canvases=canvases)
    return _with_project_wide_parts(documents, imported, namer)


def _canvases(imported: Imported, namer: Namer) -> list[CanvasDeclaration]:
    """An import that adds to a project leaves its canvases alone."""

    def references(placements: Iterable[Placement]) -> list[Text]:
        return [Text(namer.reference(node)) for node, _ in placements]

    canvases = () if any(map(imported.is_declared, imported.graph.roots)) else imported.graph.canvases
    return [
        CanvasDeclaration(Text(each.name), references(each.placed), references(each.hidden))
        for each in canvases
    ]


def _homes_in(root: Node, imported: Imported) -> Iterable[Node]:
    """Yield the root, and each topmost node that holds tables, as a schema does."""
    yield root
    if root.resource.template.form is Form.FREE and root.resource.holds is Role.JOB:
        return  # In scanned scripts, that would be every statement.

    def is_table(node: Node) -> bool:
        return any(leaf.type_written or leaf not in imported.job_leaves for leaf in node.leaves())

    pending = [root]
    for node in pending:
        for child in node.children.values():
            if child.resource is root.resource and child.children and not (child.leaf or is_table(child)):
                if any(map(is_table, child.children.values())):
                    yield child
                else:
                    pending.append(child)


def _with_project_wide_parts(
    documents: dict[str, Document], imported: Imported, namer: Namer
) -> dict[str, Document]:
    """Layers, and the aliases of nodes that the project declares, go in the first file."""
    new = [resource for resource in imported.graph.resources if not imported.is_declared(resource.root)]
    known = {resource.layer for resource in imported.graph.resources if resource not in new}
    on_demand = {
        layer
        for layer in (resource.layer for resource in new)
        if layer.name == layer.type in _USUAL_LAYERS and len(imported.layers_like(layer)) == 1
    }
    layers = dict.fromkeys([*imported.graph.layers, *(resource.layer for resource in new)])
    parts = Document(
        layers=[
            LayerDeclaration(
                Text(layer.name), Text(layer.type), unchecked=layer != imported.layers_like(layer)[0]
            )
            for layer in layers
            if layer not in known | on_demand
        ],
        aliases=[
            (Text(alias), Text(f"/{full_path(node)}"))
            for node, alias in namer.aliases.items()
            if imported.is_declared(node)
        ],
    )
    if not parts.layers and not parts.aliases:
        return documents
    first = next(iter(documents), "lineage")
    return documents | {
        first: documents.get(first, parts)._replace(layers=parts.layers, aliases=parts.aliases)
    }
