"""Where a statement of T-SQL ends, since it needs no semicolon."""

from collections.abc import Iterator, Sequence

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.tokens import Token

WRITES = {"INSERT", "UPDATE", "DELETE", "MERGE"}
_BLOCK_WORDS = {"BEGIN", "END", "ELSE"}
_STARTS = {
    *WRITES,
    *_BLOCK_WORDS,
    *("SELECT", "SET", "CREATE", "ALTER", "DROP", "TRUNCATE", "IF", "WHILE", "PRINT", "EXEC", "EXECUTE"),
    *("DECLARE", "USE", "GRANT", "DENY", "REVOKE", "COMMIT", "ROLLBACK", "RAISERROR", "RETURN", "BULK"),
    *("OPEN", "FETCH", "CLOSE", "DEALLOCATE", "BREAK", "CONTINUE", "GOTO", "THROW", "WAITFOR"),
    *("SAVE", "DBCC", "CHECKPOINT", "RECONFIGURE", "REVERT"),
}
_STARTS_OF_TWO_WORDS = {("ENABLE", "TRIGGER"), ("DISABLE", "TRIGGER"), ("RENAME", "OBJECT"), ("COPY", "INTO")}
_NEVER_LAST = {
    *("UNION", "ALL", "EXCEPT", "INTERSECT", "AS", "FOR", "OR", "AND", "NOT", "BULK", "GRANT", "DENY"),
    *("REVOKE", "TABLE", "VIEW", "COLUMN", "INNER", "THEN", ",", "."),
}


def statements_in_batch(tokens: Sequence[Token], dialect: Dialect) -> Iterator[list[Token]]:
    cursor = Cursor(tokens, dialect)
    while cursor:
        if not cursor.take(";"):
            yield list(next_statement(cursor))


def next_statement(cursor: Cursor, *, is_condition: bool = False) -> Sequence[Token]:
    """Read up to the word that starts the next statement."""
    start = cursor.index
    if cursor.word() == "CREATE" and cursor.word(1) == "SCHEMA":  # It may hold other statements.
        return until(cursor, "END")
    seen = ["IF"] if is_condition else []
    while cursor and (word := cursor.word()) != ";":
        if cursor.index > start and _starts_another(cursor, seen):
            break
        if word == "UPDATE" and (cursor.word(1) in ("STATISTICS", "(") or cursor.word(-1) == "FOR"):
            seen.append("")  # No SET belongs to it.
        elif (
            word in _STARTS
            or word == "VALUES"
            or (word == "WITH" and (not seen or cursor.word(-1) in ("AS", "FOR")))
        ):
            seen.append(word)
        cursor.next()
        if word in ("(", "CASE"):
            until(cursor, ")" if word == "(" else "END")
            cursor.take(")" if word == "(" else "END")
    return cursor.tokens[start : cursor.index]


def _starts_another(cursor: Cursor, seen: Sequence[str]) -> bool:
    """`seen` holds the statement's own keywords so far."""
    before, word, after = cursor.word(-1), cursor.word(), cursor.word(1)
    if word in _BLOCK_WORDS:
        return before != "."
    if before in _NEVER_LAST:
        return False
    if word == "WITH":
        return after != "(" and _is_at_cte(cursor)
    if (word, after) in _STARTS_OF_TWO_WORDS:
        return seen[:1] != ["ALTER"]
    if word not in _STARTS or (word, after) == ("BULK", "OPERATIONS"):
        return after == ":" and ":" not in (before, cursor.word(2)) and word.isidentifier()
    if "MERGE" in seen[:2]:
        return not (word == "SET" and before == "UPDATE")
    if word == "FETCH" and before in ("ROW", "ROWS"):
        return False
    if word == "IF" and after == "EXISTS" and cursor.word(2) != "(":  # DROP INDEX IF EXISTS
        return False
    match seen[-1:]:
        case ["WITH"]:
            return word not in WRITES and word != "SELECT"
        case ["INSERT"]:
            return word not in ("SELECT", "EXEC", "EXECUTE")
        case ["UPDATE"] if word == "SET":
            return False
    return not (seen[:1] == ["ALTER"] and _is_part_of_alter(before, word, after))


def _is_part_of_alter(before: str, word: str, after: str) -> bool:
    is_action = (before == "ON" and word in WRITES) or (word == "SET" and after in ("NULL", "DEFAULT", "("))
    return is_action or after in ("COLUMN", "CONSTRAINT", "RANGE")


def _is_at_cte(cursor: Cursor) -> bool:
    ahead = Cursor(cursor.tokens, cursor.dialect)
    ahead.index = cursor.index + 2
    if ahead.take("("):
        until(ahead, ")")
        ahead.take(")")
    return ahead.take("AS (")
