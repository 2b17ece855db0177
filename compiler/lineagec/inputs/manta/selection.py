"""The chosen subtrees of a Repository, with their parents, as external nodes."""

from collections.abc import Iterable
from functools import partial

from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.inputs.manta.repository import Repository
from lineagec.model.graph import Node, Resource
from lineagec.model.paths import PathError, name_and_type, split_path
from lineagec.queries.lookup import fitting


def find_selected(repository: Repository, path: str, *, loosely: bool = False) -> Node:
    """`loosely` follows a node whose case or type has changed."""
    try:
        segments = split_path(path.removesuffix("/"))
    except PathError as error:
        raise UsageError(f"`{path}` is not a path: {error}") from error
    node: Node | None = None
    for segment in segments:
        found = fitting(segment, partial(repository.children_named, node))
        if not found and loosely:
            name = name_and_type(segment)[0].casefold()
            found = [each for each in repository.children(node) if each.name.casefold() == name]
        if len(found) > 1:
            raise UsageError(
                f"`{path}` could be {listing([each.path for each in found], 'or')}; write its type"
            )
        if not found:
            what = f"`{segment}` in `{node.path}`" if node else f"resource `{segment}`"
            names = (each.name for each in repository.children(node))
            raise UsageError(f"the export has no {what}.{did_you_mean(segment, names)}")
        node = found[0]
    assert node is not None
    return node


def select(repository: Repository, tops: Iterable[Node]) -> Repository:
    """It has no edges: those are the scanners' to state."""
    wanted = {node for top in tops for node in (*top.ancestry(), *top.walk())}
    selection = Repository()

    def copy_of(resource: Resource) -> Resource:
        layer = selection.layer(resource.layer, repository.layer_origins[resource.layer])
        copy = selection.resource(resource.name, resource.type, layer, resource.root.origin, external=True)
        copy.description = resource.description
        return copy

    roots = [resource.root for resource in repository.graph.resources]
    copies = {root: copy_of(root.resource).root for root in roots if root in wanted}
    for node in filter(wanted.__contains__, repository.graph.nodes()):
        assert node.parent is not None
        copy = selection.node(copies[node.parent], node.name, node.type, copy_of(node.resource), node.origin)
        copies[node] = copy
        if node in repository.attributes:
            selection.attributes[copy] = repository.attributes[node]
    return selection
