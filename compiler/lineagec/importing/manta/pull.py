"""`--external`: copies chosen subtrees of an export as external nodes. Their edges stay the scanners'."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from lineagec.diagnostics.codes import Severity
from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.formats.manta import MANTA_NAMES, manta_attributes
from lineagec.importing.declarations import is_plain_column
from lineagec.importing.destination import Destination, Sources
from lineagec.importing.imported import Imported
from lineagec.importing.manta.export import Export, row_findings, to_sources
from lineagec.importing.manta.pulled_files import Attributes, footer, header, identity
from lineagec.inputs.manta.shape import shape
from lineagec.inputs.sink import Input, Sink, facts
from lineagec.model.details import Field
from lineagec.model.graph import Graph, Node, Resource
from lineagec.model.paths import PathError, name_and_type, split_path
from lineagec.queries.lookup import look_below, look_up
from lineagec.syntax.values import open_brackets

DATA_TYPE = MANTA_NAMES[Field.DATATYPE]


def find_selected(export: Graph, path: str, *, loosely: bool = False) -> Node:
    """`loosely` follows a node whose case or type has changed."""
    try:
        segments = split_path(path.removesuffix("/"))
    except PathError as error:
        raise UsageError(f"`{path}` is not a path: {error}") from error
    found, rest = look_up(export.roots, segments)
    while rest and len(found) <= 1:
        children = list(found[0].children.values()) if found else export.roots
        name = name_and_type(rest[0])[0].casefold()
        if not (alike := [each for each in children if loosely and each.name.casefold() == name]):
            what = f"`{rest[0]}` in `{found[0].path}`" if found else f"resource `{rest[0]}`"
            raise UsageError(f"the export has no {what}.{did_you_mean(rest[0], (n.name for n in children))}")
        found, rest = look_below(alike, rest[1:])
    if len(found) > 1:
        raise UsageError(f"`{path}` could be {listing([each.path for each in found], 'or')}; write its type")
    return found[0]


def still_selected(export: Graph, selected: Sequence[str]) -> list[Node]:
    """Return the tops of an earlier pull that this export still has."""
    tops = [] if selected else export.roots
    for path in selected:
        with suppress(UsageError):
            tops.append(find_selected(export, path, loosely=True))
    return tops


def pull(
    export: Export, tops: Iterable[Node], selected: Sequence[str], destination: Destination
) -> tuple[Sources | None, list[Finding]]:
    """`selected` are the paths that an update is to follow again."""
    scanned: dict[str, Attributes] = {}
    imported = Imported(Input("manta", lambda sink: scanned.update(_copy_subtrees(export, tops, sink))))
    if sources := to_sources(imported, destination, header(selected)):
        files = sources.compilation.project.sources
        by_file: dict[str, list[tuple[Node, Attributes]]] = {name: [] for name in sources.texts}
        for node in sources.compilation.graph.nodes():
            if attributes := scanned.get(identity(node)):
                by_file[files.file_of(node.origin).path].append((node, attributes))
        sources = sources._replace(
            texts={name: text + footer(by_file[name]) for name, text in sources.texts.items()}
        )
    return sources, row_findings(imported.problems)


def _copy_subtrees(export: Export, tops: Iterable[Node], sink: Sink) -> dict[str, Attributes]:
    """Copy them with their parents, and return the attributes that are kept in comments instead.

    Those are all but the data types that a column can be declared with, which no build sends back.
    """
    for file in export.problems.sources.files:  # The copies keep the origins of their rows.
        sink.problems.sources.add(file.path, file.shown_as, file.text)
    sink.problems.extend(each for each in export.problems if each.code.severity is Severity.WARNING)
    wanted = {node for top in tops for node in (*top.ancestry(), *top.walk())}
    copies: dict[Node | None, Node] = {}

    def copy_of(resource: Resource) -> Resource:
        root, layer = resource.root, resource.layer
        if root not in copies:
            sink.add_layer(layer, root.origin)
            copy = sink.add_resource(root.name, resource.template, root.origin, layer=layer, external=True)
            copy.description, copies[root] = resource.description, copy.root
        return copies[root].resource

    for root in filter(wanted.__contains__, export.graph.roots):
        copy_of(root.resource)
    nodes = list(filter(wanted.__contains__, export.graph.nodes()))
    for node in nodes:
        copy = copies[node] = copies[node.parent].add_child(node.name, node.origin)
        copy.resource, copy.kind, copy.type_written = copy_of(node.resource), node.kind, node.type_written
    shape(sink, roles={})

    scanned: dict[str, Attributes] = {}
    for node in filter(lambda each: each.details, nodes):
        attributes, copy = manta_attributes(node.details), copies[node]
        datatype, *others = attributes.get(DATA_TYPE, [""])
        if is_plain_column(copy) and datatype and not others and not open_brackets(datatype):
            copy.details = facts(node.origin, datatype=attributes.pop(DATA_TYPE)[0])
        scanned[identity(copy)] = attributes
    return scanned
