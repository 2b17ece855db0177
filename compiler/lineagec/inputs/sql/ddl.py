"""CREATE and COMMENT.

These are read from tokens: a dump surrounds them with storage clauses that no parser knows all of, and data
types are wanted as they were typed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.locations import Location, table_locations
from lineagec.inputs.sql.numbering import numbering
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
_ENDS_TYPE = {
    *("NOT", "NULL", "DEFAULT", "PRIMARY", "UNIQUE", "CHECK", "REFERENCES"),
    *("CONSTRAINT", "COLLATE", "COMMENT", "GENERATED", "AS", "IDENTITY"),
    *("AUTO_INCREMENT", "AUTOINCREMENT", "OPTIONS", "ENCODE", "ON", "FOREIGN"),
    *("DISTKEY", "SORTKEY", "ROWGUIDCOL", "SPARSE", "MASKED", "MASKING", "CHARSET"),
    *("FIRST", "AFTER", "FORMAT", "COMPRESS", "CODEC", "MATERIALIZED", "ENABLE"),
    *("INVISIBLE", "IMPLICITLY", "TITLE", "CASESPECIFIC", "USING"),
}
_AFTER_QUERY = re.compile(
    r"WITH (?:(?:NO )?DATA|READ ONLY|(?:LOCAL |CASCADED )?CHECK OPTION|NO SCHEMA BINDING) |DISTRIBUTED? \w+ "
    r"|DEFINITION ONLY "
)
_STARTS_AFTER_QUERY = {"WITH", "DEFINITION", "DISTRIBUTE", "DISTRIBUTED"}
_STARTS_QUERY = ("SELECT", "WITH", "VALUES", "FROM", "SEL")
_CONTINUES_QUERY = ("UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER")


@dataclass(eq=False)
class Parsed:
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
    numbering: str | None = None
    """How the database numbers the rows that are given no value for it: by a sequence, or as an identity."""
    invisible: bool = False
    """So does `*`."""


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
    replaces: bool = False
    if_absent: bool = False
    is_filled: bool = False
    """It gets rows as it is made."""
    signature: str = ""
    """Equal for two that give the same columns and query, however they are laid out."""
    files: list[Location] = field(default_factory=list)
    """Where an external table's rows are."""
    writes_to: QualifiedName | None = None
    """The table that a materialized view of ClickHouse's fills."""
    parents: list[QualifiedName] = field(default_factory=list)
    """The tables that it inherits from, or the one that it is a partition of."""
    is_partition: bool = False


class Remark(NamedTuple):
    name: QualifiedName
    column: Name | None
    text: str | None


def read_create(cursor: Cursor) -> Definition:
    modifiers = set()
    while (word := cursor.next().word) not in ("TABLE", "VIEW"):
        modifiers.add(word)
    if_absent = cursor.take("IF NOT EXISTS")
    cursor.take("IF EXISTS")
    name = cursor.qualified_name()
    temporary = bool(modifiers & {"TEMP", "TEMPORARY", "VOLATILE"}) and "GLOBAL" not in modifiers
    if "GLOBAL" in modifiers and word == "VIEW" and cursor.dialect.among("spark", "databricks"):
        name = (cursor.dialect.stored("global_temp"), name[-1])
    definition = Definition(name, word == "VIEW", temporary or is_temporary(name), if_absent=if_absent)
    definition.replaces = bool(modifiers & {"REPLACE", "ALTER", "REFRESH"})
    has_list, after_name = False, cursor.index
    options: list[Token] = []
    query: Sequence[Token] = ()
    while cursor:
        start = cursor.index
        if _is_at_query(cursor, may_clone=not (has_list or definition.is_view)):
            definition.query, query = _query(cursor), cursor.tokens[start:]
        elif not has_list and _is_at_column_list(cursor, after_name):
            definition.columns += read_column_list(cursor)
            has_list = True
        else:
            _read_option(cursor, definition)
            options += cursor.tokens[start : cursor.index]
    definition.files = table_locations(Cursor(options, cursor.dialect))
    if not (query or (not definition.is_view and (has_list or definition.columns or definition.files))):
        raise UnreadableError("it has neither columns nor a query")
    definition.is_filled = bool(query or definition.clone_of)
    definition.signature = signature(definition.columns, query)
    return definition


def is_temporary(name: QualifiedName) -> bool:
    return name[-1] is not None and name[-1].text.startswith("#")


def signature(columns: Sequence[ColumnDefinition | QualifiedName], query: Sequence[Token]) -> str:
    listed = [
        f"{each.name.key} {each.datatype}" if isinstance(each, ColumnDefinition) else str(each)
        for each in columns
    ]
    words = [*listed, *[token.word or token.text for token in query]]
    return sha256("".join("".join(words).casefold().split()).encode(errors="replace")).hexdigest()


def read_table_variable(cursor: Cursor) -> Definition:
    """T-SQL's `DECLARE @rows TABLE (...)`."""
    cursor.take("DECLARE")
    name = cursor.qualified_name()
    cursor.take("AS")
    cursor.take("TABLE")
    return Definition(name, temporary=True, columns=read_column_list(cursor))


def _is_at_column_list(cursor: Cursor, after_name: int) -> bool:
    """Other brackets hold options, as in `PARTITION BY DATE(at)`. Three dialects put options first."""
    before = [token.word for token in cursor.tokens[after_name : cursor.index]]
    among = cursor.dialect.among
    return cursor.word() == "(" and (
        not before
        or (among("teradata") and before[0] == ",")
        or (among("snowflake") and before[-1] in (")", "GRANTS", ""))
        or (among("clickhouse") and (before[-3:-1] == ["ON", "CLUSTER"] or "TO" in before[-4:]))
    )


def _is_at_query(cursor: Cursor, *, may_clone: bool) -> bool:
    """`AS TABLE t` is read as a clone where it can be, since that keeps the data types."""
    ahead = has_as = int(cursor.word() == "AS")
    while cursor.word(ahead) == "(":
        ahead += 1
    word = cursor.word(ahead)
    if has_as:
        if word == "TABLE":
            return ahead > 1 or not may_clone or _is_more_than_a_table(cursor)
        return word in _STARTS_QUERY
    if word == "TABLE":
        return cursor.dialect.among("mysql")
    return word == "SELECT" or (word == "SEL" and not ahead)


def _is_more_than_a_table(cursor: Cursor) -> bool:
    """The cursor is at `AS TABLE`."""
    if cursor.word(2) == "ONLY" and cursor.dialect.among("postgres"):
        return True
    ahead = 3
    while cursor.word(ahead) == ".":
        ahead += 2
    return cursor.word(ahead) in _CONTINUES_QUERY


def _query(cursor: Cursor) -> Parsed:
    cursor.take("AS")
    tokens = cursor.rest()
    if _STARTS_AFTER_QUERY.isdisjoint([token.word for token in tokens[1:]]):
        return parsed(tokens, cursor.dialect)
    clauses = [i for i, token in outermost(tokens) if i and token.word in _STARTS_AFTER_QUERY]
    ends = (i for i in clauses if _AFTER_QUERY.match(opening(tokens[i : i + 4])))
    return parsed(tokens[: next(ends, len(tokens))], cursor.dialect)


def parsed(tokens: Sequence[Token], dialect: Dialect) -> Parsed:
    return Parsed(parse_tokens(tokens, dialect), tokens[0].start)


def _read_option(cursor: Cursor, definition: Definition) -> None:
    if phrase := cursor.take_any("LIKE", "PARTITION OF"):
        definition.columns.append(model := cursor.qualified_name())
        if phrase == "PARTITION OF":
            definition.parents, definition.is_partition = [model], True
        if cursor.word() == "(":
            cursor.skip()
    elif cursor.take("CLONE") or cursor.take("AS TABLE"):
        definition.clone_of = cursor.qualified_name()
        definition.columns.append(definition.clone_of)
    elif cursor.dialect.among("clickhouse") and cursor.word(2) != "(" and cursor.take("AS"):
        definition.columns.append(cursor.qualified_name())
    elif cursor.take("INHERITS"):
        definition.parents = [item.qualified_name() for item in cursor.items(cursor.bracketed())]
        definition.columns[:0] = definition.parents
    elif cursor.take("PARTITIONED BY") and cursor.word() == "(":
        typed = [item for item in cursor.items(cursor.bracketed()) if item.word(1) not in ("", "(")]
        definition.columns += map(read_column, typed)
    elif definition.is_view and cursor.take("TO"):
        definition.writes_to = cursor.qualified_name()
    elif cursor.word() in ("COMMENT", "OPTIONS"):
        definition.description = _description(cursor) or definition.description
    else:
        cursor.skip()


def _description(cursor: Cursor) -> str | None:
    if cursor.next().word == "COMMENT":
        return cursor.string()
    options = cursor.items(cursor.bracketed()) if cursor.word() == "(" else []
    return next((option.string() for option in options if option.take("DESCRIPTION")), None)


def read_column_list(cursor: Cursor) -> list[ColumnDefinition | QualifiedName]:
    return [
        item.qualified_name() if item.take("LIKE") else read_column(item)
        for item in cursor.items(cursor.bracketed())
        if not is_at_constraint(item)
    ]


def is_at_constraint(cursor: Cursor) -> bool:
    is_index = cursor.word() in _INDEX_WORDS.get(cursor.dialect.grammar, ())
    return is_index or bool(_CONSTRAINT.match(opening(cursor.tokens[cursor.index :])))


def read_column(cursor: Cursor) -> ColumnDefinition:
    offset, name, numbered_by = cursor.position, cursor.name(), numbering(cursor)
    column = ColumnDefinition(offset, name, read_type(cursor), numbering=numbered_by)
    while cursor:
        if cursor.word() in ("COMMENT", "OPTIONS"):
            column = column._replace(description=_description(cursor) or column.description)
        elif cursor.take("REFERENCES"):  # The table may have any name.
            cursor.qualified_name()
        elif cursor.take_any("INVISIBLE", "HIDDEN"):
            column = column._replace(invisible=True)
        elif cursor.take("IDENTITY"):
            column = column._replace(automatic=cursor.dialect.among("tsql"))
        elif cursor.take("AS") and cursor.word() not in ("IDENTITY", "ROW"):
            is_tsql = cursor.dialect.among("tsql")
            tokens = cursor.bracketed() if cursor.word() == "(" and not is_tsql else _before_storage(cursor)
            skipped = cursor.dialect.among("tsql", "sqlite", "duckdb", "snowflake")
            column = column._replace(formula=parsed(tokens, cursor.dialect), automatic=skipped)
        else:
            cursor.skip()
    return column


def _before_storage(cursor: Cursor) -> Sequence[Token]:
    start = cursor.index
    cursor.skip_to("PERSISTED", "COMMENT")
    return cursor.tokens[start : cursor.index]


def read_type(cursor: Cursor) -> str | None:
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
    order = ["@NAME", "@VALUE", *(f"@LEVEL{level}{part}" for level in "012" for part in ("TYPE", "NAME"))]
    given = read_arguments(cursor, "SP_ADDEXTENDEDPROPERTY", order)
    kinds = [given.get(f"@LEVEL{level}TYPE", "NULL").upper() for level in "12"]
    is_ours = kinds[0] in ("TABLE", "VIEW") and kinds[1] in ("COLUMN", "NULL")
    if given.get("@NAME") != "MS_Description" or not is_ours:
        return None
    schema, table, column = (cursor.dialect.stored(given.get(f"@LEVEL{n}NAME") or "NULL") for n in "012")
    return Remark((schema, table), column if kinds[1] == "COLUMN" else None, given.get("@VALUE"))


def read_arguments(cursor: Cursor, procedure: str, parameters: Sequence[str]) -> dict[str, str]:
    """Those of a call in T-SQL, which gives them by position or by name."""
    while procedure not in cursor.next().text.upper():
        pass
    given: dict[str, str] = {}
    for parameter, item in zip(parameters, cursor.items(cursor.rest()), strict=False):
        key = item.next().word if item.word(1) == "=" else parameter
        text = item.string()
        given[key] = item.name().text if text is None else text
    return given
