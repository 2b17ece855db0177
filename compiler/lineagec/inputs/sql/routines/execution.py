"""Running the steps that hold SQL: statements, expressions, cursors and calls."""

import re
from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.changes import Alteration, Drop, Rename, Swap, Transfer
from lineagec.inputs.sql.cursor import Cursor
from lineagec.inputs.sql.ddl import Definition, Parsed
from lineagec.inputs.sql.definitions import compute_columns, define, evaluator_at
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.loads import Export, Load, Upload
from lineagec.inputs.sql.moves import Mover
from lineagec.inputs.sql.parsing import parse_tokens
from lineagec.inputs.sql.queries import relation_of
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.rewriting import parse_write
from lineagec.inputs.sql.routines.contents import Content, result_content
from lineagec.inputs.sql.routines.frames import Variable, last
from lineagec.inputs.sql.routines.model import Argument, Insert, Tokens
from lineagec.inputs.sql.routines.references import Given, References, relation_in
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.texts import Speller
from lineagec.inputs.sql.routines.variables import Variables
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.statements import Content as Parts
from lineagec.inputs.sql.statements import Switch, read_statement
from lineagec.inputs.sql.tokens import Kind, outermost
from lineagec.inputs.sql.values import Value, computed
from lineagec.inputs.sql.writes import Writer
from lineagec.model.graph import Node

_SYSTEM_TABLE = re.compile(
    r"\bfrom (?:\S*\.)?[\[`]?(?:sys(?:objects|columns|indexes|databases|types|cat|ibm)?\b|information_schema"
    r"|pg_|(?:all|dba|user)_(?:tables|tab_\w+|objects|views|indexes|constraints|sequences)\b)",
    re.IGNORECASE,
)


class Execution:
    def __init__(self, variables: Variables) -> None:
        self._variables, self._program, self._frame = variables, variables.program, variables.frame
        self._dialect = variables.dialect
        self.references = References(variables)

    def begin(self, offset: int) -> Evaluator:
        """What is written from here on is recorded, with the conditions that now guard it."""
        frame, catalogue = self._frame, self._program.catalogue
        recorder = partial(self._program.record, frame, frame.guards)
        reporter = catalogue.begin_statement(frame.origin(offset), recorder, has_positions=not frame.pinned)
        tables = self._variables.table
        return Evaluator(self._dialect, reporter, tables, relation_of, outside=self.references)

    def expression(self, tokens: Tokens) -> Content:
        if not tokens:
            raise UnreadableError("an expression is missing")
        evaluator, variables = self.begin(tokens[0].start), self._variables
        texts = Speller(self._dialect, self._frame.place.start, variables.texts).texts(tokens)
        if any(
            token.word == "FROM" and tokens[index - 1].word != "DISTINCT"
            for index, token in outermost(tokens)
        ):
            return self.rows([phrases.mark("SELECT ", tokens[0].start - len("SELECT ")), *tokens])
        if all(token.kind is Kind.STRING or token.word.isdigit() for token in tokens):
            return Content(computed([], phrases.text_of(tokens), evaluator.reporter.start), texts=texts)
        try:
            tree = parse_tokens(tokens, self._dialect)
        except UnreadableError:
            if any(token.word == "SELECT" for token in tokens) or self._program.may_call(tokens):
                raise
            return Content(self._of_any_variable(tokens), texts=texts)
        if isinstance(tree, exp.Tuple):
            tree = exp.Values(expressions=[tree])
        if isinstance(tree, exp.Subquery | exp.Values) and (isinstance(tree, exp.Values) or _is_wide(tree)):
            return result_content(evaluator.relation(tree, Scope()))
        return self.references.evaluated(evaluator, tree, Scope())._replace(texts=texts)

    def _of_any_variable(self, tokens: Tokens) -> Value:
        """Code has forms that SQL lacks. With no query or call in it, it reads just its variables."""
        cursor, values = Cursor(tokens, self._dialect), []
        while cursor:
            if cursor.tokens[cursor.index].kind not in (Kind.WORD, Kind.QUOTED):
                cursor.next()
            elif found := self._variables.variable([part for part in cursor.qualified_name() if part]):
                content = self._frame.read(found[0])
                values.append(content.field(found[1][0]) if found[1] else content.whole())
        return computed(values, phrases.text_of(tokens), self._frame.origin(tokens[0].start))

    def condition(self, tokens: Tokens) -> tuple[Node, ...]:
        """Whether an object exists says nothing of the data, so the database's catalogue is not read."""
        if not tokens or _SYSTEM_TABLE.search(phrases.text_of(tokens)):
            return ()
        read = self.expression(tokens).whole().influences
        self._frame.conditions |= dict.fromkeys(read, self._frame.origin(tokens[0].start))
        return read

    def given(self, argument: Argument, *, is_table: bool = False) -> Given:
        target = phrases.as_target(argument.value, self._dialect)
        if target and is_table:
            return Given(Content(row=self._variables.table(target.parts).relation()), argument.name)
        is_assigned = target and (argument.is_out or not self._dialect.among("tsql"))
        put = partial(self._variables.put, target) if target and is_assigned else None
        put = put if target and self._variables.variable(target.parts) else None
        return Given(self.expression(argument.value), argument.name, put)

    def rows(self, tokens: Tokens) -> Content:
        tokens = _with_records(tokens)
        evaluator = self.begin(tokens[0].start)
        tree = self._prepared(parse_write(tokens, self._dialect))
        return result_content(Writer(evaluator).rows(tree))

    def statement(self, tokens: Tokens, *, is_result: bool) -> Content | None:
        """Run it. Return the rows of a query, if `is_result` says that they are wanted."""
        tokens, first = _with_records(tokens), tokens[0].word
        evaluator, cursor = self.begin(tokens[0].start), Cursor(tokens, self._dialect)
        if self._empties(cursor):
            return None
        parts = read_statement(tokens, self._dialect)
        if not parts and first in ("INSERT", "REPLACE", "DELETE"):
            parts = [Parsed(parse_write(tokens, self._dialect), tokens[0].start)]
        if not parts and phrases.is_query(tokens):
            if is_result or self._program.may_call(tokens):
                return self.rows(tokens)
            parse_write(tokens, self._dialect)  # A mistake in it may hide a statement that matters.
        for part in parts:
            self._apply(part, evaluator)
        return None

    def _empties(self, cursor: Cursor) -> bool:
        """Run a statement that removes all the rows of a table, if it is one."""
        if not cursor.take("TRUNCATE") and not cursor.take("DELETE"):
            return False
        cursor.take("TABLE")
        cursor.take("FROM")
        name = cursor.qualified_name()
        if cursor and cursor.tokens[0].word == "DELETE":
            return False
        if isinstance(variable := self._variables.local_table(name), Variable) and variable.table:
            self._frame.write(variable, Content())
        return True

    def _prepared(self, tree: exp.Expr) -> exp.Expr:
        """Spell out the fields of the records that a statement uses whole."""
        for column in list(tree.find_all(exp.Column)):
            parent = column.parent
            if column.is_star and column.table and isinstance(parent, exp.Select | exp.Tuple):
                aliases = {each.alias_or_name.casefold() for each in tree.find_all(exp.Table, exp.Subquery)}
                if column.table.casefold() not in aliases and (fields := self._fields(column.args["table"])):
                    column.replace(list(fields.values()))
            elif column.name.upper() == "ROW" and isinstance(parent, exp.EQ) and isinstance(tree, exp.Update):
                fields = self._fields(parent.expression)
                pairs = [exp.EQ(this=_identifier(name), expression=each) for name, each in fields.items()]
                parent.replace(pairs or parent)
        is_whole = not any(map(tree.args.get, ("where", "from_", "limit"))) and not tree.find(exp.Join)
        self._frame.updates = isinstance(tree, exp.Update)
        self._frame.overwrites = self._frame.updates and is_whole
        return tree

    def _fields(self, record: exp.Expr) -> dict[Name, exp.Expr]:
        name = self._dialect.name(record.name, quoted=False)
        if not (found := self._variables.variable([name])):
            return {}
        content = self._frame.read(found[0])
        names = content.names if content.is_result else found[0].names or content.names
        if not (content.is_result or found[0].names or found[0].stands_for) or (
            content.row and content.row.unlisted
        ):
            raise UnreadableError(f"the fields of `{name.text}` are not known")
        table = exp.Identifier(this=record.name, quoted=False).update_positions(record)
        return {each: exp.Column(this=_identifier(each), table=table.copy()) for each in names}

    def _apply(self, part: Parts, evaluator: Evaluator) -> None:
        frame, find = self._frame, evaluator.find_table
        mover = Mover(evaluator, self._program.host.files, frame.place.start)
        frame.updates = frame.overwrites = False
        match part:
            case Parsed():
                inside = evaluator_at(evaluator, frame.origin(part.offset))
                Writer(inside, mover.export_to).write(self._prepared(part.tree))
            case Definition():
                self._define(part, evaluator)
            case Alteration():
                self._alter(find(part.name), part, evaluator)
            case Drop():
                for variable in filter(None, (frame.temporaries.get(last(each).key) for each in part.names)):
                    frame.write(variable, Content())
            case Rename():  # A routine is run again and again, so a new name is where the rows go.
                for old, new in part.pairs:
                    _move(find(old), find(new), mover)
            case Swap():
                _move(find(part.one), find(part.other), mover)
                _move(find(part.other), find(part.one), mover)
            case Transfer():
                mover.transfer(find(part.source), find(part.target))
            case Load() | Export() | Upload():
                mover.copy(part)
            case Switch() if part.name:
                name = (*part.name, *[None] * part.is_database, Name("", ""))
                frame.place = frame.place._replace(home=frame.place.path(name, frame.place.home)[:-1])
                frame.has_switched = True

    def _define(self, definition: Definition, evaluator: Evaluator) -> None:
        frame, name, start = self._frame, last(definition.name), self._frame.place.start
        if definition.query:
            self._prepared(definition.query.tree)
        if not definition.temporary:
            table = evaluator.find_table(definition.name)
            if not (table.defined_at and definition.if_absent and not definition.query):
                table.begin_definition(evaluator.reporter.start)
                define(table, definition, evaluator, start)
                table.end_definition()
            return
        if definition.if_absent and frame.temporary(name):
            return
        variable = Variable(name)
        made = self._variables.make_table(variable)
        frame.own.add(variable)
        try:
            define(made, definition, evaluator, start)
        finally:
            made.is_made = True
            self._keep(variable)

    def _keep(self, variable: Variable) -> None:
        """One that is made again under the same name, as in each arm of a branch, stays one variable."""
        frame, key = self._frame, variable.name.key
        kept = frame.names.variables if key.startswith("@") else frame.temporaries
        if (earlier := kept.setdefault(key, variable)) is not variable and earlier.table and variable.table:
            if set(earlier.table.columns) != set(variable.table.columns) or not variable.table.complete:
                kept[key] = variable
            else:
                earlier.table.columns = {each: earlier.table.columns[each] for each in variable.table.columns}
                frame.write(earlier, frame.read(variable))

    def _alter(self, table: Table, alteration: Alteration, evaluator: Evaluator) -> None:
        start = self._frame.place.start
        for old, new, _ in alteration.changes:
            if new and old and new.name.key != old.key:
                table.feed(table.column(new.name), table.relation().value_of(old) or Value(lost=True))
            elif new:
                table.column(new.name, new.datatype, new.description, self._frame.origin(new.offset))
        compute_columns(table, [each.new for each in alteration.changes if each.new], evaluator, start)
        if table.defined_at:
            table.end_definition()

    def insert(self, step: Insert, results: Sequence[Content]) -> None:
        evaluator = self.begin(step.offset)
        self._frame.updates = self._frame.overwrites = False
        for result in results:
            rows = relation_in(result, "the result")
            Writer(evaluator).put(evaluator.find_table(step.table), step.columns, rows, exp.Null())


def _move(source: Table, target: Table, mover: Mover) -> None:
    if source.complete and not target.columns:
        for name in source.names():
            target.column(name)
        target.complete = True
    mover.transfer(source, target)


def _identifier(name: Name) -> exp.Identifier:
    return exp.to_identifier(name.text, quoted=True)


def _is_wide(subquery: exp.Subquery) -> bool:
    query = subquery.unnest()
    return len(query.selects) > 1 or query.is_star if isinstance(query, exp.Query) else False


def _with_records(tokens: Tokens) -> Tokens:
    """PL/SQL's `VALUES r` becomes `VALUES (r.*)`, and `WHERE CURRENT OF c` a condition on the cursor."""
    words = [token.word for token in tokens]
    if words[-3:-1] == ["CURRENT", "OF"]:
        return [*tokens[:-3], tokens[-1], phrases.mark("%FOUND", tokens[-1].end)]
    at = next((index + 1 for index, token in outermost(tokens) if token.word == "VALUES"), len(tokens))
    if words[0] not in ("INSERT", "MERGE") or at == len(tokens) or words[at] in ("(", "ROW"):
        return tokens
    end = at + 1
    if words[end : end + 1] == ["("]:
        end = next((index + 1 for index in range(end, len(words)) if words[index] == ")"), end)
    record = tokens[at]
    return [*tokens[:at], record._replace(text=f"({record.text}.*)", start=record.start - 1), *tokens[end:]]
