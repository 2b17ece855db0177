"""Telling what a statement is: one that bears on lineage, one that does not, or one that cannot be read."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql import changes, ddl, loads
from lineagec.inputs.sql.cursor import Cursor, QualifiedName, until
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.relations import table_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.rewriting import change_in_from, parse_write
from lineagec.inputs.sql.script import gives_code, opening, routine_kind
from lineagec.inputs.sql.streams import stream_as_view
from lineagec.inputs.sql.tokens import Kind, Token, outermost
from lineagec.inputs.sql.writes import CHANGES

INSERTS = ("INSERT", "REPLACE", "INS")
DELETES = ("DELETE", "DEL")
VALUES = ("VALUES", "VALUE")
_CREATE = re.compile(
    r"(?:CREATE|REPLACE(?= VIEW)) (?:(?!(?:INDEX|TYPE|SCHEMA|AS|ON|FOR|STREAM) )\S+ ){0,14}?(?:TABLE|VIEW) "
)
_TABLE_VARIABLE = re.compile(r"DECLARE @\S+ (?:AS )?TABLE \( ")
_NOT_FOLLOWED = re.compile(
    r"CREATE (?:OR REPLACE )?(?:PUBLIC |\w*EDITIONABLE )*(SYNONYM|ALIAS|STREAM|MODEL) (?![(.]|AS )"
)
_COMMENT = re.compile(r"COMMENT ON (?:MATERIALIZED |FOREIGN )?(?:TABLE|VIEW|COLUMN) ")
_USE = re.compile(
    r"USE (?!ROLE |WAREHOUSE |SECONDARY )(?:DATABASE |CATALOG |SCHEMA )?|\\ (?:C|CONNECT) (?!- )"
)
_SET_SCHEMA = re.compile(
    r"(?:ALTER SESSION )?SET (?:(?:LOCAL |SESSION )?SEARCH_PATH|CURRENT_SCHEMA|(?:CURRENT )?SCHEMA) "
    r"(?:TO |= )?|DATABASE "
)
_NOT_SEARCHED = ("$user", "pg_catalog", "pg_temp")
_WRITE = re.compile(r"(?:INSERT|REPLACE|UPDATE|DELETE|MERGE|WITH|SELECT|FROM|INS|UPD|DEL|\() ")
_RUNS_CODE = re.compile(
    r"(?:CALL|EXEC|EXECUTE(?! TASK )|DO|CREATE (?:OR REPLACE )?ALERT) "
    r"|\\ (?:I|IR|INCLUDE) |@|SOURCE |: R |\. READ "
)
_NO_LINEAGE = re.compile(
    r"(?:CREATE|ALTER|DROP|SET|RESET|GRANT|REVOKE|DENY|COMMENT|TRUNCATE|BEGIN|START|END|COMMIT|ROLLBACK"
    r"|SAVEPOINT|LOCK|UNLOCK|ANALYZE|VACUUM|PRAGMA|PRINT|RAISERROR|THROW|RETURN|DECLARE|USE|SHOW|EXPLAIN|REFRESH"
    r"|FLUSH|OPTIMIZE|REINDEX|CLUSTER|COLLECT|CHECKPOINT|DBCC|MSCK|UPDATE STATISTICS|PROMPT|REM|REMARK|SPOOL"
    r"|WHENEVER|CONN|CONNECT|DEFINE|EXIT|QUIT|EXECUTE TASK|[\\.:]) "
)
_DROP = re.compile(f"DROP {changes.TABLE_OR_VIEW}(?!FUNCTION |LOG ON )")
_ALTER = re.compile(f"ALTER {changes.TABLE_OR_VIEW}(?!LOG ON )")
_SCHEMA_CHANGE = re.compile(r"(?:DROP|ALTER|RENAME) (?:SCHEMA|DATABASE) (?!LINK )")
_RENAME = re.compile(r"RENAME (?!(?:USER|INDEX|DICTIONARY) (?!TO ))|EXCHANGE TABLES ")
_ALTER_VIEW = re.compile(r"ALTER (?:(?:ALGORITHM|DEFINER|SQL) (?:\S+ )*?)?VIEW ")
_PIPE = re.compile(r"CREATE (?:OR REPLACE )?PIPE ")
_MOVES_ROWS = re.compile(
    r"ALTER TABLE (?:ONLY )?\S+ (?:\. \S+ )*(?:ON CLUSTER \S+ )?(?:UPDATE|MODIFY QUERY) "
    r"|EXPLAIN .*\bANALY[SZ]E .*\b(?:INSERT|UPDATE|MERGE|CREATE) "
    r"|CREATE (?:OR REPLACE )?(?:TRANSIENT )?(?:SCHEMA|DATABASE) .*\bCLONE "
)
_END_OF_STATEMENT = re.compile(r";[ \t]*\n")
_TSQL_CONTROL = re.compile(r"(?:IF|ELSE|WHILE) ")


class Switch(NamedTuple):
    """USE, or its like: where unqualified tables are from here on."""

    name: QualifiedName
    is_database: bool
    further: Sequence[QualifiedName] = ()
    """The other schemas of a search path."""
    is_search_path: bool = False


@dataclass(frozen=True, eq=False)
class Bookmark:
    """A routine or a block stands here, and needs to know what names mean in this place."""

    offset: int
    defines: bool = False


Content = (
    ddl.Definition
    | ddl.Remark
    | ddl.Parsed
    | Switch
    | Bookmark
    | changes.Change
    | loads.Load
    | loads.Export
    | loads.Upload
    | loads.Store
)


def read_statement(tokens: Sequence[Token], dialect: Dialect) -> list[Content]:
    """Return what it does. That is nothing if it has no bearing on lineage, and seldom several things."""
    if tokens[0].word == "BEGIN" and not dialect.among("oracle") and len(tokens) > 1:
        inner = opening(tokens[1:])
        is_statement = any(each.match(inner) for each in (_WRITE, _CREATE, _DROP, _ALTER, loads.LOAD))
        tokens = tokens[1:] if is_statement else tokens
    if _PIPE.match(opening(tokens)):
        tokens = list(dropwhile(lambda token: token.word != "COPY", tokens)) or tokens
    if dialect.among("snowflake"):
        tokens = stream_as_view(tokens, dialect)
    if dialect.among("clickhouse") and opening(tokens).startswith("ALTER TABLE ") and _has(tokens, "DELETE"):
        tokens = _as_delete(tokens)
    words, cursor = opening(tokens), Cursor(tokens, dialect)
    if _calls(tokens, "SP_RENAME"):
        arguments = ddl.read_arguments(cursor, "SP_RENAME", ["@OBJNAME", "@NEWNAME", "@OBJTYPE"])
        return [*changes.read_sp_rename(arguments, cursor)]
    _refuse_what_hides_lineage(tokens, words, dialect)
    _refuse_unfollowed_moves(tokens, words)
    if _DROP.match(words):
        return [changes.read_drop(cursor)]
    if _SCHEMA_CHANGE.match(words):
        return [*changes.read_schema_change(cursor)]
    if _RENAME.match(words):
        return [*changes.read_rename(cursor)]
    if _ALTER.match(words) and not _redefines_view(tokens, words):
        return [*changes.read_alter(cursor)]
    content = _read_other(cursor, words)
    if isinstance(content, ddl.Definition) and content.is_partition:
        return [content, changes.Transfer(content.name, content.parents[0], attaches=True)]
    return [] if content is None else [content]


def _as_delete(tokens: Sequence[Token]) -> Sequence[Token]:
    """Turn ClickHouse's `ALTER TABLE t DELETE WHERE` into `DELETE FROM t WHERE`."""
    if _has(tokens, "TTL", "SETTING"):
        return tokens
    verb = [tokens[0]._replace(text="DELETE", word="DELETE"), tokens[1]._replace(text=" FROM", word="FROM")]
    return [*verb, *(token for token in tokens[2:] if token.word != "DELETE")]


def _redefines_view(tokens: Sequence[Token], words: str) -> bool:
    return bool(_ALTER_VIEW.match(words)) and _has(tokens, "SELECT")


def _read_other(cursor: Cursor, words: str) -> Content | None:
    tokens, dialect = cursor.tokens, cursor.dialect
    if found := loads.STORE.match(words):
        return loads.read_store(cursor, found[0])
    if _CREATE.match(words) or _redefines_view(tokens, words):
        return ddl.read_create(cursor)
    if _TABLE_VARIABLE.match(words):
        return ddl.read_table_variable(cursor)
    if loads.LOAD.match(words):
        return loads.read_load(cursor)
    if _COMMENT.match(words):
        return ddl.read_comment(cursor)
    if _calls(tokens, "SP_ADDEXTENDEDPROPERTY"):
        return ddl.read_extended_property(cursor)
    if found := _USE.match(words) or _SET_SCHEMA.match(words):
        return _switch(cursor, found[0])
    if _NO_LINEAGE.match(words) or (dialect.among("tsql") and _TSQL_CONTROL.match(words)):
        return None
    if _WRITE.match(words):
        return loads.read_file_clause(cursor) or _write(tokens, dialect)
    raise UnreadableError(f"no statement that is known starts with `{tokens[0].text[:40]}`")


def schema_elements(tokens: list[Token], dialect: Dialect) -> tuple[QualifiedName, list[list[Token]]] | None:
    """For a CREATE SCHEMA that holds other statements, return its name and those."""
    cursor = Cursor(tokens, dialect)
    if not cursor.take("CREATE SCHEMA"):
        return None
    starts = [
        index
        for index, token in outermost(tokens)
        if token.word in ("CREATE", "GRANT")
        and index
        and tokens[index - 1].word not in ("GRANT", "WITH", ",")
    ]
    cursor.take("IF NOT EXISTS")
    cursor.take("AUTHORIZATION")
    elements = [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]
    return (cursor.qualified_name(), elements) if elements else None


def _never_closed(last: Token, tokens: Sequence[Token]) -> UnreadableError:
    """After a missing quote, later quotes pair up wrongly and swallow whole statements."""
    for token in tokens:
        if not token.word and token.text.endswith(last.text) and _END_OF_STATEMENT.search(token.text):
            reason = f"this `{last.text}` seems not to be closed, so the statements after it are left out too"
            return UnreadableError(reason, token.start)
    rest = ", so the rest of the file is left out too" if last.text == "/*" else ""
    return UnreadableError(f"this `{last.text}` is never closed{rest}", last.start)


def _refuse_what_hides_lineage(tokens: Sequence[Token], words: str, dialect: Dialect) -> None:
    if unclosed := next((token for token in tokens if not token.word and token.kind is Kind.UNCLOSED), None):
        raise _never_closed(unclosed, tokens)
    if (kind := routine_kind(tokens)) and gives_code(tokens, dialect):
        raise UnreadableError(f"the code of {'an' if kind == 'event' else 'a'} {kind} is not read")
    if dialect.among("oracle") and words.startswith(("BEGIN ", "DECLARE ")):
        raise UnreadableError("the code of a block is not read")
    if found := _NOT_FOLLOWED.match(words):
        article = "an" if found[1] == "ALIAS" else "a"
        raise UnreadableError(f"{article} {found[1].lower()} is not followed to its tables")
    if _RUNS_CODE.match(words) and not _calls(tokens, "SP_ADDEXTENDEDPROPERTY"):
        raise UnreadableError("the code that it runs is not read")
    if _NO_LINEAGE.match(words) and tokens[0].word not in ("GRANT", "REVOKE", "DENY", "PROMPT", "REM"):
        inner = (i for i in range(1, len(tokens)) if tokens[i].word in ("CREATE", "INSERT"))
        for index in inner:
            if re.match(
                r"CREATE (?:OR REPLACE )?(?:TABLE|VIEW) |INSERT INTO ", opening(tokens[index : index + 4])
            ):
                raise UnreadableError("a semicolon seems to be missing before this", tokens[index].start)


def _refuse_unfollowed_moves(tokens: Sequence[Token], words: str) -> None:
    if _MOVES_ROWS.match(words):
        raise UnreadableError("the rows that it moves, copies or changes are not followed")
    if words.startswith("LOCK ") and _has(tokens, "SET"):  # Teradata's prefix to an UPDATE or a MERGE.
        raise UnreadableError("what follows the lock is not read")


def _has(tokens: Sequence[Token], *words: str) -> bool:
    return any(token.word in words for token in tokens)


def _has_variable(tokens: Sequence[Token]) -> bool:
    """After the table's name, which may be a table variable's."""
    rows = dropwhile(lambda token: token.word not in VALUES, tokens)
    return any(token.word.startswith("@") for token in rows)


def _calls(tokens: Sequence[Token], procedure: str) -> bool:
    is_call = tokens[0].word in ("EXEC", "EXECUTE", "SYS", "", procedure)
    return is_call and any(token.text.upper().strip("[]") == procedure for token in tokens[:8])


def _switch(cursor: Cursor, phrase: str) -> Switch | None:
    cursor.index = len(phrase.split())
    if cursor.word() == "DEFAULT" or (cursor and cursor.tokens[cursor.index].text == "''"):
        return Switch((), is_database=False)
    if "SEARCH_PATH" in phrase:
        return _search_path(cursor)
    name = cursor.qualified_name()
    is_use = phrase.startswith(("USE", "\\")) and "SCHEMA" not in phrase
    return Switch(
        name, len(name) == 1 and is_use and (cursor.dialect.has_databases or phrase == "USE CATALOG ")
    )


def _search_path(cursor: Cursor) -> Switch:
    """The usual one, `"$user", public`, leads to the schema that `--into` names."""
    items = list(filter(None, cursor.items(cursor.rest())))
    schemas = [each for each in items if each.tokens[0].text.strip("'\"").lower() not in _NOT_SEARCHED]
    names = [each.qualified_name() for each in schemas]
    if not names or (schemas[0] is not items[0] and schemas[0].tokens[0].word == "PUBLIC"):
        return Switch((), is_database=False, further=names, is_search_path=True)
    return Switch(names[0], is_database=False, further=names[1:], is_search_path=True)


def _write(tokens: Sequence[Token], dialect: Dialect) -> Content | None:
    first = tokens[0].word
    if first in INSERTS and dialect.among("tsql") and _has(tokens, "EXEC", "EXECUTE"):
        raise UnreadableError("the code that it runs is not read")
    if first in INSERTS and inserts_only_rows(tokens, {token.word for token in tokens}, dialect):
        return None  # The bulk of a dump, and not worth parsing.
    if first == "SELECT" and not _has(tokens, "INTO", "CREATE", "INSERT") and not change_in_from(tokens):
        return None
    if deletes_by_own_columns(tokens, dialect):
        return None
    parsed = ddl.Parsed(parse_write(tokens, dialect), tokens[0].start)
    tree = parsed.tree
    if isinstance(tree, (*CHANGES, exp.MultitableInserts)):
        return parsed
    if (into := tree.find(exp.Into)) and isinstance(into.this, exp.Table) and not into.find(exp.Parameter):
        name = table_name(into.pop().this, dialect)
        temporary = bool(into.args.get("temporary")) or ddl.is_temporary(name)
        signature = ddl.signature((), tokens)
        return ddl.Definition(name, temporary=temporary, query=parsed, is_filled=True, signature=signature)
    if isinstance(tree, exp.Query):
        return parsed if tree.find(*CHANGES) else None
    raise UnreadableError("the parser does not know this form of it")


def inserts_only_rows(tokens: Sequence[Token], words: Set[str], dialect: Dialect) -> bool:
    """Tell whether it is an INSERT of mere data. `words` are those of the tokens."""
    if tokens[0].word not in INSERTS or words.isdisjoint(VALUES):
        return False
    # A query may do without SELECT. In Hive's `INSERT INTO TABLE t`, TABLE starts none.
    select = "SEL" if dialect.among("teradata") else "FROM" if dialect.among("duckdb") else "SELECT"
    table = () if _has(tokens[:3], "TABLE") else ("TABLE",)
    output = ("OUTPUT",) if dialect.among("tsql") else ()
    if not words.isdisjoint(("SELECT", "UPDATE", "CREATE", select, *table, *output)):
        return False
    return "@" not in "".join(words) or not _has_variable(tokens)


def deletes_by_own_columns(tokens: Sequence[Token], dialect: Dialect) -> bool:
    """Tell whether it is a DELETE in which nothing shows another table, or a variable with a sign."""
    if tokens[0].word not in DELETES:
        return False
    if _has(tokens[2:], "FROM", "SELECT", "SEL", "TABLE", "USING", "JOIN", "INTO", ","):
        return False
    cursor = Cursor(tokens, dialect)
    until(cursor, "WHERE")
    own = {one.text.casefold() for one, after in pairwise(tokens[: cursor.index + 1]) if after.word != "."}
    while cursor:
        token = cursor.next()
        if token.word[:1] == "@" or (token.word == "IN" and _is_at_table(cursor)):
            return False
        if token.word == "$" and cursor.is_at_name() and dialect.among("snowflake"):
            return False
        # Teradata joins a table that only the condition names.
        is_qualifier = cursor.word() == "." and cursor.word(2) != "." and token.may_be_name
        if is_qualifier and not token.word.isdigit() and token.text.casefold() not in own:
            return False
    return True


def _is_at_table(after_in: Cursor) -> bool:
    """ClickHouse may put its name in brackets."""
    if after_in.dialect.among("clickhouse") and after_in.word() == "(" and after_in.word(2) == ")":
        name = after_in.tokens[after_in.index + 1]
        return name.may_be_name and not name.word.isdigit()
    return after_in.is_at_name()
