"""The declarations of a Document, which are resources, nodes and flows, from plain values."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.macroedges.matching import COPY_KEYS, DEFAULT_MATCH, NAME_KEYS, MatchOptions, Strategy
from lineagec.model.details import Fact, Field
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES, EdgeType
from lineagec.model.tuples import maker_of
from lineagec.syntax.document import (
    ColumnEntry,
    Columns,
    FlowDeclaration,
    FlowOptions,
    LayerDeclaration,
    Like,
    NodeBody,
    NodeDeclaration,
    ResourceDeclaration,
    Text,
)
from lineagec.syntax.fields import details_of, is_damaged, pairs_at, text_at, texts_at, truth_at
from lineagec.syntax.values import Map, Seq, open_brackets, texts, truth

_BARE = NodeBody()
_USUAL_KEYS = (("from", "to"), ("from", "to", "map"))
_BASIC_KEYS = {"from", "to", "type", "map"}
_JOINED_WHOLE = (EdgeType.PERSPECTIVE, EdgeType.APPLICATION_DIRECT, EdgeType.APPLICATION_FILTER)
_MATCH_KEYS = {Strategy.NAME: NAME_KEYS, Strategy.WISE: NAME_KEYS, Strategy.COPY: COPY_KEYS}
_text, _flow = maker_of(Text), maker_of(FlowDeclaration)


def layer_declarations(source: Map) -> Iterator[LayerDeclaration]:
    layers: Map | None = source.get("layers")
    for name, value, origin, value_origin in layers.entries() if layers else ():
        if not isinstance(value, Map):
            yield LayerDeclaration(Text(name, origin), Text(value, value_origin))
        elif type_name := text_at(value, "type"):
            yield LayerDeclaration(Text(name, origin), type_name, truth(value.get("unchecked")))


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
        roles=pairs_at(value, "roles"),
        external=truth_at(value, "external"),
        description=text_at(value, "description"),
        nodes=_nodes(value.get("nodes"), problems),
        damaged=value.damaged,
    )


def _nodes(value: Map | Seq | None, problems: Problems) -> list[NodeDeclaration]:
    return [
        NodeDeclaration(Text(path, origin), _node_body(body, problems))
        for mapping in ([value] if isinstance(value, Map) else value or ())
        for path, body, origin, _ in mapping.entries()
    ]


def _node_body(value: Map | Seq | None, problems: Problems) -> NodeBody:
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
    return original and Like(original, isinstance(value, Map) and truth(value.get("edges")))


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
        body = _node_body(value, problems)
    datatype = body.details.get(Field.DATATYPE)
    if datatype and open_brackets(datatype.values[0]):
        message = f"the brackets of the data type `{datatype.values[0]}` do not balance"
        hint = 'put a data type that holds a comma in quotes: "decimal(18,2)"'
        problems.add(Code.INVALID_VALUE, datatype.origin, message, hint=hint)
    return body


def flow_declaration(value: Map, problems: Problems) -> FlowDeclaration:
    if not value.damaged and tuple(value) in _USUAL_KEYS:  # Generated sources have very many of these.
        source, target = value["from"], value["to"]
        if isinstance(source, str) and isinstance(target, str):
            sources, targets = (_text((source, value.origins[1])),), (_text((target, value.origins[3])),)
            return _flow((value.start, sources, targets, _basic_options(None, value.get("map"))))
    if value.damaged or not value.keys() <= _BASIC_KEYS:
        options = _flow_options(value, problems)
    else:
        options = _basic_options(value.get("type"), value.get("map"))
    return FlowDeclaration(value.start, texts_at(value, "from"), texts_at(value, "to"), options)


def strategy_of(options: FlowOptions) -> Strategy:
    return options.strategy or (Strategy.WHOLE if options.type in _JOINED_WHOLE else Strategy.NAME)


@cache
def _basic_options(edge_type: str | None, strategy: str | None) -> FlowOptions:
    """Most flows say no more than this, and share one record."""
    return FlowOptions(EdgeType((edge_type or "direct").upper()), Strategy(strategy) if strategy else None)


def _flow_options(value: Map, problems: Problems) -> FlowOptions:
    columns: Map | None = value.get("columns")
    options = _basic_options(value.get("type"), value.get("map"))._replace(
        match=_match(value.get("match")),
        match_tables=_match(value.get("match_tables")),
        excepted=texts_at(value, "except"),
        excepted_tables=texts_at(value, "except_tables"),
        columns=_column_entries(columns) if columns else (),
        filters=texts_at(value, "filter"),
        via=text_at(value, "via"),
        external=truth(value.get("external")),
        unchecked=truth(value.get("unchecked")),
        details=details_of(value),
    )
    damaged = is_damaged(value, "match", "match_tables", "columns") or bool(
        columns and is_damaged(columns, *columns)
    )
    return (
        options._replace(damaged=True)
        if damaged or _report_ineffective_keys(value, options, problems)
        else options
    )


def _match(value: Map | None) -> MatchOptions:
    if not value:
        return DEFAULT_MATCH
    read: dict[type, Any] = {bool: truth, tuple: texts}
    given = {key: read.get(type(getattr(DEFAULT_MATCH, key)), str)(text) for key, text in value.items()}
    return MatchOptions(**given)


def _column_entries(columns: Map) -> list[ColumnEntry]:
    entries = []
    for name, value, origin, value_origin in columns.entries():
        target = Text(name, origin)
        if isinstance(value, Map):
            entries.append(ColumnEntry(target, texts_at(value, "from"), details_of(value)))
        elif isinstance(value, str):
            entries.append(ColumnEntry(target, [Text(value, value_origin)]))
        else:
            entries.append(
                ColumnEntry(target, [Text(*source) for source in value.entries()] if value else ())
            )
    return entries


def _report_ineffective_keys(value: Map, options: FlowOptions, problems: Problems) -> bool:
    """A key that would do nothing here was meant to do something, so it is an error."""
    reported = len(problems)
    strategy = strategy_of(options)
    table_keys = () if strategy is Strategy.WHOLE else COPY_KEYS if strategy is Strategy.COPY else NAME_KEYS
    for section, usable in (("match", _MATCH_KEYS.get(strategy, ())), ("match_tables", table_keys)):
        for key in value.get(section) or ():
            if key not in usable:
                strategies = [f"map: {each}" for each, keys in _MATCH_KEYS.items() if key in keys]
                message = f"`{key}` has no meaning when `map` is `{strategy}`"
                hint = f"it goes with {listing(strategies, 'or')}"
                problems.add(Code.INVALID_VALUE, value[section].key_origin(key), message, hint=hint)
    if options.type not in DIRECT_TYPES | FILTER_TYPES:
        for key in ("via", "filter"):
            if value.get(key):
                message = f"a `{options.type.lower()}` flow moves no data, so it cannot have `{key}`"
                problems.add(Code.INVALID_VALUE, value.key_origin(key), message)
    return len(problems) > reported
