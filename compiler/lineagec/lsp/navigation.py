"""From a place in a file to the nodes that it names, and from a node to its places."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lineagec.diagnostics.sources import SourceFile, line_end, line_start
from lineagec.editing.index import Index, Mention
from lineagec.editing.slots import DECLARING
from lineagec.lowering.flows.expansion import Expansion
from lineagec.model.graph import Node
from lineagec.model.origin import offset


class Occurrence(NamedTuple):
    """One segment of a path in a file, and the node that it means."""

    file: SourceFile
    start: int
    end: int
    node: Node
    is_alias: bool = False


def occurrences_at(index: Index, file: SourceFile, position: int) -> list[Occurrence]:
    """Return what is at the position. One name in a flow can stand for columns of several tables."""
    first = file.start + line_start(file.text, position)
    near = (
        each
        for each in index.mentions_in(file)
        if first <= each.slot.text.origin <= file.start + position + 1
    )
    return [each for each in _occurrences(index, near) if each.start <= position <= each.end]


def definitions(index: Index, node: Node) -> list[Occurrence]:
    """Return the node's declarations, or else the line that makes it."""
    if found := _occurrences_of(index, node, index.declarations_of(node)):
        return found
    origin = index.compilation.project.sources.as_written(node.origin)
    file, start = index.file_of(origin), offset(origin)
    return [Occurrence(file, start, line_end(file.text, start), node)]


def references(index: Index, node: Node, *, with_declarations: bool) -> list[Occurrence]:
    mentions = (
        each for each in index.mentions_of(node) if with_declarations or each.slot.part not in DECLARING
    )
    return _occurrences_of(index, node, mentions)


def flow_starting_on_line(index: Index, file: SourceFile, position: int) -> Expansion | None:
    line = range(file.start + line_start(file.text, position), file.start + line_end(file.text, position))
    return next((each for each in index.compilation.lowered.expansions if each.flow.origin in line), None)


def _occurrences_of(index: Index, node: Node, mentions: Iterable[Mention]) -> list[Occurrence]:
    return list(dict.fromkeys(each for each in _occurrences(index, mentions) if each.node is node))


def _occurrences(index: Index, mentions: Iterable[Mention]) -> Iterator[Occurrence]:
    for mention in mentions:
        file = index.file_of(mention.slot.text.origin)
        extents = index.spelling(file).segment_extents(mention.slot.text, mention.segments)
        for (start, end), node in zip(extents, mention.nodes, strict=False):
            yield Occurrence(file, start, end, node, mention.names(node) is None)
