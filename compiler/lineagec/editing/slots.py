"""Every name and path in a Document, with the part that it plays there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from lineagec.project.settings import Settings
from lineagec.syntax.document import Document, FlowDeclaration, NodeBody, NodeDeclaration, Text
from lineagec.syntax.fields import texts_at


class Part(Enum):
    RESOURCE = auto()
    NODE = auto()
    COLUMN = auto()
    TYPE = auto()
    ALIAS = auto()
    REFERENCE = auto()
    OWNING_RESOURCE = auto()
    TARGET_COLUMN = auto()
    SOURCE_COLUMN = auto()
    EXCEPTED_COLUMN = auto()
    EXCEPTED_TABLE = auto()
    RULE_PATH = auto()
    """A key in a target's settings, or an input's `into` or `from`. It takes variables, but no alias."""


DECLARING = frozenset({Part.RESOURCE, Part.NODE, Part.COLUMN})
EXCEPTING = frozenset({Part.EXCEPTED_COLUMN, Part.EXCEPTED_TABLE})
LITERAL = frozenset({Part.COLUMN, Part.TARGET_COLUMN, *EXCEPTING})
"""One name, in which a slash or a bracket is only a character."""

_KEYED_BY_PATH = {
    "collibra": "rules",
    "collibra-lineage": "rules",
    "alation": "sources",
    "openlineage": "namespaces",
}
"""For each section of the settings, the map in it whose keys are paths."""


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    """One name or path as it is written, and the part that it plays there."""

    part: Part
    text: Text
    owner: Slot | None = None
    """The declaration that it is written in."""
    flow: FlowDeclaration | None = None
    type: Text | None = None
    """The `type` of a declaration."""


def slots_in(document: Document) -> Iterator[Slot]:
    for resource in document.resources:
        yield (slot := Slot(Part.RESOURCE, resource.name, type=resource.type))
        if resource.type:
            yield Slot(Part.TYPE, resource.type, slot)
        yield from _nodes(resource.nodes, slot)
    for name, path in document.aliases:
        yield Slot(Part.ALIAS, name)
        yield Slot(Part.REFERENCE, path)
    for flow in document.flows:
        yield from _flow(flow)
    yield from (Slot(Part.REFERENCE, annotation.node) for annotation in document.annotations)
    for canvas in document.canvases:
        yield from (Slot(Part.REFERENCE, text) for text in (*canvas.nodes, *canvas.hide))


def slots_in_settings(settings: Settings) -> Iterator[Slot]:
    for policies in settings.section("policies").values():
        for policy in policies or ():
            for key in ("from", "to", "under"):
                yield from (Slot(Part.REFERENCE, text) for text in texts_at(policy, key))
    for entry in settings.written.get("inputs") or ():
        yield from (Slot(Part.RULE_PATH, text) for key in ("from", "into") for text in texts_at(entry, key))
    for section, key in _KEYED_BY_PATH.items():
        if written := settings.section(section).get(key):
            yield from (Slot(Part.RULE_PATH, Text(path, origin)) for path, _, origin, _ in written.entries())


def _nodes(nodes: Iterable[NodeDeclaration], owner: Slot) -> Iterator[Slot]:
    for path, body in nodes:
        yield (slot := Slot(Part.NODE, path, owner, type=body.type))
        yield from _body(body, slot)


def _body(body: NodeBody, owner: Slot) -> Iterator[Slot]:
    keys = {
        Part.TYPE: body.type,
        Part.ALIAS: body.alias,
        Part.REFERENCE: body.like and body.like.node,
        Part.OWNING_RESOURCE: body.resource,
    }
    yield from (Slot(part, text, owner) for part, text in keys.items() if text)
    names, origins, bodies = body.columns
    for name, origin in zip(names, origins, strict=True):
        own = bodies.get(name)
        yield (slot := Slot(Part.COLUMN, Text(name, origin), owner, type=own.type if own else None))
        if own:
            yield from _body(own, slot)
    yield from _nodes(body.nodes, owner)


def _flow(flow: FlowDeclaration) -> Iterator[Slot]:
    options = flow.options
    parts = {
        Part.REFERENCE: [*flow.sources, *flow.targets, *([options.via] if options.via else ())],
        Part.TARGET_COLUMN: [entry.target for entry in options.columns],
        Part.SOURCE_COLUMN: [
            *(name for entry in options.columns for name in entry.sources),
            *options.filters,
        ],
        Part.EXCEPTED_COLUMN: options.excepted,
        Part.EXCEPTED_TABLE: options.excepted_tables,
    }
    return (Slot(part, text, flow=flow) for part, texts in parts.items() for text in texts)
