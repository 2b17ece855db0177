"""DROP, RENAME and ALTER: the statements that change what a name means, or which columns a table has."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql.cursor import Cursor, QualifiedName, until
from lineagec.inputs.sql.ddl import ColumnDefinition, Parsed, is_at_constraint, parsed, read_column, read_type
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.numbering import numbering
from lineagec.inputs.sql.parsing import name_of
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import tokens_from

TABLE_OR_VIEW = r"(?:(?:MATERIALIZED|DYNAMIC|FOREIGN|EXTERNAL|TEMPORARY|ICEBERG|SNAPSHOT) )?(?:TABLES?|VIEW) "
_NOT_A_COLUMN = re.compile(
    r"(?:IF (?:NOT )?EXISTS )?(?:CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|INDEX|KEY|PARTITION|SUBPARTITION) "
    r"|(?:DEFAULT|CLUSTERING KEY|(?:ALL )?ROW ACCESS|SEARCH OPTIMIZATION|OVERFLOW|SUPPLEMENTAL LOG|PERIOD FOR"
    r"|UNUSED COLUMNS|SYSTEM VERSIONING|(?:DETACHED )?PART \?|DATA METRIC|(?:AGGREGATION|JOIN) POLICY) "
    r"|(?:PROJECTION|FEATURE|TAG|BRANCH|STATISTICS) (?!CASCADE |RESTRICT )\S+ $"
)


class Drop(NamedTuple):
    names: list[QualifiedName]
    cascades: bool = False
    """The views that read it go too."""


class Rename(NamedTuple):
    """Each pair is an old name and a new one. The pairs take effect in turn."""

    pairs: list[tuple[QualifiedName, QualifiedName]]
    or_column: "Alteration | None" = None
    """What it does instead, if the old name turns out to be a column's."""


class Swap(NamedTuple):
    one: QualifiedName
    other: QualifiedName


class SchemaChange(NamedTuple):
    """A schema or a database is dropped, renamed or swapped, with all that is in it."""

    name: QualifiedName
    is_database: bool
    new_name: QualifiedName | None = None
    """None if it is dropped."""
    swaps: bool = False


class Transfer(NamedTuple):
    """Rows move between two tables that have the same columns, as when a partition is switched."""

    source: QualifiedName
    target: QualifiedName
    exchanges: bool = False
    attaches: bool = False
    """The source stays a partition of the target."""


class ColumnChange(NamedTuple):
    """An added column has no `old`, and a dropped one no `new`."""

    old: Name | None
    new: ColumnDefinition | None
    moves: bool = False
    """It is put FIRST, or AFTER another."""
    after: Name | None = None

    @property
    def ends_name(self) -> bool:
        """It drops or renames a column."""
        return self.old is not None and (self.new is None or self.new.name.key != self.old.key)


class Alteration(NamedTuple):
    name: QualifiedName
    changes: list[ColumnChange]
    disowns: QualifiedName | None = None
    """A table that is no longer its partition or its heir."""


Change = Drop | Rename | Swap | SchemaChange | Transfer | Alteration


def read_drop(cursor: Cursor) -> Drop:
    cursor.skip_past("TABLE", "TABLES", "VIEW")
    cursor.take("IF EXISTS")
    cascades = cursor.tokens[-1].word == "CASCADE"
    return Drop([item.qualified_name() for item in cursor.items(cursor.rest())], cascades)


def read_rename(cursor: Cursor) -> list[Change]:
    """MySQL's and Oracle's RENAME, and ClickHouse's EXCHANGE."""
    swaps = cursor.next().word == "EXCHANGE"
    if cursor.take("COLUMN"):
        *table, old = cursor.qualified_name()
        cursor.take("TO")
        if not table or not table[-1]:
            raise UnreadableError("it does not name the column's table")
        return [Alteration(tuple(table), [ColumnChange(old, _named(cursor))])]
    cursor.take_any("TABLE", "TABLES", "VIEW", "OBJECT : :", "OBJECT")
    cursor.take("IF EXISTS")
    pairs = []
    for item in cursor.items(cursor.rest()):
        old_name = item.qualified_name()
        if not item.take_any("TO", "AS", "AND"):
            raise UnreadableError("it gives no new name")
        pairs.append((old_name, _new_name(old_name, item)))
    return [Swap(*pair) for pair in pairs] if swaps else [Rename(pairs)]


def _new_name(old: QualifiedName, cursor: Cursor) -> QualifiedName:
    """Most databases leave a renamed table in its schema. These move it to the current one."""
    new = cursor.qualified_name()
    if cursor.dialect.among("mysql", "snowflake", "clickhouse", "hive"):
        return new
    return (*old[: max(len(old) - len(new), 0)], *new)


def read_sp_rename(arguments: dict[str, str], cursor: Cursor) -> list[Change]:
    """SQL Server's way to rename. Without a kind, only the tables at hand tell what `a.b` is."""
    dialect, kind = cursor.dialect, arguments.get("@OBJTYPE", "").upper()
    if kind not in ("", "OBJECT", "COLUMN", "NULL"):
        return []
    texts = [arguments.get(key, "") for key in ("@OBJNAME", "@NEWNAME")]
    if not all(texts) or any(text.startswith("@") for text in texts):
        raise UnreadableError("what it renames is not known")
    old = Cursor(list(tokens_from(_bracketed(texts[0]), 0, dialect)), dialect).qualified_name()
    new = dialect.stored(texts[1].removeprefix("[").removesuffix("]"))
    change = ColumnChange(old[-1], ColumnDefinition(cursor.tokens[0].start, new))
    of_column = Alteration(old[:-1], [change]) if kind != "OBJECT" and len(old) > 1 and old[-2] else None
    if kind != "COLUMN":
        return [Rename([(old, (*old[:-1], new))], of_column)]
    if of_column is None:
        raise UnreadableError("it does not name the column's table")
    return [of_column]


def _bracketed(name: str) -> str:
    """In a string, a part of a name may hold spaces without being quoted."""
    return re.sub(r'\[[^]]*]|"[^"]*"|([^.]+)', lambda part: f"[{part[1]}]" if part[1] else part[0], name)


def read_schema_change(cursor: Cursor) -> list[Change]:
    verb, is_database = cursor.next().word, cursor.next().word == "DATABASE"
    is_database &= cursor.dialect.has_databases
    cursor.take("IF EXISTS")
    if verb == "DROP":
        return [SchemaChange(item.qualified_name(), is_database) for item in cursor.items(cursor.rest())]
    name = cursor.qualified_name()
    if cursor.take("TRANSFER"):
        if cursor.word(1) == ":" and not cursor.take("OBJECT : :"):
            return []
        old = cursor.qualified_name()
        return [Rename([(old, (*name, old[-1]))])]
    if phrase := cursor.take_any("RENAME TO", "SWAP WITH", "MODIFY NAME =", "TO"):
        return [SchemaChange(name, is_database, _new_name(name, cursor), phrase == "SWAP WITH")]
    return []


def read_alter(cursor: Cursor) -> list[Change]:
    """Of a table or a view. The list is empty if it changes nothing that bears on lineage."""
    cursor.skip_past("TABLE", "VIEW")
    cursor.take("IF EXISTS")
    cursor.take("ONLY")
    name = cursor.qualified_name()
    cursor.take("*")
    if cursor.take("ON CLUSTER"):
        cursor.skip()
    columns: list[ColumnChange] = []
    others: list[Change] = []
    verb = ""
    for action in cursor.items(cursor.rest()):
        if change := _table_change(name, action):
            others.append(change)
            continue
        lists_on = verb in ("ADD", "DROP") and cursor.dialect.among("tsql", "snowflake")
        verb = action.take_any(*_VERBS) or (verb if lists_on else "")
        changes = _column_changes(verb, action)
        columns += changes
        verb = verb if changes else ""
    return [Alteration(name, columns), *others] if columns else others


_VERBS = ("ADD", "DROP", "SET UNUSED", "RENAME", "CHANGE", "MODIFY", "ALTER", "REPLACE COLUMNS")


def _table_change(name: QualifiedName, action: Cursor) -> Change | None:
    words = [token.word for token in action.tokens]
    is_bare_rename = words[0] == "RENAME" and "TO" not in words and action.dialect.among("mysql")
    if action.take_any("RENAME TO", "RENAME AS") or (is_bare_rename and action.take("RENAME")):
        return Rename([(name, _new_name(name, action))])
    if action.take("SET SCHEMA"):
        return Rename([(name, (*name[:-2], action.name(), name[-1]))])
    if action.dialect.among("postgres") and action.take("DETACH PARTITION"):
        return Alteration(name, [], disowns=action.qualified_name())
    if action.take("NO INHERIT"):
        return Alteration(action.qualified_name(), [], disowns=name)
    if action.take("SWAP WITH"):
        return Swap(name, action.qualified_name())
    if words[0] in ("SWITCH", "MOVE") and "TO" in words and (words[0] == "SWITCH" or "TABLE" in words):
        action.index = words.index("TO") + 1
        action.take("TABLE")
        return Transfer(name, action.qualified_name())
    if words[0] == "EXCHANGE" and "TABLE" in words:
        action.index = words.index("TABLE") + 1
        return Transfer(action.qualified_name(), name, exchanges=not action.dialect.among("hive"))
    takes_rows = words[0] == "APPEND" or (words[0] in ("ATTACH", "REPLACE") and "VALUES" not in words)
    if takes_rows and "FROM" in words:
        action.index = words.index("FROM") + 1
        return Transfer(action.qualified_name(), name)
    if words[:2] == ["ATTACH", "PARTITION"] and not action.dialect.among("clickhouse"):
        action.index = 2
        return Transfer(action.qualified_name(), name, attaches=True)
    return None


def _column_changes(verb: str, action: Cursor) -> list[ColumnChange]:
    if verb == "REPLACE COLUMNS":
        raise UnreadableError("REPLACE COLUMNS is not followed, so the table keeps the columns that it had")
    if verb == "ADD" and (numbered := _numbered_by_constraint(action)):
        return [ColumnChange(numbered.name, numbered)]
    is_plain = bool(action.take_any("COLUMNS", "COLUMN"))
    words = opening(action.tokens[action.index :])
    if not verb or (not is_plain and (is_at_constraint(action) or _NOT_A_COLUMN.match(words))):
        return []
    action.take_any("IF NOT EXISTS", "IF EXISTS")
    moves, after = _new_position(action)
    if verb == "ADD":
        if action.word() != "(":
            return [ColumnChange(None, read_column(action), moves, after)]
        added = [(_new_position(item), item) for item in action.items(action.bracketed())]
        return [
            ColumnChange(None, read_column(item), *at) for at, item in added if not is_at_constraint(item)
        ]
    if verb == "CHANGE":
        return [ColumnChange(action.name(), read_column(action), moves, after)]
    if verb == "RENAME":
        old = action.name()
        return [ColumnChange(old, _named(action))] if action.take("TO") else []
    items = action.items(action.bracketed()) if action.word() == "(" else [action]
    if verb in ("DROP", "SET UNUSED"):
        return [ColumnChange(item.name(), None) for item in items if item.word(1) != "."]
    retyped = (_retyped(item, says_type=verb == "ALTER") for item in items if item)
    return [
        ColumnChange(each.name, each, moves, after)
        for each in retyped
        if each.datatype or each.numbering or moves
    ]


def _numbered_by_constraint(action: Cursor) -> ColumnDefinition | None:
    """Read T-SQL's `DEFAULT (NEXT VALUE FOR keys) FOR id`."""
    is_default = action.word(2 * (action.word() == "CONSTRAINT")) == "DEFAULT"
    if not is_default or action.tokens[-2].word != "FOR" or not (logic := numbering(action)):
        return None
    return _named(Cursor(action.tokens[-1:], action.dialect))._replace(numbering=logic)


def _new_position(action: Cursor) -> tuple[bool, Name | None]:
    """Return whether the action ends in FIRST or AFTER, and the column that AFTER names."""
    if not action.dialect.among("mysql", "clickhouse", "hive", "spark", "databricks", "trino", "athena"):
        return False, None
    rest = action.tokens[action.index + 1 :]
    tail = [each for each in rest if each.word not in ("CASCADE", "RESTRICT")][-2:]
    if len(tail) == 2 and tail[0].word == "AFTER":
        return True, Cursor(tail[1:], action.dialect).name()
    return bool(tail) and tail[-1].word == "FIRST", None


def _named(cursor: Cursor) -> ColumnDefinition:
    return ColumnDefinition(cursor.position, cursor.name())


def _retyped(cursor: Cursor, *, says_type: bool) -> ColumnDefinition:
    """ALTER and MODIFY also set defaults, storage and much else, which gives no data type here."""
    offset = cursor.position
    if not cursor.is_at_name() or cursor.word() in ("ORDER", "TTL", "SETTING", "LOB", "COMMENT", "SAMPLE"):
        return ColumnDefinition(offset, Name("", ""))
    column = _named(cursor)._replace(numbering=numbering(cursor))
    is_said = cursor.take_any("SET DATA TYPE", "TYPE") or not says_type or cursor.dialect.among("tsql")
    is_type = is_said and cursor.word() not in ("ADD", "DROP", "SET", "UNSET", "WITH", "REMOVE", "VISIBLE")
    if not is_type:
        return column
    return column._replace(datatype=read_type(cursor), formula=_conversion(cursor, column.name))


def _conversion(cursor: Cursor, column: Name) -> Parsed | None:
    """Read PostgreSQL's `USING expression`, which bears on lineage if it reads another column."""
    until(cursor, "USING")
    if not cursor.dialect.among("postgres", "duckdb") or not cursor.take("USING"):
        return None
    formula = parsed(cursor.rest(), cursor.dialect)
    read = {name_of(each.this, cursor.dialect).key for each in formula.tree.find_all(exp.Column)}
    return formula if read - {column.key} else None


def changed_names(change: object) -> Sequence[QualifiedName]:
    """Return the tables that a statement drops or renames, or of which it drops or renames a column."""
    match change:
        case Drop():
            return change.names
        case Rename():
            return [old for old, _ in change.pairs]
        case Swap():
            return [change.one, change.other]
        case Alteration() if any(each.ends_name for each in change.changes):
            return [change.name]
    return ()
