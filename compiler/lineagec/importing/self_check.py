"""`lossy-import`: whatever a build of the printed sources would not give back."""

from collections.abc import Iterator

from lineagec.diagnostics.codes import Code
from lineagec.formats.manta import manta_attributes
from lineagec.importing.imported import Imported
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin
from lineagec.queries.compare import compare, compare_layers

_HINT = "this is a fault in lineagec: please report it, with this part of the input"


def check_nothing_lost(imported: Imported, built: Graph) -> None:
    """`built` is what the sources compile to. A fault is reported in the input, at its start if need be."""
    start = next(file.start for file in imported.problems.sources.files if imported.is_in_input(file.start))
    for origin, change in _changes(imported, built, start):
        origin = origin if imported.is_in_input(origin) else start
        imported.problems.add(Code.LOSSY_IMPORT, origin, f"the sources would {change}", hint=_HINT)


def _changes(imported: Imported, built: Graph, start: Origin) -> Iterator[tuple[Origin, str]]:
    """Details are compared as Manta's attributes, since a source may have to spell a field as one."""
    read = imported.graph
    nodes, edges, kept = compare(read, built, facts=manta_attributes)
    added, removed = compare_layers(read, built)
    yield from ((start, f"change the layer `{layer.name}`") for layer in (*added, *removed))
    for node, written in kept.items():
        if node.role is not written.role and not imported.is_declared(node):
            yield node.origin, f"give {_described(node)} the role {written.role}, not {node.role}"
    for changes in (nodes, edges):
        # A `copy` or a `like` of the project rightly takes in what the import adds.
        made_up = (each for each in changes.added if imported.is_in_input(each.origin))
        yield from ((start, f"add {_described(each)}") for each in made_up)
        yield from ((each.origin, f"lose {_described(each)}") for each in changes.removed)
        for before, _, differences in changes.changed:
            what = "attributes" if differences[0].is_attribute else f"`{differences[0].name}`"
            yield before.origin, f"change the {what} of {_described(before)}"


def _described(item: Node | Edge) -> str:
    if isinstance(item, Node):
        return f"the {item.type} `{item.path}`"
    return f"the {item.type} edge from `{item.source.path}` to `{item.target.path}`"
