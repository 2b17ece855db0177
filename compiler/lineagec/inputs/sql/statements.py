"""Telling what a statement is: one that bears on lineage, one that does not, or one that cannot be read."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql import ddl
from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.parsing import parse_tokens
from lineagec.inputs.sql.relations import table_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import opening, routine_kind
from lineagec.inputs.sql.tokens import Kind, Token

_CREATE = re.compile(
    r"(?:CREATE|REPLACE(?= VIEW)) (?:(?!(?:INDEX|TYPE|SCHEMA|AS|ON|FOR|STREAM) )\S+ ){0,14}?(?:TABLE|VIEW) "
)
_TABLE_VARIABLE = re.compile(r"DECLARE @\S+ (?:AS )?TABLE \( ")
_NOT_FOLLOWED = re.compile(
    r"CREATE (?:OR REPLACE )?(?:PUBLIC |\w*EDITIONABLE )*(SYNONYM|STREAM|MODEL|TABLE FUNCTION) (?![(.]|AS )"
)
_COMMENT = re.compile(r"COMMENT ON (?:MATERIALIZED |FOREIGN )?(?:TABLE|VIEW|COLUMN) ")
_USE = re.compile(
    r"USE (?!ROLE |WAREHOUSE |SECONDARY )(?:DATABASE |CATALOG |SCHEMA )?|\\ (?:C|CONNECT) (?!- )"
)
_SET_SCHEMA = re.compile(
    r"(?:ALTER SESSION )?SET (?:SEARCH_PATH|CURRENT_SCHEMA|(?:CURRENT )?SCHEMA) (?:TO |= )?|DATABASE "
)
_WRITE = re.compile(r"(?:INSERT|REPLACE|UPDATE|MERGE|WITH|SELECT|FROM|INS|UPD|\() ")
_LOAD = re.compile(r"(?:\\ )?COPY |LOAD DATA |BULK INSERT |\. IMPORT ")
_RUNS_CODE = re.compile(
    r"(?:CALL|EXEC|EXECUTE|DO|CREATE (?:OR REPLACE )?ALERT) |\\ (?:I|IR|INCLUDE) |@|SOURCE |: R |\. READ "
)
_NO_LINEAGE = re.compile(
    r"(?:CREATE|ALTER|DROP|SET|RESET|GRANT|REVOKE|DENY|COMMENT|DELETE|TRUNCATE|BEGIN|START|END|COMMIT|ROLLBACK"
    r"|SAVEPOINT|LOCK|UNLOCK|ANALYZE|VACUUM|PRAGMA|PRINT|RAISERROR|THROW|RETURN|DECLARE|USE|SHOW|EXPLAIN|REFRESH"
    r"|FLUSH|OPTIMIZE|REINDEX|CLUSTER|COLLECT|CHECKPOINT|DBCC|MSCK|UPDATE STATISTICS|PROMPT|REM|REMARK|SPOOL"
    r"|WHENEVER|CONN|CONNECT|DEFINE|EXIT|QUIT|[\\.:]) "
)
_MOVES_TABLES = re.compile(
    r"RENAME |ALTER (?:(?:MATERIALIZED |DYNAMIC |FOREIGN )?(?:VIEW|TABLE)|SCHEMA|DATABASE) "
    r"(?:IF EXISTS |ONLY )*\S+ (?:\. \S+ )*"
    r"(?:RENAME (?!CONSTRAINT |INDEX |KEY )|SWAP WITH |SET SCHEMA |TRANSFER )"
)
_MOVES_ROWS = re.compile(
    r"ALTER TABLE (?:ONLY )?\S+ (?:\. \S+ )*(?:SWITCH|EXCHANGE|ATTACH PARTITION|APPEND FROM|UPDATE) "
    r"|EXPLAIN .*\bANALY[SZ]E .*\b(?:INSERT|UPDATE|MERGE|CREATE) "
    r"|CREATE (?:OR REPLACE )?(?:TRANSIENT )?(?:SCHEMA|DATABASE) .*\bCLONE "
)
_TSQL_CONTROL = re.compile(r"(?:IF|ELSE|WHILE) ")


class Switch(NamedTuple):
    """USE, or its like: where unqualified tables are from here on."""

    name: QualifiedName
    is_database: bool


Content = ddl.Definition | ddl.Addition | ddl.Remark | ddl.Parsed | Switch


def read_statement(tokens: Sequence[Token], dialect: Dialect) -> Content | None:
    """None if it has no bearing on lineage."""
    if tokens[0].word == "BEGIN" and not dialect.among("oracle") and len(tokens) > 1:
        inner = opening(tokens[1:])
        tokens = tokens[1:] if _WRITE.match(inner) or _CREATE.match(inner) else tokens
    words, cursor = opening(tokens), Cursor(tokens, dialect)
    _refuse_what_hides_lineage(tokens, words, dialect)
    _refuse_unfollowed_moves(tokens, words)
    if _CREATE.match(words) or (words.startswith("ALTER VIEW ") and _has(tokens, "SELECT")):
        return ddl.read_create(cursor)
    if _TABLE_VARIABLE.match(words):
        return ddl.read_table_variable(cursor)
    if words.startswith("ALTER TABLE "):
        return ddl.read_alter_table(cursor)
    if _COMMENT.match(words):
        return ddl.read_comment(cursor)
    if _is_extended_property(tokens):
        return ddl.read_extended_property(cursor)
    if found := _USE.match(words) or _SET_SCHEMA.match(words):
        return _switch(cursor, found[0])
    if _NO_LINEAGE.match(words) or (dialect.among("tsql") and _TSQL_CONTROL.match(words)):
        return None
    if _WRITE.match(words):
        return _write(tokens, dialect)
    raise UnreadableError(f"no statement that is known starts with `{tokens[0].text[:40]}`")


def _refuse_what_hides_lineage(tokens: Sequence[Token], words: str, dialect: Dialect) -> None:
    if unclosed := next((token for token in tokens if token.kind is Kind.UNCLOSED and not token.word), None):
        raise UnreadableError(f"this `{unclosed.text}` is never closed", unclosed.start)
    if (kind := routine_kind(tokens)) and (tokens[0].word != "ALTER" or _has(tokens, "AS")):
        raise UnreadableError(f"the code of {'an' if kind == 'event' else 'a'} {kind} is not read")
    if dialect.among("oracle") and words.startswith(("BEGIN ", "DECLARE ")):
        raise UnreadableError("the code of a block is not read")
    if found := _NOT_FOLLOWED.match(words):
        raise UnreadableError(f"a {found[1].lower()} is not followed to its tables")
    if _RUNS_CODE.match(words) and not _is_extended_property(tokens):
        raise UnreadableError("the code that it runs is not read")
    if _NO_LINEAGE.match(words) and tokens[0].word not in ("GRANT", "REVOKE", "DENY", "PROMPT", "REM"):
        inner = (i for i in range(1, len(tokens)) if tokens[i].word in ("CREATE", "INSERT"))
        for index in inner:
            if re.match(
                r"CREATE (?:OR REPLACE )?(?:TABLE|VIEW) |INSERT INTO ", opening(tokens[index : index + 4])
            ):
                raise UnreadableError("a semicolon seems to be missing before this", tokens[index].start)


def _refuse_unfollowed_moves(tokens: Sequence[Token], words: str) -> None:
    if _MOVES_TABLES.match(words):
        raise UnreadableError(ddl.NOT_RENAMED)
    if _MOVES_ROWS.match(words):
        raise UnreadableError("the rows that it moves, copies or changes are not followed")
    if words.startswith("DELETE ") and _has(tokens, "OUTPUT") and _has(tokens, "INTO"):
        raise UnreadableError("what OUTPUT writes is not followed")
    if words.startswith("LOCK ") and _has(tokens, "SET"):  # Teradata's prefix to an UPDATE or a MERGE.
        raise UnreadableError("what follows the lock is not read")
    if _LOAD.match(words):
        raise UnreadableError("it copies to or from a file, whose columns are not known")


def _has(tokens: Sequence[Token], *words: str) -> bool:
    return any(token.word in words for token in tokens)


def _has_variable(tokens: Sequence[Token]) -> bool:
    """After the table's name, which may be a table variable's."""
    rows = dropwhile(lambda token: token.word not in ("VALUES", "VALUE"), tokens)
    return any(token.word.startswith("@") for token in rows)


def _is_extended_property(tokens: Sequence[Token]) -> bool:
    return any(token.text.upper().strip("[]") == "SP_ADDEXTENDEDPROPERTY" for token in tokens[:6])


def _switch(cursor: Cursor, phrase: str) -> Switch | None:
    cursor.index = len(phrase.split())
    if cursor.word() == "DEFAULT" or (cursor and cursor.tokens[cursor.index].text in ("''", '"$user"')):
        return Switch((), is_database=False)
    name = cursor.qualified_name()
    has_schemas = cursor.dialect.among("tsql", "snowflake", "postgres", "redshift")
    is_use = phrase.startswith(("USE", "\\")) and "SCHEMA" not in phrase
    return Switch(name, len(name) == 1 and is_use and (has_schemas or phrase == "USE CATALOG "))


def _write(tokens: Sequence[Token], dialect: Dialect) -> Content | None:
    first = tokens[0].word
    if first in ("INSERT", "REPLACE", "INS") and _has(tokens, "EXEC", "EXECUTE") and dialect.among("tsql"):
        raise UnreadableError("the code that it runs is not read")
    is_rows = first in ("INSERT", "REPLACE", "INS") and _has(tokens, "VALUES", "VALUE")
    if is_rows and not _has(tokens, "SELECT", "UPDATE", "CREATE") and not _has_variable(tokens):
        return None  # The bulk of a dump, and not worth parsing.
    if first == "SELECT" and not _has(tokens, "INTO", "CREATE", "INSERT"):
        return None
    parsed = ddl.Parsed(parse_tokens(plainly(tokens), dialect), tokens[0].start)
    tree = parsed.tree
    if isinstance(tree, exp.Insert | exp.Update | exp.Merge | exp.MultitableInserts):
        return parsed
    if (into := tree.find(exp.Into)) and isinstance(into.this, exp.Table) and not into.find(exp.Parameter):
        name = table_name(into.pop().this, dialect)
        return ddl.Definition(name, temporary=bool(into.args.get("temporary")), query=parsed)
    if isinstance(tree, exp.Query | exp.Delete) and not tree.find(exp.Insert, exp.Update, exp.Merge):
        return None
    raise UnreadableError("the parser does not know this form of it")


_NO_BEARING = re.compile(r"OVERRIDING (?:SYSTEM|USER) VALUE |WITH \( (?:TABLOCKX?|ROWLOCK|HOLDLOCK) \) ")


def plainly(tokens: Sequence[Token]) -> list[Token]:
    plain: list[Token] = []
    index = 0
    while index < len(tokens):
        token, words = tokens[index], opening(tokens[index : index + 4])
        if found := _NO_BEARING.match(words):
            index += len(found[0].split())
        elif words.startswith("+ = "):
            plain += [token._replace(text="="), *_last_name(plain), tokens[index + 1]._replace(text="+")]
            index += 2
        else:
            plain.append(token._replace(text="INSERT ") if not index and token.word == "REPLACE" else token)
            index += 1
    return plain


def _last_name(tokens: Sequence[Token]) -> Sequence[Token]:
    length = 1
    while length < len(tokens) and tokens[-length - 1].word == ".":
        length += 2
    return tokens[-length:]
