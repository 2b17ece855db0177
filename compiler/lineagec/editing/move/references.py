"""Rewriting the names and paths that lead to a node, or through it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from lineagec.editing.edits import CannotEditError, Edit
from lineagec.editing.index import Mention
from lineagec.editing.move.relocation import Relocation
from lineagec.editing.slots import DECLARING, EXCEPTING, LITERAL, Part, Slot
from lineagec.model.origin import Origin
from lineagec.model.paths import Typed, format_segment, join_path, name_and_type


def rewritten_mentions(relocation: Relocation, mentions: Iterable[Mention]) -> Iterator[tuple[Origin, Edit]]:
    """Yield an edit for each of these mentions of the node, except the declarations that must move."""
    index, node = relocation.index, relocation.node
    for mention in mentions:
        position, slot = mention.names(node), mention.slot
        if position is None or must_move(relocation, mention):
            continue
        literal = slot.part in LITERAL
        if not literal and relocation.name != node.name:
            _refuse_variable(mention.segments[position])
        new = relocation.name if literal else _new_path(relocation, mention, position)
        if new != slot.text.text:
            spelling = index.spelling(index.file_of(slot.text.origin))
            yield slot.text.origin, spelling.replaced(slot.text, new, literal=literal)


def shared_exceptions(relocation: Relocation) -> Collection[Slot]:
    """Return the names in `except` and `except_tables` that also mean another node, and so must stay."""
    index = relocation.index
    own = [each for each in index.mentions_of(relocation.node) if each.slot.part in EXCEPTING]
    files = {index.file_of(each.slot.text.origin) for each in own}
    readings = Counter(each.slot for file in files for each in index.mentions_in(file))
    return dict.fromkeys(each.slot for each in own if readings[each.slot] > 1)


def must_move(relocation: Relocation, mention: Mention) -> bool:
    """Return True for a declaration inside another that will no longer be above the node."""
    if not relocation.moves or mention.slot.part not in DECLARING:
        return False
    above = relocation.ancestry_of(relocation.node)
    return mention.slot.part is Part.COLUMN or mention.nodes[0].parent not in above


def segments_from_node(relocation: Relocation, mention: Mention) -> list[str]:
    own, *below = mention.segments[mention.nodes.index(relocation.node) :]
    return [own if relocation.name == relocation.node.name else relocation.renamed(own), *below]


def _new_path(relocation: Relocation, mention: Mention, position: int) -> str:
    slot, node = mention.slot, relocation.node
    head, tail = list(mention.segments[:position]), segments_from_node(relocation, mention)
    root = "/" if slot.text.text.startswith("/") else ""
    if slot.part is Part.RULE_PATH:
        head = relocation.segments(relocation.ancestry_of(node)[:-1]) if relocation.moves else head
    elif slot.part is Part.RESOURCE and not _has_written_type(relocation):
        tail = [Typed(tail[0], node.type)]  # Its name was its type.
    elif relocation.moves and slot.part is Part.NODE:
        above = relocation.ancestry_of(node)[:-1]
        kept = [each for each in mention.nodes[:position] if each in above]
        depth = len(mention.nodes[0].ancestry()) - 1 + len(kept)
        head = head[: len(kept)] + relocation.segments(above[depth:])
    elif relocation.moves and (mention.rooted or node.leaf):
        return "/".join([relocation.reference_to(node, slot.text.origin), *map(format_segment, tail[1:])])
    elif slot.flow and slot.part is Part.SOURCE_COLUMN and not head:
        sources = relocation.index.tables_of(slot.flow)[0]
        if node.leaf and any(source.children_named(relocation.name) for source in sources):
            head = relocation.segments([node.table])  # Another source has a column of the new name.
    return root + join_path(head + tail)


def _has_written_type(relocation: Relocation) -> bool:
    declarations = relocation.index.declarations_of(relocation.node)
    return any(each.slot.type or name_and_type(each.segments[0])[1] for each in declarations)


def _refuse_variable(segment: str) -> None:
    if "${" in segment.replace("$${", ""):
        raise CannotEditError(f"its name comes from a variable, as `{segment}`; change the variable's value")
