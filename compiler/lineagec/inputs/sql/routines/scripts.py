"""Cutting a file into routines, blocks, and the plain statements that the SQL reader runs."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import (
    KINDS,
    DeclareType,
    Statement,
    Step,
    Steps,
    Tokens,
    Unreadable,
)
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.syntax.blocks import UnfinishedError, defines_routine
from lineagec.inputs.sql.routines.syntax.readers import read_routine, reader_for
from lineagec.inputs.sql.script import batches, opening, routine_kind
from lineagec.inputs.sql.tokens import Kind, Token

_CALL = r"CALL |EXECUTE IMMEDIATE "
_CONTROL = r"BEGIN |DECLARE |IF |CASE |WHILE |LOOP |REPEAT |FOR |\S+ : (?:BEGIN|LOOP|WHILE|REPEAT|FOR) "
_STARTS_CODE = {
    "oracle": _CALL + r"|BEGIN |DECLARE |EXEC |EXECUTE |< < ",
    "postgres": _CALL + "|DO ",
    "redshift": _CALL,
    "mysql": _CALL + r"|SET @\w|SELECT .*INTO @|PREPARE |EXECUTE |DEALLOCATE |BEGIN NOT ATOMIC |IF ",
    "bigquery": _CALL + r"|SET (?!@@)|RETURN |RAISE |ASSERT |" + _CONTROL,
    "snowflake": _CALL + r"|BEGIN |DECLARE |SET (?:\w+ =|\() ",
    "databricks": _CALL + "|BEGIN ",
    "": _CALL + "|BEGIN ",
}
_TYPE = re.compile(r"CREATE (?:OR REPLACE )?(?:\w*EDITIONABLE )?TYPE (?!BODY )")
_TRANSACTION = re.compile(r"BEGIN (?:$|(?:TRANSACTION|WORK|NAME) )")


@dataclass
class ScriptReader:
    text: str
    dialect: Dialect
    _pending: deque[list[Token]] = field(default_factory=deque)

    def __post_init__(self) -> None:
        self._batches = map(self._with_terminators, batches(self.text, self.dialect))
        self._starts_code = re.compile(_STARTS_CODE.get(self.dialect.grammar, _CALL))

    def parts(self) -> Iterator[Steps]:
        """Yield each batch of T-SQL, or else each statement, however many steps it holds."""
        while tokens := self._next():
            try:
                steps = self._part(tokens)
            except (UnreadableError, RecursionError) as error:
                known = UnreadableError.of(error)
                what = routine_kind(tokens) or "block"
                steps = [Unreadable(known.offset or tokens[0].start, str(known), what)]
            yield [self._type(each) or each for each in steps]

    def _next(self) -> list[Token]:
        return self._pending.popleft() if self._pending else next(self._batches, [])

    def _part(self, tokens: list[Token]) -> Steps:
        words, kind = opening(tokens), routine_kind(tokens)
        is_routine = defines_routine(tokens, self.dialect)
        start = opening(tokens, 200) if tokens[0].word == "SELECT" else words  # Its INTO may come late.
        is_read = is_routine or self.dialect.among("tsql") or self._starts_code.match(start)
        if not is_read or (kind and not is_routine) or tokens[0].word == ":":
            return [Statement(tokens[0].start, tokens if kind else self._first_statement(tokens))]
        if _TRANSACTION.match(words) and not self.dialect.among("tsql"):
            return [Statement(tokens[0].start, self._first_statement(tokens))]
        unclosed = next((each for each in tokens if each.kind is Kind.UNCLOSED and not each.word), None)
        if unclosed and (is_routine or not self.dialect.among("tsql")):
            raise UnreadableError(f"this `{unclosed.text}` is never closed", unclosed.start)
        if not self.dialect.among("tsql"):
            return self._code(tokens, is_routine)
        cursor = Cursor(tokens, self.dialect)
        return [read_routine(cursor)] if is_routine else reader_for(cursor).all()

    def _code(self, first: list[Token], is_routine: bool) -> Steps:
        """A client may have cut a block at its semicolons, so take more statements until it is whole."""
        taken = [first]
        while True:
            tokens = [token for each in taken for token in (*each, phrases.mark(";", each[-1].end))]
            cursor = Cursor(tokens, self.dialect)
            try:
                steps = [read_routine(cursor)] if is_routine else reader_for(cursor).step()
            except UnreadableError as error:
                more = (
                    list(islice(iter(self._next, []), len(taken)))
                    if isinstance(error, UnfinishedError)
                    else []
                )
                taken += more
                if more and not any(routine_kind(each) in KINDS for each in taken[1 : -len(more)]):
                    continue
                self._pending.extendleft(reversed(taken[1:]))
                if first[0].word == "BEGIN" and isinstance(error, UnfinishedError):  # That of a transaction.
                    return [Statement(first[0].start, first)]
                raise
            end = tokens[cursor.index - 1].end
            unread = ([token for token in each if token.start >= end] for each in reversed(taken))
            self._pending.extendleft(filter(None, map(_without_leading_semicolons, unread)))
            return steps

    def _first_statement(self, tokens: list[Token]) -> list[Token]:
        """The rest is put back, in the rare case that the client has left several in one piece."""
        ends = [index for index, token in enumerate(tokens) if token.word == ";"]
        if not ends or not ends[0] or self.dialect.among("tsql"):
            return tokens
        self._pending.extendleft(filter(None, [_without_leading_semicolons(tokens[ends[0] :])]))
        return tokens[: ends[0]]

    def _with_terminators(self, tokens: list[Token]) -> list[Token]:
        """Scripts for Db2 end their statements with `@`."""
        if not self.dialect.among(""):
            return tokens
        result = []
        for token in tokens:
            if not token.word.endswith("@"):
                result.append(token)
                continue
            result += [token._replace(text=token.text[:-1], word=token.word[:-1])] * (len(token.text) > 1)
            result.append(phrases.mark(";", token.end - 1))
        return _without_leading_semicolons(result) or tokens

    def _type(self, step: Step) -> DeclareType | None:
        if not isinstance(step, Statement) or not (found := _TYPE.match(opening(step.tokens))):
            return None
        cursor = Cursor(step.tokens, self.dialect)
        cursor.index = len(found[0].split())
        try:
            name = cursor.qualified_name()[-1]
            until(cursor, "AS", "IS")
            written = cursor.rest()[1:]
            is_table = [token.word for token in written[:2]] == ["TABLE", "("]
            assert isinstance(name, Name)
            return DeclareType(step.offset, name, phrases.data_type(written, self.dialect), is_table)
        except UnreadableError:
            return None


def plain_statements(text: str, dialect: Dialect) -> dict[int, Tokens]:
    """Return those that stand outside routines and blocks, by their offsets."""
    steps = (step for part in ScriptReader(text, dialect).parts() for step in part)
    return {step.tokens[0].start: step.tokens for step in steps if isinstance(step, Statement)}


def _without_leading_semicolons(tokens: list[Token]) -> list[Token]:
    return tokens[next((index for index, token in enumerate(tokens) if token.word != ";"), len(tokens)) :]


def names_called(tokens: Tokens) -> Iterator[str]:
    """Yield the names that stand before a bracket."""
    return (one.text.strip('"`[]').rpartition(".")[2] for one, other in pairwise(tokens) if other.word == "(")
