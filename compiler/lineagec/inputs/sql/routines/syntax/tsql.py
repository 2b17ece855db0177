"""T-SQL, whose statements need no semicolon, and whose IF and WHILE govern one statement."""

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import (
    Assign,
    Block,
    Branch,
    Call,
    Dynamic,
    Handler,
    Insert,
    Loop,
    Source,
    Statement,
    Step,
    Steps,
    Target,
    Tokens,
)
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.syntax.blocks import BlockReader, leave_unless
from lineagec.inputs.sql.routines.syntax.simple import (
    SimpleReader,
    cursor_source,
    value_source,
)
from lineagec.inputs.sql.tokens import Kind, Token, outermost
from lineagec.inputs.sql.tsql_batches import WRITES, next_statement

_CHANGES_DEFINITIONS = ("sp_rename", "sp_addextendedproperty")
_TEXT_PARAMETERS = ("@stmt", "@statement")
_NO_BLOCKS = ("TRAN", "TRANSACTION", "DISTRIBUTED", "DIALOG", "CONVERSATION")


class _Simple(SimpleReader):
    def open(self) -> Steps:
        return () if self.cursor.word(1) == "KEY" else super().open()

    def declaration(self) -> Steps:
        cursor = self.cursor
        if "TABLE" in (cursor.word(1), cursor.word(2)):
            return [Statement(self.offset, cursor.tokens)]
        if not cursor.word().startswith("@") or cursor.word(2) == "FOR":
            return super().declaration()
        readers = (SimpleReader(item, self._read_quoted) for item in cursor.items(cursor.rest()))
        return [step for reader in readers for step in reader.declaration()]

    def set(self) -> Steps:
        cursor = self.cursor
        if not cursor.word().startswith("@"):
            return [Statement(self.offset, cursor.tokens)]
        if cursor.word(2) == "CURSOR":
            name = cursor.name()
            until(cursor, "FOR")
            cursor.take("FOR")
            return [Assign(self.offset, [Target((name,))], cursor_source(cursor))]
        if not (assignment := self._split_assignment(cursor.rest())):
            return ()  # A method, such as `modify` of XML.
        return [Assign(self.offset, [assignment[0]], value_source(assignment[1]))]

    def _split_assignment(self, tokens: Tokens) -> tuple[Target, Tokens] | None:
        """`@n += 1` gives the expression `@n + 1`."""
        words = [token.word for token in tokens[:3]]
        if "=" not in words[1:] or not words[0].startswith("@"):
            return None
        value = tokens[2:] if words[1] == "=" else [*tokens[:2], *tokens[3:]]
        return Target((Cursor(tokens, self.dialect).name(),)), value

    def execute(self) -> Steps:
        source = self._executed()
        if isinstance(source, Call) and source.name[-1] and source.name[-1].key in _CHANGES_DEFINITIONS:
            return [Statement(self.offset, self.cursor.tokens)]
        return self.inlined(source) if isinstance(source, Dynamic) else [source] if source else ()

    def _executed(self) -> Source | None:
        cursor = self.cursor
        if cursor.word() == "AS":
            return None
        if cursor.word() == "(":
            text = cursor.bracketed()
            if cursor.take("AT"):
                raise UnreadableError("it runs on another server")
            return Dynamic(self.offset, text)
        status = phrases.target(cursor) if cursor.word(1) == "=" else None
        cursor.take("=")
        if cursor.word().startswith("@") and cursor.tokens[cursor.index].kind is Kind.WORD:
            raise UnreadableError("a variable holds the name of the procedure that it calls")
        name = cursor.qualified_name()
        given = phrases.arguments(until(cursor, "WITH"), self.dialect)
        if not (name[-1] and name[-1].key == "sp_executesql" and given):
            return Call(self.offset, name, given, status)
        code, *others = sorted(given, key=lambda each: not each.name or each.name.key not in _TEXT_PARAMETERS)
        if len(name) > 3 and name[0]:
            raise UnreadableError("it runs on another server")
        database = name[-3] if len(name) > 2 else None
        return Dynamic(self.offset, code.value, others[1:], others[0].value if others else (), database)

    def sql(self) -> Steps:
        tokens = self.cursor.tokens
        if tokens[0].word.startswith("SP_"):  # A call that starts a batch needs no EXEC.
            return self.execute()
        top = {token.word: index for index, token in reversed(list(outermost(tokens)))}
        if tokens[0].word == "INSERT" and (at := top.get("EXEC") or top.get("EXECUTE")):
            self.cursor.index = at + 1
            source = self._executed()
            return [self._insert(Cursor(tokens[1:at], self.dialect), source)] if source else ()
        if tokens[0].word in ("SELECT", "WITH") and "SELECT" in top and not WRITES & top.keys():
            return self._select(top["SELECT"])
        if "UPDATE" in top and "SET" in top and "MERGE" not in top:
            return self._update(top["SET"])
        return [Statement(self.offset, tokens)]

    def _update(self, at: int) -> Steps:
        """Take the variables out of `SET @a = x, @b = y = z`. They are assigned before the columns are."""
        cursor, steps = self.cursor, list[Step]()
        cursor.index = at + 1
        head, keyword, kept = cursor.tokens[:at], cursor.tokens[at], list[Token]()
        items = cursor.items(until(cursor, "OUTPUT", "FROM", "WHERE", "OPTION"))
        output, rest = until(cursor, "FROM", "WHERE", "OPTION"), cursor.rest()
        for item in items:
            tokens = item.tokens
            if assignment := self._split_assignment(tokens):
                target, value = assignment
                column, value = _column_and_value(Cursor(value, self.dialect))
                query = [*head, keyword._replace(text="OUTPUT ", word="OUTPUT"), *value, *rest]
                steps.append(Assign(self.offset, [target], Statement(self.offset, query)))
                tokens = [*column, tokens[0]._replace(start=column[-1].end)] if column else ()
            kept += [*tokens, phrases.mark(",", tokens[-1].end)] if tokens else ()
        if not steps:
            return [Statement(self.offset, cursor.tokens)]
        update = [Statement(self.offset, [*head, keyword, *kept[:-1], *output, *rest])]
        return [*steps, *(update if kept or output else ())]

    def _insert(self, cursor: Cursor, source: Source) -> Insert:
        cursor.take("INTO")
        table = cursor.qualified_name()
        if cursor.take("WITH"):
            cursor.skip()
        return Insert(self.offset, table, phrases.field_names(cursor) if cursor.word() == "(" else (), source)

    def _select(self, at: int) -> Steps:
        """Take the variables out of `SELECT @a = x, @b = y`."""
        cursor = self.cursor
        cursor.index = at + 1
        cursor.take_any("DISTINCT", "ALL")
        if cursor.take("TOP"):
            cursor.skip()
            cursor.take("PERCENT")
            cursor.take("WITH TIES")
        tokens, into = list(cursor.tokens[: cursor.index]), []
        while assignment := self._split_assignment(until(cursor, ",", "FROM", "WHERE")):
            into.append(assignment[0])
            tokens += assignment[1]
            if cursor.word() != ",":
                return [Assign(self.offset, into, Statement(self.offset, [*tokens, *cursor.rest()]))]
            tokens.append(cursor.next())
        return [Statement(self.offset, cursor.tokens)]


def _column_and_value(cursor: Cursor) -> tuple[Tokens, Tokens]:
    """Cut `total = x` or `total += x` after its equals sign. A mere value has no first part."""
    left = until(cursor, "=")
    if not left or not cursor:
        return (), left
    is_compound = left[-1].kind is Kind.MARK
    sign = cursor.next()
    return [*left[: len(left) - is_compound], sign], [*(left if is_compound else ()), *cursor.rest()]


def _without_update_tests(condition: Tokens) -> Tokens:
    """In a trigger, `UPDATE(price)` asks whether the statement names that column, and reads no value."""
    tokens = list(condition)
    for index in reversed(range(len(tokens))):
        if [each.word for each in tokens[index : index + 2]] == ["UPDATE", "("]:
            tokens[index : index + 4] = [phrases.mark("(1=1)", tokens[index].start)]
    return tokens


class TsqlReader(BlockReader):
    simple = _Simple

    def simple_step(self) -> Steps:
        return self.read_simple(next_statement(self.cursor), self.simple.step)

    def compound(self, label: Name | None) -> Steps | None:
        cursor, offset = self.cursor, self.offset()
        if cursor.take("BEGIN TRY"):
            body = self._up_to("END TRY")
            cursor.take(";")
            self.expect("BEGIN CATCH")
            return [Block(offset, body, [Handler(self._up_to("END CATCH"))], has_scope=False)]
        if cursor.word() == "BEGIN" and cursor.word(1) not in _NO_BLOCKS:
            cursor.next()
            if cursor.take("ATOMIC WITH"):
                cursor.skip()
            return self._up_to("END")
        if cursor.take("WHILE"):
            test = leave_unless(offset, next_statement(cursor, is_condition=True))
            return [Loop(offset, [test, *self._governed()])]
        if cursor.word() != "IF":
            return None
        arms = []
        while cursor.take("IF"):
            condition = _without_update_tests(next_statement(cursor, is_condition=True))
            arms.append((condition, self._governed()))
            if not cursor.take("ELSE") and not cursor.take("; ELSE"):
                return [Branch(offset, arms)]
        return [Branch(offset, arms, self._governed())]

    def _governed(self) -> Steps:
        self.cursor.take(";")
        return self.step()

    def _up_to(self, end: str) -> list[Step]:
        body = self.sequence("END")
        self.expect(end)
        return body
