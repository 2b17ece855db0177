"""A source file to a Document."""

from typing import Any

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.model.details import NO_DETAILS
from lineagec.syntax.declarations import flow_declaration, layer_declarations, resource_declaration
from lineagec.syntax.document import Annotation, CanvasDeclaration, Document, Text
from lineagec.syntax.fields import details_of, pairs_at, texts_at
from lineagec.syntax.schemas import validate
from lineagec.syntax.values import Map, Reading, Seq
from lineagec.syntax.yaml.nulls import report_plain_nulls
from lineagec.syntax.yaml.reader import read_yaml


def parse_source(file: SourceFile, problems: Problems) -> Document:
    """Return whatever can be read of the file. The rest is reported, and kept in `unread`."""
    reading = Reading(file, problems)
    if file.is_grammar:
        from lineagec.syntax.grammar.reader import read_grammar

        parts = read_grammar(reading)
    else:
        parts = read_yaml(reading)
    for value, _ in parts:
        _parse_flows_written_as_text(value, reading)
    valid = [value for value, origin in parts if validate(value, origin, "source", reading) and value]
    if not file.is_grammar:
        report_plain_nulls(valid, reading)
    return Document(
        layers=[layer for part in valid for layer in layer_declarations(part)],
        resources=[resource_declaration(*entry, problems) for entry in _entries(valid, "resources")],
        aliases=[pair for part in valid for pair in pairs_at(part, "aliases")],
        flows=[flow_declaration(flow, problems) for part in valid for flow in part.get("flows") or ()],
        canvases=[_canvas(*entry) for entry in _entries(valid, "canvases")],
        annotations=[
            Annotation(node, details_of(value) if value else NO_DETAILS)
            for node, value in _entries(valid, "annotate")
        ],
        unread=reading.unread,
    )


def _parse_flows_written_as_text(value: Any, reading: Reading) -> None:
    flows = value.get("flows") if isinstance(value, Map) else None
    if not isinstance(flows, Seq) or str not in map(type, flows):
        return
    from lineagec.syntax.grammar.reader import read_embedded_flow

    failed = set()
    for position, (flow, origin) in enumerate(flows.entries()):
        if isinstance(flow, str):
            flows[position] = read_embedded_flow(flow, origin, reading)
            if flows[position] is None:
                failed.add(position)
    flows.discard(failed)


def _entries(parts: list[Map], key: str) -> list[tuple[Text, Any]]:
    sections = [part[key] for part in parts if part.get(key)]
    return [
        (Text(name, origin), value) for section in sections for name, value, origin, _ in section.entries()
    ]


def _canvas(name: Text, value: Map | None) -> CanvasDeclaration:
    if value is None:
        return CanvasDeclaration(name)
    return CanvasDeclaration(name, texts_at(value, "nodes"), texts_at(value, "hide"))
