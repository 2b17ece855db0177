"""The Document: what one file says, with origins, whichever syntax said it. Nothing in it is resolved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.macroedges.matching import DEFAULT_MATCH, MatchOptions, Strategy
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType


class Text(NamedTuple):
    """A name, a path or another value, as written."""

    text: str
    origin: Origin = 0


class Columns(NamedTuple):
    """Parallel lists, since most columns are only a name and a project can have millions."""

    names: Sequence[str] = ()
    origins: Sequence[Origin] = ()
    bodies: Mapping[str, NodeBody] = {}
    """For the columns that say more than their name."""


class Like(NamedTuple):
    node: Text
    edges: bool = False


class NodeBody(NamedTuple):
    type: Text | None = None
    alias: Text | None = None
    external: Text | None = None
    """`true` or `false`."""
    like: Like | None = None
    resource: Text | None = None
    details: Details = NO_DETAILS
    columns: Columns = Columns()
    nodes: Sequence[NodeDeclaration] = ()
    damaged: bool = False
    """A part was reported and left out."""


class NodeDeclaration(NamedTuple):
    path: Text
    body: NodeBody = NodeBody()


class LayerDeclaration(NamedTuple):
    name: Text
    type: Text
    unchecked: bool = False
    """It may share its type with another layer."""


class ResourceDeclaration(NamedTuple):
    name: Text
    type: Text | None = None
    layer: Text | None = None
    template: Text | None = None
    levels: Sequence[Text] = ()
    holds: Text | None = None
    roles: Sequence[tuple[Text, Text]] = ()
    """A node type, and its role."""
    external: Text | None = None
    description: Text | None = None
    nodes: Sequence[NodeDeclaration] = ()
    damaged: bool = False


class ColumnEntry(NamedTuple):
    """An entry of a flow's `columns`. Without sources, the column is generated."""

    target: Text
    sources: Sequence[Text] = ()
    details: Details = NO_DETAILS


class FlowOptions(NamedTuple):
    type: EdgeType = EdgeType.DIRECT
    strategy: Strategy | None = None
    match: MatchOptions = DEFAULT_MATCH
    match_tables: MatchOptions = DEFAULT_MATCH
    excepted: Sequence[Text] = ()
    excepted_tables: Sequence[Text] = ()
    columns: Sequence[ColumnEntry] = ()
    filters: Sequence[Text] = ()
    via: Text | None = None
    external: bool = False
    unchecked: bool = False
    details: Details = NO_DETAILS
    damaged: bool = False


class FlowDeclaration(NamedTuple):
    origin: Origin
    sources: Sequence[Text]
    targets: Sequence[Text]
    options: FlowOptions = FlowOptions()


class CanvasDeclaration(NamedTuple):
    name: Text
    nodes: Sequence[Text] = ()
    hide: Sequence[Text] = ()


class Annotation(NamedTuple):
    """An entry of `annotate`."""

    node: Text
    details: Details = NO_DETAILS


class Document(NamedTuple):
    layers: Sequence[LayerDeclaration] = ()
    resources: Sequence[ResourceDeclaration] = ()
    aliases: Sequence[tuple[Text, Text]] = ()
    """Name and path."""
    flows: Sequence[FlowDeclaration] = ()
    canvases: Sequence[CanvasDeclaration] = ()
    annotations: Sequence[Annotation] = ()
    unread: Sequence[str] = ()
    """Text that was reported and left out, so that its absence causes no second finding."""


def aliases_in(nodes: Iterable[NodeDeclaration]) -> Iterator[str]:
    """Every alias that these declarations and those inside them give."""
    for _, body in nodes:
        yield from (each.alias.text for each in (body, *body.columns.bodies.values()) if each.alias)
        yield from aliases_in(body.nodes)


def alias_names(document: Document) -> list[str]:
    """Return every alias that a source gives, with `as` or under `aliases`."""
    of_nodes = [name for resource in document.resources for name in aliases_in(resource.nodes)]
    return [*of_nodes, *(name.text for name, _ in document.aliases)]
