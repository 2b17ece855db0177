"""Flows, from plain values."""

from functools import cache
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.macroedges.matching import COPY_KEYS, DEFAULT_MATCH, NAME_KEYS, MatchOptions, Strategy
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES, EdgeType
from lineagec.syntax.document import ColumnEntry, FlowDeclaration, FlowOptions, Text
from lineagec.syntax.fields import details_of, is_damaged, text_at, texts_at
from lineagec.syntax.values import Map, texts, truth

_BASIC_KEYS = {"from", "to", "type", "map"}
_JOINED_WHOLE = (EdgeType.PERSPECTIVE, EdgeType.APPLICATION_DIRECT, EdgeType.APPLICATION_FILTER)
_MATCH_KEYS = {Strategy.NAME: NAME_KEYS, Strategy.WISE: NAME_KEYS, Strategy.COPY: COPY_KEYS}


def flow_of(value: Map, problems: Problems) -> FlowDeclaration:
    if value.damaged or not value.keys() <= _BASIC_KEYS:
        options = _options(value, problems)
    else:
        options = _basic_options(value.get("type"), value.get("map"))
    return FlowDeclaration(value.start, texts_at(value, "from"), texts_at(value, "to"), options)


def strategy_of(options: FlowOptions) -> Strategy:
    return options.strategy or (Strategy.WHOLE if options.type in _JOINED_WHOLE else Strategy.NAME)


@cache
def _basic_options(edge_type: str | None, strategy: str | None) -> FlowOptions:
    """Most flows say no more than this, and share one record."""
    return FlowOptions(EdgeType((edge_type or "direct").upper()), Strategy(strategy) if strategy else None)


def _options(value: Map, problems: Problems) -> FlowOptions:
    columns: Map | None = value.get("columns")
    options = _basic_options(value.get("type"), value.get("map"))._replace(
        match=_match(value.get("match")),
        match_tables=_match(value.get("match_tables")),
        excepted=texts_at(value, "except"),
        excepted_tables=texts_at(value, "except_tables"),
        columns=_column_entries(columns) if columns else (),
        filters=texts_at(value, "filter"),
        via=text_at(value, "via"),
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
