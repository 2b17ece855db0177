"""The names that may be written at the cursor."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import Edit
from lineagec.editing.index import Index
from lineagec.editing.probing import MARKER, end_of_name, marked_slot, probe
from lineagec.editing.slots import LITERAL, Part, Slot
from lineagec.lowering.flows.expansion import columns_of
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node
from lineagec.model.paths import PathError, Typed, join_path, name_and_type, quote, split_path
from lineagec.model.template import LEAF_ROLES
from lineagec.syntax.document import FlowDeclaration, Text, aliases_in
from lineagec.syntax.grammar.printer import grammar_name, grammar_path
from lineagec.syntax.yaml.printer import yaml_scalar


class Offer(NamedTuple):
    segments: Sequence[str]
    kind: str
    """`column`, `node`, `alias` or `type`."""
    detail: str = ""

    @property
    def label(self) -> str:
        return "/".join(self.segments)


def completions(
    file: SourceFile, position: int, index_with: Callable[[Mapping[str, str]], Index]
) -> list[tuple[Offer, Edit]]:
    """`index_with` compiles the project as if a file had other text."""
    if (found := probe(file, position)) is None:
        return []
    index = index_with({file.path: found.text})
    marked = next(each for each in index.documents if each.path == file.path)
    slot = marked_slot(index.documents[marked]) or found.slot
    try:
        segments = (
            [slot.text.text] if slot.part in LITERAL or slot.part is Part.TYPE else split_path(slot.text.text)
        )
    except PathError:
        return []
    at = next(number for number, segment in enumerate(segments) if MARKER in segment)
    name, type_name = name_and_type(segments[at])
    if MARKER in name:
        offers, typed = _names(index, slot, segments[:at]), name.partition(MARKER)[0]
    else:
        offers, typed = (
            _types_in_brackets(index, slot, segments[:at], name),
            (type_name or "").partition(MARKER)[0],
        )
    scalar = index.spelling(marked).scalar_around(position)
    place = _Place(file, position, typed, slot, in_yaml=scalar is not None and scalar.value == slot.text.text)
    unique = {offer.label: offer for offer in offers if MARKER not in offer.label}
    return [
        (offer, place.edit(offer, bare=not at and not (scalar and scalar.style))) for offer in unique.values()
    ]


class _Place(NamedTuple):
    file: SourceFile
    position: int
    typed: str
    slot: Slot
    in_yaml: bool

    def edit(self, offer: Offer, *, bare: bool) -> Edit:
        """`bare`: it starts a YAML scalar that has no quotes yet."""
        text = self.file.text
        start, end = self.position - len(self.typed), end_of_name(text, self.position)
        literal = self.slot.part in LITERAL or offer.kind == "type"
        spelled = offer.label if literal else join_path(offer.segments)
        if text[start - 1 : start] == "[" and offer.kind == "type":
            return Edit(start, end, spelled)
        if self.in_yaml:
            whole = bare and not self.slot.text.text.startswith("/")
            return Edit(start, end, yaml_scalar(spelled, in_brackets=True) if whole else spelled)
        if text[start - 1 : start] == '"':  # The user has opened a quoted name.
            closed = text.startswith('"', end)
            return Edit(start, end + closed, quote(offer.label)[1:])
        return Edit(start, end, grammar_name(spelled) if literal else grammar_path(spelled))


def _names(index: Index, slot: Slot, above: Sequence[str]) -> Iterator[Offer]:
    if slot.part is Part.TYPE and slot.owner:
        declared = index.declared_by(slot.owner)
        if slot.owner.part is Part.RESOURCE or declared:
            yield from _types(index, slot.owner, declared[-1].parent if declared else None)
    elif slot.part in (Part.RESOURCE, Part.OWNING_RESOURCE):
        yield from (_offer(resource.root) for resource in index.compilation.graph.resources)
    elif slot.part is Part.NODE:
        for node in index.declared_by(slot)[len(above) :][:1]:
            yield from _children(index, node.parent)
    elif slot.part is Part.REFERENCE:
        yield from _next_in_path(index, slot, above)
    elif slot.flow:
        yield from _in_flow(index, slot, slot.flow, above)


def _next_in_path(index: Index, slot: Slot, above: Sequence[str]) -> Iterator[Offer]:
    if above:
        yield from _children(index, _node_at(index, slot, above))
        return
    if not slot.text.text.startswith("/"):
        for document in index.documents.values():
            names = [name for each in document.resources for name in aliases_in(each.nodes)]
            for name in [*names, *(name.text for name, _ in document.aliases)]:
                if node := index.references.resolve(Text(name, slot.text.origin)):
                    yield Offer([name], "alias", node.path)
    yield from (_offer(resource.root) for resource in index.compilation.graph.resources)


def _in_flow(index: Index, slot: Slot, flow: FlowDeclaration, above: Sequence[str]) -> Iterator[Offer]:
    sources, targets = index.tables_of(flow)
    if slot.part is Part.EXCEPTED_TABLE:
        for end in index.resolved([*flow.sources, *flow.targets]):
            yield from (_offer(node) for node in end.children.values() if not node.leaf)
    elif slot.part is Part.EXCEPTED_COLUMN:
        yield from map(_offer, columns_of(sources + targets))
    elif slot.part is Part.TARGET_COLUMN:
        fed = {entry.target.text for entry in flow.options.columns}
        yield from (_offer(column) for column in columns_of(targets) if column.name not in fed)
    elif above or slot.text.text.startswith("/"):
        named = [source for source in sources if [source.name] == above]
        yield from map(_offer, columns_of(named)) if named else _next_in_path(index, slot, above)
    else:
        columns = columns_of(sources)
        uses = Counter(column.name for column in columns)
        joined = len(index.resolved(flow.sources)) > 1
        for column in columns:
            table = [column.table.name] if joined and uses[column.name] > 1 else []
            yield _offer(column)._replace(segments=[*table, column.name])


def _types_in_brackets(index: Index, slot: Slot, above: Sequence[str], name: str) -> Iterator[Offer]:
    if slot.part is Part.RESOURCE:
        yield from _types(index, slot, None)
    elif slot.part is Part.NODE:
        for node in index.declared_by(slot)[len(above) :][:1]:
            yield from _types(index, slot, node.parent)
    elif above and (parent := _node_at(index, slot, above)):
        yield from (Offer([node.type], "type") for node in parent.children_named(name))


def _types(index: Index, declaration: Slot, parent: Node | None) -> Iterator[Offer]:
    if parent is None:
        templates = index.compilation.project.templates
        yield from (Offer([name], "type") for name in templates.all())
        return
    for kind in map(parent.resource.template.node_type, parent.kind.children):
        if declaration.part is not Part.COLUMN or kind.role in LEAF_ROLES:
            yield Offer([kind.name], "type", kind.role.value)


def _node_at(index: Index, slot: Slot, segments: Sequence[str]) -> Node | None:
    root = "/" if slot.text.text.startswith("/") else ""
    return index.references.resolve(Text(root + join_path(segments), slot.text.origin))


def _children(index: Index, parent: Node | None) -> Iterator[Offer]:
    """A name that comes from a variable is offered as the variable."""
    variables = {value: f"${{{name}}}" for name, value in index.compilation.project.variables.items()}
    for child in parent.children.values() if parent else ():
        variable = variables.get(child.name)
        if variable and any(variable in each.segments for each in index.declarations_of(child)):
            yield Offer([variable], "node", child.name)
        else:
            yield _offer(child)._replace(
                segments=[Typed(child.name, child.type) if child.namesakes else child.name]
            )


def _offer(node: Node) -> Offer:
    detail = " ".join([node.type, *field_values(node.details, Field.DATATYPE)])
    return Offer([node.name], "column" if node.leaf else "node", detail)
