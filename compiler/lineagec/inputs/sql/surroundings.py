"""The code around a statement that may bear on what it writes: variables, cursors, branches and loops.

Fingerprints cover all of it, since to miss one way in which code can matter would keep a lapsed approval.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from lineagec.diagnostics.sources import Tie
from lineagec.formats.sql_names import NAME, WRITTEN_TABLE, names_in
from lineagec.inputs.sql.routines.syntax.phrases import text_of
from lineagec.inputs.sql.tokens import Token

_ROUTINES = {"PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "PACKAGE", "EVENT"}
_BLOCKS = {"BEGIN", "DO", "IF", "WHILE", "FOR", "EXEC", "EXECUTE", "DECLARE"}
WORD_OF_CODE = re.compile(rf"\b(?:{'|'.join(sorted(_ROUTINES | _BLOCKS))})\b", re.IGNORECASE)
"""A text without one has no routine and no block."""
_WRITES = {("INSERT", "INTO"), ("MERGE", "INTO")}
_MADE = re.compile(rf"\bCREATE\b[\w\s]*?\bTABLE{NAME}", re.IGNORECASE)
_HANDS_ON = {"RETURNING", "OUTPUT"}
_CALLS = {"EXEC", "EXECUTE", "CALL", "PERFORM"}
_BEFORE_A_BARE_CALL = {"BEGIN", "THEN", "ELSE", "LOOP", "SELECT", "="}


def is_code(statement: Sequence[Token]) -> bool:
    """Return True for a routine or a block."""
    head = [token.word for token in takewhile(lambda token: token.word not in ("AS", "("), statement)]
    if head[:1] in (["CREATE"], ["ALTER"], ["REPLACE"]):
        return next((word in _ROUTINES for word in head if word in {*_ROUTINES, "TABLE", "VIEW"}), False)
    return statement[0].word in _BLOCKS


def has_variable(statement: Sequence[Token]) -> bool:
    return any(token.text[0] == "@" for token in statement)


def name_of(token: Token) -> str:
    return token.text.strip('"`[]').casefold()


def ties_of(whole: Sequence[Token]) -> set[Tie]:
    """A routine that writes takes values from its callers, and any code from the packages that it names.

    What a function only returns needs no tie, since its arguments are in the expression that calls it.
    """
    if not is_code(whole):
        return set()
    ties = {Tie(name_of(each), True) for each, after in pairwise(whole) if after.word == "."}
    writes = any(token.word in ("INSERT", "UPDATE", "MERGE", "DELETE") for token in whole)
    for index, token in enumerate(whole):
        if token.word in ("PROCEDURE", "PROC") or (token.word == "FUNCTION" and writes):
            ties.update(Tie(name_of(whole[at])) for at in _name_at(whole, index + 1))
    return ties | {Tie(name, True) for name in package_in(whole)}


def package_in(whole: Sequence[Token]) -> Iterator[str]:
    """Yield the name of the package whose specification or body this is."""
    words = [token.word for token in whole[:6]]
    if words[0] == "CREATE" and "PACKAGE" in words:
        start = words.index("PACKAGE") + 1
        yield from (
            name_of(whole[at]) for at in _name_at(whole, start + ("BODY" in words[start : start + 1]))
        )


def calls_in(statement: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Yield what may be a call with arguments, from the routine's own name to the end of the statement."""
    for start in range(len(statement)):
        before = statement[start - 1].word if start else "BEGIN"
        for at in _name_at(statement, start) if before in _CALLS or before in _BEFORE_A_BARE_CALL else ():
            after = statement[at + 1].word if at + 1 < len(statement) else None
            is_executed = before in _CALLS or (start > 2 and statement[start - 3].word in _CALLS)
            if after == "(" or (is_executed and after not in (None, "=")):
                yield statement[at:]


def passes_variables(call: Sequence[Token]) -> bool:
    """A name before `=` or `=>` is the parameter's."""
    return any(
        token.may_be_name and not token.text[0].isdigit() and after.word != "="
        for token, after in pairwise([*call[1:], call[0]])
    )


def _name_at(tokens: Sequence[Token], index: int) -> Iterator[int]:
    """Yield the index of the last part of a qualified name, if one starts here."""
    while index + 1 < len(tokens) and "." in (tokens[index].word, tokens[index + 1].word):
        index += 1
    if index < len(tokens) and tokens[index].may_be_name:
        yield index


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
