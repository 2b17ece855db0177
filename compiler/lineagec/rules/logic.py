"""`logic-mismatch`: logic that names a column which the flow does not give it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems, each_of
from lineagec.diagnostics.wording import listing
from lineagec.lowering.flows.expansion import Expansion, Feed, Pairing, columns_of
from lineagec.model.details import Field
from lineagec.model.graph import Graph, Node
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.lookup import by_folded_name

_NAME = r'[^\W\d][\w$]*+|"[^"\n]+"|`[^`\n]+`|\[[^\]\[\n\'",]+\]'
_TIME_UNIT = r"(?:year|quarter|month|week|day|hour|minute|second)s?"
# Logic is free text in any dialect, so it is scanned and not parsed. Only the last choice is a column.
_PIECE = re.compile(
    rf"""
      (?:--|(?<!\S)\#\s).* | /\*[\s\S]*?\*/                          # a comment
    | \binterval\s+(?:'[^']*'|\d+)\s*\w*                             # interval '1' day
    | (?:\b(?:date|time|timestamp)\s*|\b[nerbx]|(?<!\w))'(?:[^'\\]|\\.)*'  # a literal
    | (?:\bas\s+|::\s*)(?:{_NAME})                                   # a data type or an alias
    | \b(?:extract|(?:try_)?convert|(?:date|timestamp)(?:add|diff|name|part))\s*\(\s*
      (?:{_TIME_UNIT}|date|time|text)\b                              # a unit or a type as an argument
    | (?:[@$]|(?<![\w)\]]):)\w+ | \$\{{\w+\}} | \d\w*                # a variable or a number
    | (?:\w+\.)*+\w++\s*\(                                           # a function
    | (?:(?P<table>{_NAME})\.)*(?P<column>{_NAME})
    """,
    re.VERBOSE | re.IGNORECASE,
)
_KEYWORDS = re.compile(
    "all|and|asc|between|by|case|desc|distinct|else|end|false|from|group|in|is|like|not|null|on|or|order"
    "|partition|rows|select|then|true|when|where|current_(date|time|timestamp|user)",
    re.IGNORECASE,
)


class _Name(NamedTuple):
    table: str
    column: str


def check_logic(graph: Graph, expansions: Sequence[Expansion], problems: Problems) -> None:
    filtered: dict[Node, set[Node]] = {}
    for edge in graph.edges:
        if edge.type in FILTER_TYPES:
            filtered.setdefault(edge.source, set()).update((edge.target, edge.flow.job or edge.target))
    for expansion in expansions:
        for pairing in expansion.pairings:
            if feeds := [feed for feed in pairing.feeds if Field.LOGIC in feed.details]:
                columns = by_folded_name(columns_of(pairing.sources))
                for feed in feeds:
                    ends = {feed.target, pairing.target, expansion.job}
                    _check_feed(feed, pairing, columns, filtered, ends, problems)


def _check_feed(
    feed: Feed,
    pairing: Pairing,
    columns: Mapping[str, Sequence[Node]],
    filtered: Mapping[Node, set[Node]],
    ends: set[Node | None],
    problems: Problems,
) -> None:
    """`columns` are those of the flow's sources. One that filters any of `ends` may be named freely."""
    (logic, *_), origin = feed.details[Field.LOGIC]
    given = by_folded_name(feed.sources)
    tables = {node.table.name.casefold() for node in [*pairing.sources, feed.target]}
    missing: dict[str, None] = {}
    for table, name in _names_in(logic):
        meant = [
            column
            for column in (*columns.get(name, ()), *given.get(name, ()))
            if table not in tables or column.table.name.casefold() == table
        ]
        if meant and all(
            each not in given.get(name, ()) and ends.isdisjoint(filtered.get(each, ())) for each in meant
        ):
            missing[meant[0].name] = None
    if missing:
        message = f"the logic of `{feed.target.name}` names {listing(missing)}, which it is not fed from"
        hint = "add each to the column's sources or to the flow's `filter`, or correct the logic"
        faults = each_of(missing, f"the logic of `{feed.target.path}` names ")
        problems.add(
            Code.LOGIC_MISMATCH, origin, message, hint=hint, focus=next(iter(missing)), faults=faults
        )


def _names_in(logic: str) -> Iterator[_Name]:
    """Yield whatever may be a column, without its quotes and in one case."""
    for piece in _PIECE.finditer(logic):
        table, column = piece["table"] or "", piece["column"]
        if column and (table or not _KEYWORDS.fullmatch(column)):
            yield _Name(*(name.strip('"`[]').casefold() for name in (table, column)))
