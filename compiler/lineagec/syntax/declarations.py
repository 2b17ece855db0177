"""Resources and nodes, from plain values."""

from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.model.details import Fact, Field
from lineagec.model.origin import Origin
from lineagec.syntax.document import Columns, Like, NodeBody, NodeDeclaration, ResourceDeclaration, Text
from lineagec.syntax.fields import details_of, is_damaged, text_at, texts_at, truth_at
from lineagec.syntax.values import Map, Seq, open_brackets, truth

_BARE = NodeBody()


def resource_declaration(name: Text, value: Map | None, problems: Problems) -> ResourceDeclaration:
    if value is None:
        return ResourceDeclaration(name)
    return ResourceDeclaration(
        name,
        type=text_at(value, "type"),
        layer=text_at(value, "layer"),
        template=text_at(value, "template"),
        levels=texts_at(value, "levels"),
        holds=text_at(value, "holds"),
        external=truth_at(value, "external"),
        description=text_at(value, "description"),
        nodes=_nodes(value.get("nodes"), problems),
        damaged=value.damaged,
    )


def _nodes(value: Map | Seq | None, problems: Problems) -> list[NodeDeclaration]:
    return [
        NodeDeclaration(Text(path, origin), _body(body, problems))
        for mapping in ([value] if isinstance(value, Map) else value or ())
        for path, body, origin, _ in mapping.entries()
    ]


def _body(value: Map | Seq | None, problems: Problems) -> NodeBody:
    if value is None:
        return _BARE
    if isinstance(value, Seq):
        return NodeBody(columns=_columns(value, problems))
    return NodeBody(
        type=text_at(value, "type"),
        alias=text_at(value, "as"),
        external=truth_at(value, "external"),
        like=_like(value),
        resource=text_at(value, "resource"),
        details=details_of(value),
        columns=_columns(value.get("columns"), problems),
        nodes=_nodes(value.get("nodes"), problems),
        damaged=is_damaged(value, "like"),
    )


def _like(node: Map) -> Like | None:
    value = node.get("like")
    original = text_at(value, "node") if isinstance(value, Map) else text_at(node, "like")
    return original and Like(original, isinstance(value, Map) and truth(value.get("edges") or ""))


def _columns(value: Map | Seq | None, problems: Problems) -> Columns:
    if value is None:
        return _BARE.columns
    if isinstance(value, Map):
        bodies = {
            name: _column_body(body, origin, problems)
            for name, body, _, origin in value.entries()
            if body is not None
        }
        return Columns(list(value), value.origins[::2], bodies)
    if len(set(value)) == len(value):
        return Columns(value, value.origins)
    first_origins: dict[str, Origin] = {}
    for name, origin in value.entries():
        if name in first_origins:
            report_repeated_column(name, origin, first_origins[name], problems)
        first_origins.setdefault(name, origin)
    return Columns(list(first_origins), list(first_origins.values()))


def report_repeated_column(name: str, origin: Origin, first: Origin, problems: Problems) -> None:
    note = Note(first, "first listed here")
    problems.add(Code.DUPLICATE_NODE, origin, f"the column `{name}` is listed twice", note=note, focus=name)


def _column_body(value: Any, origin: Origin, problems: Problems) -> NodeBody:
    if isinstance(value, str):
        body = NodeBody(details={Field.DATATYPE: Fact((value,), origin)})
    else:
        body = _body(value, problems)
    datatype = body.details.get(Field.DATATYPE)
    if datatype and open_brackets(datatype.values[0]):
        message = f"the brackets of the data type `{datatype.values[0]}` do not balance"
        hint = 'put a data type that holds a comma in quotes: "decimal(18,2)"'
        problems.add(Code.INVALID_VALUE, datatype.origin, message, hint=hint)
    return body
