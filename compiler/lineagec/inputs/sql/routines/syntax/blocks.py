"""The block structure of SQL/PSM, the standard from which each dialect's reader says how it differs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import ClassVar

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import (
    KINDS,
    SCHEDULED,
    Assign,
    Block,
    Branch,
    Fetch,
    Handler,
    Jump,
    Label,
    Loop,
    Routine,
    Step,
    Steps,
    To,
    Tokens,
    Unreadable,
)
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.syntax.simple import SimpleReader, cursor_source, value_source
from lineagec.inputs.sql.script import gives_code, routine_kind
from lineagec.inputs.sql.tokens import Kind, outermost

MOST_NESTED = 60
"""How deep blocks may lie in one another."""
_TRANSACTION = (";", "TRANSACTION", "TRAN", "WORK", "DISTRIBUTED", "ISOLATION", "NAME")
_ROW_COUNT_ERRORS = ("FOUND", "NOT_FOUND", "NO_DATA_FOUND", "TOO_MANY_ROWS", "'02000'", "1329")
_LABELLED = ("BEGIN", "LOOP", "WHILE", "REPEAT", "FOR")


class UnfinishedError(UnreadableError):
    """The tokens end inside a block. In a script, the statements that follow may finish it."""


class BlockReader:
    simple: ClassVar[type[SimpleReader]] = SimpleReader
    declares_before_begin = False
    """Declarations stand between DECLARE and BEGIN, and not at the start of the block."""

    def __init__(
        self, cursor: Cursor, read_routine: Callable[[Cursor, int], Routine], depth: int = 0
    ) -> None:
        """`read_routine` is for a CREATE in quoted code."""
        self.cursor, self.dialect, self.depth = cursor, cursor.dialect, depth
        self._read_routine = read_routine
        self._handlers: list[Handler] = []
        """Those that the block at hand has declared."""

    def all(self) -> list[Step]:
        return self.sequence()

    def sequence(self, *ends: str) -> list[Step]:
        """Read steps up to one of these words, or with none given to the end."""
        steps: list[Step] = []
        while self.cursor and self.cursor.word() not in ends:
            if not self.cursor.take(";"):
                steps += self.step()
        return steps

    def step(self) -> Steps:
        with self.nested():
            start, offset = self.cursor.index, self.offset()
            label = self._label()
            labels = [Label(offset, label)] if label else []
            if label and self.cursor.word() in ("END", ";", "<"):
                return labels
            compound = self.compound(label)
            steps = self.simple_step() if compound is None else compound
            if self.cursor.index == start:
                raise UnreadableError(f"this `{self.cursor.next().text[:40]}` is out of place", offset)
            return [*labels, *steps]

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= MOST_NESTED:
            raise UnreadableError(f"its blocks are nested more than {MOST_NESTED} deep", self.offset())
        self.depth += 1
        yield
        self.depth -= 1

    def offset(self) -> int:
        if not self.cursor:
            raise UnfinishedError("it ends too soon")
        return self.cursor.tokens[self.cursor.index].start

    def expect(self, *choices: str) -> None:
        if not self.cursor.take_any(*choices):
            wanted = " or ".join(choices)
            if not self.cursor:
                raise UnfinishedError(f"it ends where {wanted} should follow")
            offset = self.offset()
            raise UnreadableError(f"`{self.cursor.next().text[:40]}` stands where {wanted} should", offset)

    def simple_step(self) -> Steps:
        return self.read_simple(until(self.cursor, "END"), self.simple.step)

    def read_simple(self, tokens: Tokens, read: Callable[[SimpleReader], Steps]) -> Steps:
        """A statement whose end is known costs only itself if it cannot be read."""
        if not tokens:
            return ()
        try:
            return read(self.simple(Cursor(tokens, self.dialect), self.read_quoted))
        except UnreadableError as error:
            return [Unreadable(error.offset or tokens[0].start, str(error))]

    def read_quoted(self, tokens: Tokens) -> Steps:
        cursor = Cursor(tokens, self.dialect)
        if defines_routine(tokens, self.dialect):
            with self.nested():
                return [self._read_routine(cursor, self.depth)]
        return type(self)(cursor, self._read_routine, self.depth + 1).all()

    def _label(self) -> Name | None:
        cursor = self.cursor
        if cursor.take("< <"):
            name = cursor.name()
            self.expect("> >")
            return name
        if cursor.word(1) != ":" or cursor.word(2) in ("=", ":"):
            return None
        word, colon = cursor.tokens[cursor.index : cursor.index + 2]
        # After a space, the colon may be that of a variable, as in `RETURN :n`.
        if word.kind is Kind.MARK or (word.end < colon.start and cursor.word(2) not in _LABELLED):
            return None
        label = cursor.name()
        cursor.next()
        return label

    def compound(self, label: Name | None) -> Steps | None:
        """Read a step that holds others, if one comes next."""
        cursor, offset = self.cursor, self.offset()
        if self.declares_before_begin and cursor.take("DECLARE"):
            return [self.declared_block(label)]
        if cursor.word() == "BEGIN" and cursor.word(1) not in _TRANSACTION:
            return [self.block(label, [])]
        if cursor.word(2) == "HANDLER" and cursor.take("DECLARE"):
            return self.handler()
        if cursor.take("IF"):
            return [self._branch(offset, (), "IF", ("ELSIF", "ELSEIF"))]
        if cursor.take("CASE"):
            subject = until(cursor, "WHEN")
            self.expect("WHEN")
            return [self._branch(offset, subject, "CASE", ("WHEN",))]
        if cursor.take("FOR") or cursor.take("FOREACH"):
            return [self._for(offset, label)]
        if cursor.take("WHILE"):
            test = leave_unless(offset, until(cursor, "LOOP", "DO"))
            return [Loop(offset, [test, *self._loop_body()], label)]
        if cursor.word() == "LOOP":
            return [Loop(offset, self._loop_body(), label)]
        if cursor.take("REPEAT"):
            body = self.sequence("UNTIL")
            self.expect("UNTIL")
            test = leave_unless(offset, until(cursor, "END"))
            self.end("REPEAT")
            return [Loop(offset, [*body, test], label)]
        return None

    def declared_block(self, label: Name | None) -> Block:
        outer, self._handlers = self._handlers, []
        block = self.block(label, self.declarations())
        declared, self._handlers = self._handlers, outer
        return replace(block, handlers=[*declared, *block.handlers])

    def declarations(self) -> list[Step]:
        steps: list[Step] = []
        while self.cursor and self.cursor.word() not in ("BEGIN", "END"):
            if not self.cursor.take(";") and not self.cursor.take("DECLARE"):
                steps += self.declaration()
        return steps

    def declaration(self) -> Steps:
        return self.read_simple(until(self.cursor), self.simple.declaration)

    def block(self, label: Name | None, declarations: Steps) -> Block:
        cursor, offset = self.cursor, self.offset()
        self.expect("BEGIN")
        cursor.take_any("NOT ATOMIC", "ATOMIC")
        outer, self._handlers = self._handlers, []
        body = self.sequence("END", "EXCEPTION")
        cursor.take("EXCEPTION")
        while cursor.take("WHEN"):
            counts_rows = _counts_rows(until(cursor, "THEN"))
            self.expect("THEN")
            self._handlers.append(Handler(self.sequence("WHEN", "END"), counts_rows))
        self.end("")
        handlers, self._handlers = self._handlers, outer
        return Block(offset, [*declarations, *body], handlers, label)

    def end(self, *words: str) -> None:
        """Read END, the word that says of what, and any label."""
        self.expect(*(f"END {word}".strip() for word in words))
        length = 3 if self.cursor.word(1) == "." else 1
        if self.cursor.word() not in (";", "END", "CREATE") and self.cursor.word(length) == ";":
            self.cursor.index += length

    def handler(self) -> Steps:
        cursor = self.cursor
        start, resumes = cursor.index, cursor.word() == "CONTINUE"
        cursor.index += len(["EXIT", "HANDLER"])
        self.expect("FOR", ",")
        while cursor.take("NOT FOUND") or self._condition_name():
            if not cursor.take(","):
                break
        counts_rows = _counts_rows(cursor.tokens[start : cursor.index])
        self._handlers.append(Handler(self.step(), counts_rows, resumes))
        return ()

    def _condition_name(self) -> bool:
        self.cursor.take("SQLSTATE")
        self.cursor.take("VALUE")
        return bool(self.cursor.next())

    def _branch(self, offset: int, subject: Tokens, kind: str, further: tuple[str, ...]) -> Branch:
        cursor = self.cursor
        arms: list[tuple[Tokens, Steps]] = []
        while True:
            condition = until(cursor, "THEN")
            self.expect("THEN")
            arms.append((condition, self.sequence(*further, "ELSE", "END")))
            if not cursor.take_any(*further):
                break
        otherwise = self.sequence("END") if cursor.take("ELSE") else ()
        self.end(kind, *[""] * (kind == "CASE"))
        return Branch(offset, arms, otherwise, subject)

    def _for(self, offset: int, label: Name | None) -> Loop:
        cursor = self.cursor
        records = phrases.targets(cursor)
        names_columns = cursor.take("AS")
        until(cursor, *(["SELECT", "WITH", "(", "DO"] if names_columns else ["IN"]))
        if cursor.take("WITH HOLD"):
            cursor.take("FOR")
        for word in ("IN", "REVERSE", "ARRAY"):
            cursor.take(word)
        first, last = _bounds(until(cursor, "LOOP", "DO"))
        over = value_source(first) if last else cursor_source(Cursor(first, self.dialect))
        body = [*([leave_unless(offset, last)] if last else []), *self._loop_body()]
        if len(records) == 1:
            return Loop(offset, body, label, over, records[0].parts[0], names_columns)
        row = self.dialect.stored("(row)")
        spread = Assign(offset, records, Fetch(offset, (row,)))
        return Loop(offset, [spread, *body], label, over, row)

    def _loop_body(self) -> Steps:
        self.expect("LOOP", "DO")
        body = self.sequence("END")
        self.end("LOOP", "WHILE", "FOR")
        return body


def defines_routine(tokens: Tokens, dialect: Dialect) -> bool:
    kind = routine_kind(tokens)
    if kind not in KINDS or (kind in SCHEDULED.values() and kind != SCHEDULED.get(dialect.grammar)):
        return False
    can_alter = dialect.among("tsql") or kind in SCHEDULED.values()
    return tokens[0].word != "ALTER" or (can_alter and gives_code(tokens, dialect))


def leave_unless(offset: int, condition: Tokens) -> Branch:
    return Branch(offset, [(condition, ())], [Jump(offset, To.END)])


def _counts_rows(conditions: Tokens) -> bool:
    return any(token.text.upper() in _ROW_COUNT_ERRORS for token in conditions)


def _bounds(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """Cut a range of numbers, such as `1 .. n`, in two. What is no range has no second part."""
    words = [token.word for token in tokens]
    for index, token in () if phrases.is_query(tokens[:1]) else outermost(tokens):
        if token.word == "TO" or words[index : index + 2] == [".", "."]:
            return tokens[:index], tokens[index + 1 + (token.word == ".") :]
    return tokens, ()
