"""`--external`: copies chosen subtrees of an export as external nodes, and with `--edges` their edges."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from lineagec.diagnostics.codes import Severity
from lineagec.diagnostics.findings import Finding
from lineagec.errors import UsageError
from lineagec.formats.manta import MANTA_NAMES, manta_attributes
from lineagec.importing.declarations import is_plain_column
from lineagec.importing.destination import Destination, Sources
from lineagec.importing.imported import Imported
from lineagec.importing.manta.export import Export, row_findings, to_sources
from lineagec.importing.manta.pulled_files import Attributes, Pull, footer, header, identity
from lineagec.inputs.manta.selection import find_top, subtrees
from lineagec.inputs.manta.shape import shape
from lineagec.inputs.sink import Input, InputFlow, Sink, facts
from lineagec.model.details import Field
from lineagec.model.graph import Graph, Node, Resource
from lineagec.model.paths import PathError, split_path
from lineagec.syntax.values import open_brackets

DATA_TYPE = MANTA_NAMES[Field.DATATYPE]


def find_selected(export: Graph, path: str, *, loosely: bool = False) -> Node:
    """`loosely` follows a node whose case or type has changed."""
    try:
        segments = split_path(path.removesuffix("/"))
    except PathError as error:
        raise UsageError(f"`{path}` is not a path: {error}") from error
    return find_top(export, segments, loosely=loosely)


def still_selected(export: Graph, selected: Sequence[str]) -> list[Node]:
    """Return the tops of an earlier pull that this export still has."""
    tops = [] if selected else export.roots
    for path in selected:
        with suppress(UsageError):
            tops.append(find_selected(export, path, loosely=True))
    return tops


def pull(
    export: Export, tops: Iterable[Node], request: Pull, destination: Destination
) -> tuple[Sources | None, list[Finding]]:
    """The files remember the request, so that an update can follow it again."""
    scanned: dict[str, Attributes] = {}
    imported = Imported(
        Input("manta", lambda sink: scanned.update(_copy_subtrees(export, tops, request.edges, sink)))
    )
    if sources := to_sources(imported, destination, header(request)):
        files = sources.compilation.project.sources
        by_file: dict[str, list[tuple[Node, Attributes]]] = {name: [] for name in sources.texts}
        for node in sources.compilation.graph.nodes():
            if attributes := scanned.get(identity(node)):
                by_file[files.file_of(node.origin).path].append((node, attributes))
        sources = sources._replace(
            texts={name: text + footer(by_file[name]) for name, text in sources.texts.items()}
        )
    return sources, row_findings(imported.problems)


def _copy_subtrees(export: Export, tops: Iterable[Node], edges: bool, sink: Sink) -> dict[str, Attributes]:
    """Copy them with their parents, and return the attributes that are kept in comments instead.

    Those are all but the data types that a column can be declared with, which no build sends back.
    """
    for file in export.problems.sources.files:  # The copies keep the origins of their rows.
        sink.problems.sources.add(file.path, file.shown_as, file.text)
    sink.problems.extend(each for each in export.problems if each.code.severity is Severity.WARNING)
    wanted = subtrees(tops)
    copies: dict[Node | None, Node] = {}

    def copy_of(resource: Resource) -> Resource:
        root, layer = resource.root, resource.layer
        if root not in copies:
            for each in export.graph.layers:  # Every pull must agree on which of a type is the default.
                if each.type == layer.type:
                    sink.add_layer(each, root.origin)
            copy = sink.add_resource(root.name, resource.template, root.origin, layer=layer, external=True)
            copy.description, copies[root] = resource.description, copy.root
        return copies[root].resource

    for root in filter(wanted.__contains__, export.graph.roots):
        copy_of(root.resource)
    nodes = list(filter(wanted.__contains__, export.graph.nodes()))
    for node in nodes:
        copy = copies[node] = copies[node.parent].add_child(node.name, node.origin)
        copy.resource, copy.kind, copy.type_written = copy_of(node.resource), node.kind, node.type_written
    for edge in export.graph.edges if edges else ():
        if edge.source in wanted and edge.target in wanted:
            ends = copies[edge.source], copies[edge.target]
            sink.flows.append(
                InputFlow(*ends, edge.type, edge.details, edge.origin, external=True, unchecked=True)
            )
    shape(sink, stated={})

    scanned: dict[str, Attributes] = {}
    for node in filter(lambda each: each.details, nodes):
        attributes, copy = manta_attributes(node.details), copies[node]
        datatype, *others = attributes.get(DATA_TYPE, [""])
        if is_plain_column(copy) and datatype and not others and not open_brackets(datatype):
            copy.details = facts(node.origin, datatype=attributes.pop(DATA_TYPE)[0])
        scanned[identity(copy)] = attributes
    return scanned
