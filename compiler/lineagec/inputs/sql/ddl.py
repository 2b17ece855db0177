"""CREATE, ALTER and COMMENT.

These are read from tokens: a dump surrounds them with storage clauses that no parser knows all of, and data
types are wanted as they were typed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.parsing import parse_tokens
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import Kind, Token, outermost

_CONSTRAINT = re.compile(
    r"CONSTRAINT |(?:PRIMARY|FOREIGN) KEY |UNIQUE |CHECK \( |EXCLUDE (?:USING|\() |PERIOD FOR "
    r"|SUPPLEMENTAL LOG |(?:FULLTEXT|SPATIAL) (?:KEY|INDEX) "
)
_INDEX_WORDS = {
    "mysql": ("KEY", "INDEX", "FULLTEXT", "SPATIAL"),
    "tsql": ("INDEX",),
    "clickhouse": ("INDEX", "PROJECTION"),
}
"""In other dialects, these are names that a column may have."""
NOT_RENAMED = "renaming and dropping are not followed, so the table stays as it was made"
_CHANGES_COLUMNS = re.compile(
    r"CHANGE |SWAP |RENAME (?!CONSTRAINT|INDEX|KEY)"
    r"|DROP (?!(?:IF EXISTS )?(?:CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|INDEX|KEY|PARTITION|CLUSTERING) )"
)
_NOT_A_COLUMN = re.compile(
    r"(?:DEFAULT|PARTITION|SUBPARTITION|IF NOT EXISTS PARTITION|ROW ACCESS|SEARCH OPTIMIZATION|OVERFLOW) "
)
_ENDS_TYPE = {
    *("NOT", "NULL", "DEFAULT", "PRIMARY", "UNIQUE", "CHECK", "REFERENCES"),
    *("CONSTRAINT", "COLLATE", "COMMENT", "GENERATED", "AS", "IDENTITY"),
    *("AUTO_INCREMENT", "AUTOINCREMENT", "OPTIONS", "ENCODE", "ON", "FOREIGN"),
    *("DISTKEY", "SORTKEY", "ROWGUIDCOL", "SPARSE", "MASKED", "MASKING", "CHARSET"),
    *("FIRST", "AFTER", "FORMAT", "COMPRESS", "CODEC", "MATERIALIZED", "ENABLE"),
    *("INVISIBLE", "TITLE", "CASESPECIFIC"),
}
_AFTER_QUERY = re.compile(
    r"WITH (?:(?:NO )?DATA|READ ONLY|(?:LOCAL |CASCADED )?CHECK OPTION|NO SCHEMA BINDING) |DISTRIBUTED? \w+ "
)
_STARTS_QUERY = ("SELECT", "WITH", "VALUES", "FROM", "SEL")


class Parsed(NamedTuple):
    tree: exp.Expr
    offset: int
    """Where its text starts in the file."""


class ColumnDefinition(NamedTuple):
    offset: int
    name: Name
    datatype: str | None = None
    description: str | None = None
    formula: Parsed | None = None
    automatic: bool = False
    """An INSERT that names no columns passes over it."""


@dataclass
class Definition:
    name: QualifiedName
    is_view: bool = False
    temporary: bool = False
    columns: list[ColumnDefinition | QualifiedName] = field(default_factory=list)
    """A table's name stands for all of its columns."""
    query: Parsed | None = None
    clone_of: QualifiedName | None = None
    description: str | None = None


class Addition(NamedTuple):
    name: QualifiedName
    columns: list[ColumnDefinition]
    at_end: bool


class Remark(NamedTuple):
    name: QualifiedName
    column: Name | None
    text: str | None


def read_create(cursor: Cursor) -> Definition:
    modifiers = set()
    while (word := cursor.next().word) not in ("TABLE", "VIEW"):
        modifiers.add(word)
    cursor.take("IF NOT EXISTS")
    name = cursor.qualified_name()
    temporary = bool(modifiers & {"TEMP", "TEMPORARY", "VOLATILE"}) and "GLOBAL" not in modifiers
    definition = Definition(name, word == "VIEW", temporary)
    has_list, after_name = False, cursor.index
    while cursor:
        if cursor.word() in ("SELECT", "SEL") or _is_at_query(cursor):
            definition.query = _query(cursor)
        elif not has_list and _is_at_column_list(cursor, after_name):
            definition.columns += _column_list(cursor)
            has_list = True
        else:
            _read_option(cursor, definition)
    if not (definition.query or (not definition.is_view and (has_list or definition.columns))):
        raise UnreadableError("it has neither columns nor a query")
    return definition


def read_table_variable(cursor: Cursor) -> Definition:
    """T-SQL's `DECLARE @rows TABLE (...)`."""
    cursor.take("DECLARE")
    name = cursor.qualified_name()
    cursor.take("AS")
    cursor.take("TABLE")
    return Definition(name, temporary=True, columns=_column_list(cursor))


def _is_at_column_list(cursor: Cursor, after_name: int) -> bool:
    """Other brackets hold options, as in `PARTITION BY DATE(at)`. Three dialects put options first."""
    before = [token.word for token in cursor.tokens[after_name : cursor.index]]
    among = cursor.dialect.among
    return cursor.word() == "(" and (
        not before
        or (among("teradata") and before[0] == ",")
        or (among("snowflake") and before[-1] in (")", "GRANTS", ""))
        or (among("clickhouse") and before[-3:-1] == ["ON", "CLUSTER"])
    )


def _is_at_query(cursor: Cursor) -> bool:
    ahead = has_as = int(cursor.word() == "AS")
    while cursor.word(ahead) == "(":
        ahead += 1
    if has_as:
        return cursor.word(ahead) in _STARTS_QUERY
    return ahead > 0 and cursor.word(ahead) == "SELECT"


def _query(cursor: Cursor) -> Parsed:
    cursor.take("AS")
    tokens = cursor.rest()
    ends = (i for i, _ in outermost(tokens) if i and _AFTER_QUERY.match(opening(tokens[i : i + 4])))
    return _parsed(tokens[: next(ends, len(tokens))], cursor)


def _parsed(tokens: Sequence[Token], cursor: Cursor) -> Parsed:
    return Parsed(parse_tokens(tokens, cursor.dialect), tokens[0].start)


def _read_option(cursor: Cursor, definition: Definition) -> None:
    if cursor.take("LIKE") or cursor.take("PARTITION OF"):
        definition.columns.append(cursor.qualified_name())
        if cursor.word() == "(":
            cursor.skip()
    elif cursor.take("CLONE") or cursor.take("AS TABLE"):
        definition.clone_of = cursor.qualified_name()
        definition.columns.append(definition.clone_of)
    elif cursor.take("INHERITS"):
        definition.columns[:0] = [item.qualified_name() for item in cursor.items(cursor.bracketed())]
    elif cursor.take("PARTITIONED BY") and cursor.word() == "(":
        typed = [item for item in cursor.items(cursor.bracketed()) if item.word(1) not in ("", "(")]
        definition.columns += map(_column, typed)
    elif definition.is_view and cursor.take("TO"):
        raise UnreadableError("a view that writes into another table is not followed")
    elif cursor.word() in ("COMMENT", "OPTIONS"):
        definition.description = _description(cursor) or definition.description
    else:
        cursor.skip()


def _description(cursor: Cursor) -> str | None:
    if cursor.next().word == "COMMENT":
        return cursor.string()
    options = cursor.items(cursor.bracketed()) if cursor.word() == "(" else []
    return next((option.string() for option in options if option.take("DESCRIPTION")), None)


def _column_list(cursor: Cursor) -> list[ColumnDefinition | QualifiedName]:
    return [
        item.qualified_name() if item.take("LIKE") else _column(item)
        for item in cursor.items(cursor.bracketed())
        if not _is_at_constraint(item)
    ]


def _is_at_constraint(cursor: Cursor) -> bool:
    is_index = cursor.word() in _INDEX_WORDS.get(cursor.dialect.grammar, ())
    return is_index or bool(_CONSTRAINT.match(opening(cursor.tokens[cursor.index :])))


def _column(cursor: Cursor) -> ColumnDefinition:
    offset = cursor.tokens[min(cursor.index, len(cursor.tokens) - 1)].start if cursor.tokens else 0
    column = ColumnDefinition(offset, cursor.name(), _datatype(cursor))
    while cursor:
        if cursor.word() in ("COMMENT", "OPTIONS"):
            column = column._replace(description=_description(cursor) or column.description)
        elif cursor.take("IDENTITY"):
            column = column._replace(automatic=cursor.dialect.among("tsql"))
        elif cursor.take("AS") and cursor.word() not in ("IDENTITY", "ROW"):
            is_tsql = cursor.dialect.among("tsql")
            tokens = cursor.bracketed() if cursor.word() == "(" and not is_tsql else _before_storage(cursor)
            skipped = cursor.dialect.among("tsql", "sqlite", "duckdb", "snowflake")
            column = column._replace(formula=_parsed(tokens, cursor), automatic=skipped)
        else:
            cursor.skip()
    return column


def _before_storage(cursor: Cursor) -> Sequence[Token]:
    start = cursor.index
    while cursor and cursor.word() not in ("PERSISTED", "COMMENT"):
        cursor.skip()
    return cursor.tokens[start : cursor.index]


def _datatype(cursor: Cursor) -> str | None:
    start, angles = cursor.index, 0
    while cursor and (angles or not _ends_type(cursor)):
        angles += (cursor.word() == "<") - (cursor.word() == ">")
        cursor.skip()
    tokens = cursor.tokens[start : cursor.index]
    spaces = ["", *(" " * (after.start > before.end) for before, after in pairwise(tokens))]
    texts = (token.text[1:-1] if token.kind is Kind.QUOTED else token.text for token in tokens)
    return "".join(space + text for space, text in zip(spaces, texts, strict=False)) or None


def _ends_type(cursor: Cursor) -> bool:
    word, after = cursor.word(), cursor.word(1)
    is_option = word == "WITH" and after not in ("TIME", "LOCAL")
    return word in _ENDS_TYPE or is_option or (word, after) == ("CHARACTER", "SET")


def read_alter_table(cursor: Cursor) -> Addition | None:
    """None if it leaves the columns as they are."""
    for phrase in ("ALTER TABLE", "IF EXISTS", "ONLY"):
        cursor.take(phrase)
    name = cursor.qualified_name()
    columns: list[ColumnDefinition] = []
    adding, at_end = False, True
    for action in cursor.items(cursor.rest()):
        if _CHANGES_COLUMNS.match(opening(action.tokens)):
            raise UnreadableError(NOT_RENAMED)
        lists_on = adding and cursor.dialect.among("tsql", "snowflake")
        adding = action.take("ADD") or lists_on
        words = opening(action.tokens[action.index :])
        if not adding or _is_at_constraint(action) or _NOT_A_COLUMN.match(words):
            adding = False
            continue
        for phrase in ("COLUMNS", "COLUMN", "IF NOT EXISTS"):
            action.take(phrase)
        at_end &= not any(token.word in ("FIRST", "AFTER") for token in action.tokens[action.index + 1 :])
        added = _column_list(action) if action.word() == "(" else [_column(action)]
        columns += [each for each in added if isinstance(each, ColumnDefinition)]
    return Addition(name, columns, at_end) if columns else None


def read_comment(cursor: Cursor) -> Remark:
    while (word := cursor.next().word) not in ("TABLE", "VIEW", "COLUMN"):
        pass
    name = cursor.qualified_name()
    cursor.take("IS")
    if word != "COLUMN":
        return Remark(name, None, cursor.string())
    if len(name) == 1 or name[-2] is None:
        raise UnreadableError("it does not name the column's table")
    return Remark(name[:-1], name[-1], cursor.string())


def read_extended_property(cursor: Cursor) -> Remark | None:
    """SQL Server's way to comment."""
    while "SP_ADDEXTENDEDPROPERTY" not in cursor.next().text.upper():
        pass
    order = ["@NAME", "@VALUE", *(f"@LEVEL{level}{part}" for level in "012" for part in ("TYPE", "NAME"))]
    given: dict[str, str] = {}
    for parameter, item in zip(order, cursor.items(cursor.rest()), strict=False):
        key = item.next().word if item.word(1) == "=" else parameter
        text = item.string()
        given[key] = item.name().text if text is None else text
    kinds = [given.get(f"@LEVEL{level}TYPE", "NULL").upper() for level in "12"]
    is_ours = kinds[0] in ("TABLE", "VIEW") and kinds[1] in ("COLUMN", "NULL")
    if given.get("@NAME") != "MS_Description" or not is_ours:
        return None
    schema, table, column = (cursor.dialect.stored(given.get(f"@LEVEL{n}NAME") or "NULL") for n in "012")
    return Remark((schema, table), column if kinds[1] == "COLUMN" else None, given.get("@VALUE"))
