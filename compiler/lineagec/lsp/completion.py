"""The names that may be written at the cursor.

The text is half written, so a marker is typed at the cursor, with whatever finishes the statement, and the
parser says where the marker lands.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, line_end, line_start
from lineagec.editing.edits import Edit, with_text
from lineagec.editing.index import Index
from lineagec.editing.slots import LITERAL, Part, Slot, slots_in
from lineagec.lowering.flows.expansion import columns_of
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node
from lineagec.model.paths import PathError, Typed, join_path, name_and_type, quote, split_path
from lineagec.model.template import LEAF_ROLES
from lineagec.syntax.document import Document, FlowDeclaration, Text, alias_names
from lineagec.syntax.grammar.printer import grammar_name, grammar_path
from lineagec.syntax.grammar.tree import CLOSING, unclosed_brackets
from lineagec.syntax.parse import parse_source
from lineagec.syntax.yaml.printer import yaml_scalar

_MARKER = "lineagecCursor"

_REST_OF_NAME = re.compile(r"[\w.\-$@]*")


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
    """Return each offer with the edit that types it. `index_with` compiles as if a file had other text."""
    if (found := _probe(file, position)) is None:
        return []
    marked_text, probed = found
    index = index_with({file.path: marked_text})
    marked = next(each for each in index.documents if each.path == file.path)
    slot = _marked_slot(index.documents[marked]) or probed
    try:
        segments = (
            [slot.text.text] if slot.part in LITERAL or slot.part is Part.TYPE else split_path(slot.text.text)
        )
    except PathError:
        return []
    at = next(number for number, segment in enumerate(segments) if _MARKER in segment)
    name, type_name = name_and_type(segments[at])
    if _MARKER in name:
        offers, written = _names(index, slot, segments[:at]), name
    else:
        offers, written = _types_in_brackets(index, slot, segments[:at], name), type_name or ""
    typed = written.partition(_MARKER)[0]
    scalar = index.spelling(marked).scalar_around(position)
    cursor = _Cursor(
        file, position, typed, slot, in_yaml=scalar is not None and scalar.value == slot.text.text
    )
    unique = {offer.label: offer for offer in offers if _MARKER not in offer.label}
    return [
        (offer, cursor.edit(offer, bare=not at and not (scalar and scalar.style)))
        for offer in unique.values()
    ]


class _Cursor(NamedTuple):
    file: SourceFile
    position: int
    typed: str
    slot: Slot
    in_yaml: bool

    def edit(self, offer: Offer, *, bare: bool) -> Edit:
        """Return the edit that types the offer. `bare` says that it starts a YAML scalar without quotes."""
        text = self.file.text
        start, end = self.position - len(self.typed), _end_of_name(text, self.position)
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
            for name in alias_names(document):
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


def _probe(file: SourceFile, position: int) -> tuple[str, Slot] | None:
    """Return the file's text with the marker at the cursor, and the slot that the marker is in."""
    for text in dict.fromkeys(_finished(file, position)):
        if slot := _marked_slot(parse_source(with_text(file, text), Problems())):
            return text, slot
    return None


def _marked_slot(document: Document) -> Slot | None:
    return next((slot for slot in slots_in(document) if _MARKER in slot.text.text), None)


def _end_of_name(text: str, position: int) -> int:
    found = _REST_OF_NAME.match(text, position)
    return found.end() if found else position


def _finished(file: SourceFile, position: int) -> Iterator[str]:
    """Yield the text with the marker, once for each way in which the statement might end."""
    text, start, end = file.text, line_start(file.text, position), line_end(file.text, position)
    above, below = text[:start], text[end:]
    head, tail = text[start:position] + _MARKER, text[_end_of_name(text, position) : end]
    head += '"' * ((head + tail).count('"') % 2)
    line = head + tail
    yield above + line + below
    if file.is_grammar:
        for longer in (line, f"{line} -> _", f"{line} <- _", f"{line} {{}}"):
            yield above + longer + _closers(longer) + below
            # Of the brackets that are open at the cursor, the innermost may never be closed.
            unclosed = len(_closers(above + longer + below))
            yield above + longer + "\n".join(_closers(above + longer)[:unclosed]) + below
    else:
        for longer in (line, f"{line} -> _", f"{line}:", f"{line}, to: _"):
            yield above + longer + _closers(longer) + below
        indent = " " * (len(line) - len(line.lstrip(" -")))
        yield from (f"{above}{line}{_closers(line)}\n{indent}{key}: _{below}" for key in ("to", "from"))


def _closers(text: str) -> str:
    return "".join(CLOSING[bracket] for bracket, _ in reversed(unclosed_brackets(text)))
