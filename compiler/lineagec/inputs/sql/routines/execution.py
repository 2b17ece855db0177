"""Running the steps that hold SQL: statements, expressions, cursors and calls."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from sqlglot import exp

from lineagec.diagnostics.problems import Problems
from lineagec.inputs.sql.assignments import Assigner
from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.changes import Alteration, Drop, Rename, Swap, Transfer
from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.ddl import ColumnDefinition, Definition, Parsed
from lineagec.inputs.sql.definitions import compute_columns, define, evaluator_at
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.loads import Export, Load, Upload
from lineagec.inputs.sql.moves import Mover
from lineagec.inputs.sql.parsing import parse_tokens
from lineagec.inputs.sql.queries import relation_of
from lineagec.inputs.sql.relations import table_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.rewriting import parse_write
from lineagec.inputs.sql.routines.contents import Content, Unknown, result_content, stored
from lineagec.inputs.sql.routines.frames import Variable, last
from lineagec.inputs.sql.routines.model import Argument, Insert, Tokens
from lineagec.inputs.sql.routines.records import spell_out_fields, with_records
from lineagec.inputs.sql.routines.references import Given, References, relation_in
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.texts import Speller, with_names
from lineagec.inputs.sql.routines.variables import LocalTable, Variables
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.statements import DELETES, INSERTS, Switch, read_statement
from lineagec.inputs.sql.statements import Content as Parts
from lineagec.inputs.sql.temporaries import may_be_temporary
from lineagec.inputs.sql.tokens import Kind, outermost, tokens_from
from lineagec.inputs.sql.tsql_batches import WRITES
from lineagec.inputs.sql.values import Relation, Value, computed, distinct
from lineagec.inputs.sql.writes import Writer
from lineagec.model.graph import Node

_SYSTEM_TABLE = re.compile(
    r"\bfrom (?:\S*\.)?[\[`]?(?:sys(?:objects|columns|indexes|databases|types|cat|ibm)?\b|information_schema"
    r"|pg_|(?:all|dba|user)_(?:tables|tab_\w+|objects|views|indexes|constraints|sequences)\b)",
    re.IGNORECASE,
)
_ASKS_FOR_ROWS = re.compile(
    r"(?<![\w%@.'])(?:(?:SQL ?% ?|SQL)(?:(?:NOT)?FOUND|ROWCOUNT)|FOUND|@@ROWCOUNT|ROW_COUNT ?\(\))(?!\w)",
    re.IGNORECASE,
)
_TAKES_NO_ROWS = re.compile(
    r"^SELECT TOP 0 (?!.* UNION )| (?:WITH NO DATA|DEFINITION ONLY) "
    r"|^(?!.* UNION ).* (?:LIMIT 0|WHERE (?:1 = [02]|0 = 1|FALSE)) $"
)
"""A query that only lends its columns to a new table."""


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

    def speller(self) -> Speller:
        return Speller(self._dialect, self._frame.place.start, self._variables.texts)

    def _doubting(self, tokens: Tokens, read: Callable[[Evaluator], Content]) -> Content:
        """What is unclear about a value is reported only if the value comes to bear on a table."""
        evaluator = self.begin(tokens[0].start)
        if any(token.word in WRITES for token in tokens):
            return read(evaluator)
        doubts = Problems(evaluator.reporter.problems.sources)
        content = read(replace(evaluator, reporter=evaluator.reporter._replace(problems=doubts)))
        if not doubts:
            return content
        mark = Unknown("a doubt").symbol()
        self._program.doubts[mark] = doubts
        return content.filtered([mark])

    def expression(self, tokens: Tokens) -> Content:
        if not tokens:
            raise UnreadableError("an expression is missing")
        tokens = self._spelled_out(tokens)
        return self._doubting(tokens, partial(self._expression, tokens))

    def _expression(self, tokens: Tokens, evaluator: Evaluator) -> Content:
        texts = self.speller().texts(tokens)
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
        if isinstance(tree, exp.Values) or (isinstance(tree, exp.Subquery) and _is_wide(tree)):
            return result_content(evaluator.relation(tree, Scope()))
        return self.references.evaluated(evaluator, tree, Scope())._replace(texts=texts)

    def _of_any_variable(self, tokens: Tokens) -> Value:
        """Code has forms that SQL lacks. With no query or call in it, it reads just its variables."""
        cursor, values = Cursor(tokens, self._dialect), []
        while cursor:
            if not cursor.is_at_name():
                cursor.next()
            elif found := self._variables.variable([part for part in cursor.qualified_name() if part]):
                content = self._frame.read(found[0])
                values.append(content.field(found[1][0]) if found[1] else content.whole())
        return computed(values, phrases.text_of(tokens), self._frame.origin(tokens[0].start))

    def condition(self, tokens: Tokens) -> tuple[Node, ...]:
        """Whether an object exists says nothing of the data, so the database's catalogue is not read."""
        text = phrases.text_of(tokens)
        if not tokens or not all(map(self._is_defined, _SYSTEM_TABLE.finditer(text))):
            return ()
        counted = self._frame.read(self._frame.found).filters if _ASKS_FOR_ROWS.search(text) else ()
        read = distinct(self.expression(tokens).whole().influences, counted)
        self._frame.conditions |= dict.fromkeys(read, self._frame.origin(tokens[0].start))
        return read

    def _is_defined(self, after_from: re.Match[str]) -> bool:
        """What the input defines is the user's, whatever it is called."""
        variables, library = self._variables, self._variables.library
        tokens = list(tokens_from(after_from.string, after_from.start() + len("from "), self._dialect))
        try:
            name = Cursor(tokens, self._dialect).qualified_name()
            return bool(
                self._program.defines(name, self._frame)
                or variables.local_table(name)
                or last(name).key in library.stored_names
                or library.find(name, self._frame)
                or variables.variable([part for part in name if part])
            )
        except UnreadableError:  # A name of the catalogue may have more parts than any of ours.
            return False

    def given(self, argument: Argument, *, is_table: bool = False) -> Given:
        target = phrases.as_target(argument.value, self._dialect)
        if target and is_table:
            return Given(Content(row=self._variables.table(target.parts).relation()), argument.name)
        put, is_assigned = None, argument.is_out or not self._dialect.among("tsql")
        if target and self._variables.variable(target.parts) and is_assigned:
            put = partial(self._variables.put, target)
        is_default = [token.word for token in argument.value] == ["DEFAULT"]
        return Given(self.expression(argument.value), argument.name, put, is_default)

    def rows(self, tokens: Tokens) -> Content:
        tokens = self._spelled_out(tokens)
        tree = self._prepared(parse_write(tokens, self._dialect))
        rows = self._doubting(tokens, lambda evaluator: result_content(Writer(evaluator).rows(tree)))
        for held in self._frame.assigned_by_query.values():
            held.given.append(Content(Value(filters=rows.filters)))
        return rows

    def _spelled_out(self, tokens: Tokens) -> Tokens:
        if self._dialect.among("snowflake"):
            return with_names(tokens, self.speller())
        return with_records(tokens)

    def statement(self, tokens: Tokens, *, is_result: bool) -> Content | None:
        """Run it. Return the rows of a query, if `is_result` says that they are wanted."""
        tokens, first = self._spelled_out(tokens), tokens[0].word
        evaluator, cursor = self.begin(tokens[0].start), Cursor(tokens, self._dialect)
        if self._empties(cursor):
            return None
        parts = read_statement(tokens, self._dialect)
        if not parts and first in (*INSERTS, *DELETES):
            parts = [Parsed(parse_write(tokens, self._dialect), tokens[0].start)]
        if not parts and phrases.is_query(tokens):
            if is_result or self._program.may_call(tokens) or phrases.assigned_in_query(tokens):
                return self.rows(tokens)
            parse_write(tokens, self._dialect)  # A mistake in it may hide a statement that matters.
        for part in parts:
            self._apply(part, evaluator)
            if isinstance(part, Definition) and _TAKES_NO_ROWS.search(_outermost_words(tokens)):
                self._empty(part.name, for_good=True)
        if parts:
            self._frame.note_rows(evaluator.reporter.conditions)
        return None

    def _empties(self, cursor: Cursor) -> bool:
        """Run a statement that removes all the rows of a table, if it is one."""
        if not cursor.take_any("TRUNCATE", *DELETES):
            return False
        cursor.take_any("TABLE", "FROM")
        cursor.take("IF EXISTS")
        is_delete = cursor.tokens[0].word in DELETES
        while True:
            if self._dialect.among("postgres"):
                cursor.take("ONLY")
            name = cursor.qualified_name()
            cursor.take("ALL")  # Teradata's way to say so.
            if cursor and is_delete:
                return False
            self._empty(name)
            if not cursor.take(","):
                return True

    def _empty(self, name: QualifiedName, *, for_good: bool = False) -> None:
        """`for_good` says that no path at all has the rows of its defining query."""
        if isinstance(variable := self._variables.local_table(name), Variable) and variable.table:
            variable.table.defining_query = None if for_good else variable.table.defining_query
            self._frame.write(variable, Content())

    def _prepared(self, tree: exp.Expr) -> exp.Expr:
        spell_out_fields(tree, self._variables)
        self._expect_assignments(tree)
        is_whole = not any(map(tree.args.get, ("where", "from_", "limit"))) and not tree.find(exp.Join)
        self._frame.updates = isinstance(tree, exp.Update)
        self._frame.overwrites = self._frame.updates and is_whole
        return tree

    def _expect_assignments(self, tree: exp.Expr) -> None:
        """A row may read what an earlier row has left in a variable, as a turn of a loop may."""
        frame = self._frame
        frame.assigned_by_query = {}
        for node in tree.find_all(exp.PropertyEQ) if self._dialect.among("mysql") else ():
            variable = self.references.assigned_by(node)
            if variable and variable not in frame.assigned_by_query:
                held = frame.assigned_by_query[variable] = Unknown(variable.name.text, is_local=True)
                held.given.append(frame.read(variable))
                frame.write(variable, held.content().filtered(frame.guards))

    def _apply(self, part: Parts, evaluator: Evaluator) -> None:
        frame, find = self._frame, evaluator.find_table
        mover = Mover(evaluator, self._program.host.files, frame.place.start)
        frame.updates = frame.overwrites = False
        match part:
            case Parsed():
                _write(self._prepared(part.tree), evaluator_at(evaluator, frame.origin(part.offset)), mover)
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
                frame.switch(part)

    def _define(self, definition: Definition, evaluator: Evaluator) -> None:
        frame, name, start = self._frame, last(definition.name), self._frame.place.start
        if definition.query:
            self._prepared(definition.query.tree)
        # A temporary table that is put in a schema is read by that name, as a stored one is.
        if not (definition.temporary and may_be_temporary(definition.name, evaluator.dialect)):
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
        self._keep_formulas(made, definition.columns, evaluator)
        try:
            define(made, definition, evaluator, start)
        finally:
            made.is_made = True
            self._keep(variable)

    def _keep_formulas(self, table: Table, columns: Iterable[object], evaluator: Evaluator) -> None:
        for column in columns:
            if isinstance(table, LocalTable) and isinstance(column, ColumnDefinition) and column.formula:
                inside = evaluator_at(evaluator, self._frame.origin(column.formula.offset))
                table.formulas[column.name.key] = partial(_value_in_row, inside, column.formula.tree)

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
        for old, new, moves, after in alteration.changes:
            if new and old and new.name.key != old.key:
                table.feed(table.column(new.name), table.relation().value_of(old) or Value(lost=True))
            elif new:
                query, table.defining_query = table.defining_query, table.defining_query if old else None
                table.column(new.name, new.datatype, new.description, self._frame.origin(new.offset))
                table.defining_query = query
                if isinstance(table, LocalTable) and not old:
                    table.added.add(new.name.key)
            if new and moves:
                table.move(new.name, after)
        columns = [each.new for each in alteration.changes if each.new]
        compute_columns(table, columns, evaluator, start)
        self._keep_formulas(table, columns, evaluator)
        if table.defined_at:
            table.end_definition()

    def insert(self, step: Insert, results: Sequence[Content]) -> None:
        evaluator = self.begin(step.offset)
        self._frame.updates = self._frame.overwrites = False
        for result in results:
            rows = relation_in(result, "the result")
            Assigner(evaluator).put(evaluator.find_table(step.table), step.columns, rows, exp.Null())


def _write(tree: exp.Expr, evaluator: Evaluator, mover: Mover) -> None:
    """Most rows of VALUES are logging. Where the order of their columns is not known, no lineage is lost."""
    is_row = isinstance(tree, exp.Insert) and isinstance(tree.expression, exp.Values)
    is_plain = is_row and not any(map(tree.args.get, ("conflict", "returning", "with_")))
    if is_plain and isinstance(tree.this, exp.Table) and not tree.this.alias_column_names:
        table = evaluator.find_table(table_name(tree.this, evaluator.dialect))
        if not table.complete and not table.is_local:
            row = evaluator.relation(tree.expression, Scope())
            table.feed_whole(distinct(*(column.value.sources for column in row.columns)))
            return
    Writer(evaluator, mover.export_to).write(tree)


def _value_in_row(evaluator: Evaluator, formula: exp.Expr, row: Relation) -> Value:
    return stored(evaluator.value(formula, Scope(row=row)))


def _move(source: Table, target: Table, mover: Mover) -> None:
    if source.complete and not target.columns:
        for name in source.names():
            target.column(name)
        target.complete = True
    mover.transfer(source, target)


def _outermost_words(tokens: Tokens) -> str:
    words = "".join(f"{token.word} " for _, token in outermost(tokens))
    return words.replace("TOP ( ) ", "TOP 0 ", opening(tokens).startswith("SELECT TOP ( 0 ) "))


def _is_wide(subquery: exp.Subquery) -> bool:
    query = subquery.unnest()
    return len(query.selects) > 1 or query.is_star if isinstance(query, exp.Query) else False
