"""The code around a statement that may bear on what it writes: variables, cursors, branches and loops.

Fingerprints cover all of it, since to miss one way in which code can matter would keep a lapsed approval.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from lineagec.formats.sql_names import NAME, WRITTEN_TABLE, names_in
from lineagec.inputs.sql.routines.syntax.phrases import text_of
from lineagec.inputs.sql.tokens import Token

_ROUTINES = {"PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "PACKAGE", "EVENT"}
_BLOCKS = {"BEGIN", "DO", "IF", "WHILE", "FOR", "EXEC", "EXECUTE", "DECLARE"}
_WRITES = {("INSERT", "INTO"), ("MERGE", "INTO")}
_MADE = re.compile(rf"\bCREATE\b[\w\s]*?\bTABLE{NAME}", re.IGNORECASE)
_HANDS_ON = {"RETURNING", "OUTPUT"}


def is_code(statement: Sequence[Token]) -> bool:
    """Return True for a routine or a block."""
    head = [token.word for token in takewhile(lambda token: token.word not in ("AS", "("), statement)]
    if head[:1] in (["CREATE"], ["ALTER"], ["REPLACE"]):
        return next((word in _ROUTINES for word in head if word in {*_ROUTINES, "TABLE", "VIEW"}), False)
    return statement[0].word in _BLOCKS


def has_variable(statement: Sequence[Token]) -> bool:
    return any(token.text[0] == "@" for token in statement)


def without_writes(statements: Sequence[Sequence[Token]]) -> Iterator[Sequence[Token]]:
    """Leave out what writes to a stored table, which gives edges of its own."""
    own_tables = {name for statement in statements for name in names_in(_MADE, text_of(statement))}
    for statement in statements:
        start = next((index for index in range(len(statement)) if _starts_write(statement, index)), None)
        write = () if start is None else statement[start:]
        tables = names_in(WRITTEN_TABLE, text_of(write))
        is_local = any(name[0] in "#@" or name in own_tables for name in tables)
        is_plain = tables and not is_local and _HANDS_ON.isdisjoint(token.word for token in write)
        if kept := statement[:start] if is_plain else statement:
            yield kept


def _starts_write(statement: Sequence[Token], index: int) -> bool:
    """The words in the head of a trigger, and those of FOR UPDATE, start none."""
    words = [token.word for token in statement[index : index + 2]]
    if words[0] == "UPDATE":
        return index == 0 or statement[index - 1].word in ("BEGIN", "THEN", "ELSE", "LOOP")
    return tuple(words) in _WRITES
