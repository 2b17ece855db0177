"""What a step gives: the rows of a cursor, the results of a call, or those of dynamic SQL."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count

from lineagec.inputs.sql.cursor import Cursor
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines import built_in, model
from lineagec.inputs.sql.routines.contents import Content, Text, merged, result_content
from lineagec.inputs.sql.routines.defaults import default_may_read
from lineagec.inputs.sql.routines.execution import Execution
from lineagec.inputs.sql.routines.frames import Names, Variable, last
from lineagec.inputs.sql.routines.model import DataType, Source, Step, Steps, Target, Tokens
from lineagec.inputs.sql.routines.references import Given, Outcome
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.syntax.readers import reader_for
from lineagec.inputs.sql.routines.variables import Variables
from lineagec.inputs.sql.statements import Switch
from lineagec.inputs.sql.tokens import Kind, Token, tokens_from
from lineagec.inputs.sql.values import LOST, Column, Relation, computed

MOST_DYNAMIC = 3
"""How deep dynamic SQL may run dynamic SQL."""
_RUNS_TEXT = {"DBMS_SQL.PARSE": 1, "DBMS_UTILITY.EXEC_DDL_STATEMENT": 0}
"""With the position of the text among the arguments."""
_STARTS_CODE = re.compile(
    r"DBMS_(?:JOB\.SUBMIT|SCHEDULER\.CREATE_(?:JOB|PROGRAM)|PARALLEL_EXECUTE\.RUN_TASK)"
    r"|(?:.*\.)?(?:XP_CMDSHELL|SP_(?:START_JOB|SQLEXEC|EXECUTE_(?:EXTERNAL_SCRIPT|REMOTE)))"
)
_UPKEEP = re.compile(r"\W*(?:RUNSTATS|REORG)\b", re.IGNORECASE)
_COLLECTION_CHANGES = ("EXTEND", "DELETE", "TRIM")
_UNKNOWN = Outcome(Content(LOST), [Content(LOST)])


class Sources(Execution):
    def __init__(
        self, variables: Variables, run_one_of: Callable[[Sequence[Callable[[], Steps]]], None]
    ) -> None:
        super().__init__(variables)
        self._run_one_of = run_one_of
        self._dynamic_depth = 0
        self._opening: set[Variable] = set()
        self._wants_results = self._program.is_called(self._frame) or bool(self._frame.last_result)

    def run(self, step: Step) -> None:
        frame, earlier = self._frame, len(self._frame.result_sets)
        self._run(step)
        if frame.last_result and not isinstance(step, model.Result):
            frame.write(frame.last_result, merged(frame.result_sets[earlier:]))

    def _run(self, step: Step) -> None:
        frame = self._frame
        match step:
            case model.Statement():
                if (rows := self.statement(step.tokens, is_result=self._wants_results)) is not None:
                    frame.result_sets.append(rows.filtered(frame.guards))
            case model.Result():
                content = self.content(step.source) if step.source else self.out_parameters()
                frame.returned.append(content.filtered(frame.guards))
            case model.Insert():
                results = self._outcome(step.source).result_sets
                self.insert(step, [each for each in results if each.row or not each.value.lost])
            case model.Call():
                outcome = self._call(step)
                is_returned = self._dialect.among("snowflake")  # There a procedure has one result.
                frame.result_sets += [outcome.returned] if is_returned else outcome.result_sets
            case model.Dynamic():
                frame.result_sets += self._dynamic(step, self._wants_results).result_sets
            case model.Open() | model.Fetch() | model.Expression():
                self.content(step)

    def out_parameters(self) -> Content:
        """A function of PostgreSQL's returns these as its row."""
        frame = self._frame
        pairs = zip(
            frame.procedure.routine.parameters if frame.procedure else (), frame.parameters, strict=False
        )
        names = [each.name for each, _ in pairs if each.is_out]
        names += frame.procedure.routine.returns.fields if frame.procedure else ()
        variables = filter(None, (frame.outermost.variables.get(name.key) for name in names))
        return result_content(Relation([Column(each.name, frame.read(each).whole()) for each in variables]))

    def content(self, source: Source) -> Content:
        match source:
            case model.Expression(is_status=True):
                return Content(computed([], phrases.text_of(source.tokens)))
            case model.Expression():
                return self.expression(source.tokens)
            case model.Statement():
                return self.rows(source.tokens)._replace(texts=self.speller().texts(source.tokens[1:]))
            case model.Open():
                return self._open(self._cursor(source.cursor), source.arguments)
            case model.Fetch():
                cursor = self._cursor(source.cursor)
                content = self._frame.read(cursor)
                return self._open(cursor, None) if cursor.cursor and not content.is_result else content
        outcome = self._outcome(source)
        return outcome.returned if isinstance(source, model.Call) else merged(outcome.result_sets)

    def _outcome(self, source: Source) -> Outcome:
        if isinstance(source, model.Call):
            return self._call(source)
        assert isinstance(source, model.Dynamic)
        return self._dynamic(source, True)

    def _cursor(self, name: Sequence[Name]) -> Variable:
        if not (found := self._variables.variable(name)):
            raise UnreadableError(f"no cursor `{name[-1].text}` is declared")
        return found[0]

    def _open(self, cursor: Variable, arguments: Sequence[model.Argument] | None) -> Content:
        """Without arguments, it was opened elsewhere."""
        frame = self._frame
        if not cursor.cursor or cursor in self._opening:
            return frame.read(cursor)
        declaration, names = cursor.cursor
        given = [self.given(each) for each in arguments or ()]
        query = declaration.query
        if isinstance(query, model.Dynamic) and arguments and not declaration.parameters:
            query = model.Dynamic(query.offset, query.text, arguments)
        with self._seeing(Names(names)), self._program.in_file_of(cursor, frame):
            contents = []
            for index, parameter in enumerate(declaration.parameters):
                named = (each for each in given if each.name and each.name.key == parameter.name.key)
                argument = next(named, given[index] if index < len(given) and not given[index].name else None)
                if (not argument or argument.is_default) and default_may_read(parameter, self._dialect):
                    contents.append(self.expression(parameter.default))
                else:
                    contents.append(argument.content if argument else Content())
            # Only now, since a parameter may have the name of a variable that a default reads.
            for parameter, content in zip(declaration.parameters, contents, strict=True):
                self._bind(parameter.name, content)
            if given and not declaration.parameters and isinstance(query, model.Statement):
                query = model.Statement(query.offset, self._bound(query.tokens, given))
            self._opening.add(cursor)
            try:
                rows = self.content(query)
            finally:
                self._opening.remove(cursor)
        frame.write(cursor, rows)
        frame.result_sets += [rows] * declaration.is_result
        return rows

    @contextmanager
    def _seeing(self, names: Names) -> Iterator[None]:
        frame = self._frame
        outer, frame.names, pinned = frame.names, names, frame.pinned
        try:
            yield
        finally:
            frame.names, frame.pinned = outer, pinned

    def _bind(self, name: Name, content: Content) -> Variable:
        variable = self._variables.declare(name, DataType())
        self._frame.write(variable, content)
        return variable

    def _call(self, call: model.Call) -> Outcome:
        variables, name = self._variables, [part for part in call.name if part]
        overloads = variables.library.find(call.name, self._frame)
        if not overloads:
            return self._call_unknown(call, name)
        tables = {each.name.key for each in overloads[0].routine.parameters if each.is_table}
        order = [each.name for each in overloads[0].routine.parameters]
        given = [
            self.given(each, is_table=(each.name or [*order[index:], name[0]][0]).key in tables)
            for index, each in enumerate(call.arguments)
        ]
        self.begin(call.offset)
        outcome = self._program.invoke(self._frame, overloads, given)
        if call.status:
            variables.put(call.status, outcome.returned)
        return outcome

    def _call_unknown(self, call: model.Call, name: Sequence[Name]) -> Outcome:
        variables, written = self._variables, ".".join(part.text if part else "" for part in call.name)
        if (found := variables.variable(name)) and last(call.name).text.upper() in _COLLECTION_CHANGES:
            if last(call.name).text.upper() == "DELETE" and not call.arguments and len(found[1]) == 1:
                self._frame.write(found[0], Content())
            return Outcome(Content())
        upper, texts = written.upper().removeprefix("SYS."), [each.value for each in call.arguments]
        if len(texts) > _RUNS_TEXT.get(upper, len(texts)):
            return self._dynamic(model.Dynamic(call.offset, texts[_RUNS_TEXT[upper]]), False)
        is_command = upper.endswith("ADMIN_CMD") and texts
        if _STARTS_CODE.fullmatch(upper) or (is_command and not _UPKEEP.match(phrases.text_of(texts[0]))):
            raise UnreadableError("the code that it runs is not read")
        if is_built_in := is_command or self._is_built_in(call, written):
            outcome = Outcome(Content(), [])
        else:
            self._program.note_missing(written, self._frame.origin(call.offset))
            outcome = _UNKNOWN
        changed = [phrases.as_target(each.value, self._dialect) for each in call.arguments if each.is_out]
        for target in filter(None, [call.status, *changed]):
            variables.put(target, Content() if is_built_in else Content(LOST))
        return outcome

    def _is_built_in(self, call: model.Call, written: str) -> bool:
        if not self._dialect.among("tsql"):
            return built_in.is_packaged(written)
        if not all(map(built_in.is_upkeep, built_in.commands(call, written))):
            raise UnreadableError("the code that it runs is not read")
        in_msdb = any(database.key == "msdb" for database in self._frame.place.home[-2:-1])
        return built_in.runs_for_each(written) or built_in.is_of_sql_server(written, in_msdb=in_msdb)

    def _dynamic(self, step: model.Dynamic, wants_results: bool) -> Outcome:
        frame = self._frame
        texts = self.speller().texts(step.text)
        if not texts or self._dynamic_depth == MOST_DYNAMIC:
            changed = (phrases.as_target(each.value, self._dialect) for each in step.arguments if each.is_out)
            for target in filter(None, changed):
                self._variables.put(target, Content(LOST))
            reason = (
                f"it lies more than {MOST_DYNAMIC} deep in dynamic SQL"
                if texts
                else "its text is not constant"
            )
            self._program.leave_out(frame, step.offset, reason, "dynamic SQL")
            return _UNKNOWN
        given = [self.given(each) for each in self._named(step)]
        chosen = frame.place, frame.has_switched
        if step.database:
            frame.switch(Switch((step.database,), is_database=True))
        outer = frame.result_sets, self._wants_results, self._dynamic_depth
        frame.result_sets, self._wants_results, self._dynamic_depth = [], wants_results, outer[2] + 1
        try:
            with self._seeing(Names(frame.names if self._dialect.among("snowflake") else None)):
                self._run_one_of(
                    [partial(self._steps, text, given, step.offset, frame.pinned) for text in texts]
                )
                bound = frame.names.variables
            for number, (argument, each) in enumerate(zip(step.arguments, given, strict=True), 1):
                if each.put and argument.is_out and (variable := bound.get(self._name(each, number).key)):
                    each.put(frame.read(variable))
            return Outcome(Content(), frame.result_sets)
        finally:
            frame.result_sets, self._wants_results, self._dynamic_depth = outer
            if self._dialect.among("tsql"):  # There a USE ends with the text that holds it.
                frame.place, frame.has_switched = chosen

    def _named(self, step: model.Dynamic) -> Sequence[model.Argument]:
        """Give each argument that has no name the one which is declared in its position."""
        if not step.declarations or all(each.name for each in step.arguments):
            return step.arguments
        if len(texts := self.speller().texts(step.declarations)) != 1:
            raise UnreadableError("the list of its parameters is not constant")
        listed = phrases.parameters(list(tokens_from(texts[0].text, 0, self._dialect)), self._dialect)
        names = (each.name for each, _ in listed)
        return [each._replace(name=each.name or next(names, None)) for each in step.arguments]

    def _steps(self, text: Text, given: Sequence[Given], offset: int, pinned: int | None) -> Steps:
        frame = self._frame
        if text.literal and text.literal[0] == frame.place.start and not pinned:
            tokens, frame.pinned = phrases.tokens_in_string(text.literal[1], self._dialect), None
        else:
            tokens = [
                each._replace(start=each.start + offset) for each in tokens_from(text.text, 0, self._dialect)
            ]
            frame.pinned = pinned or frame.place.start + offset
        return reader_for(Cursor([], self._dialect)).read_quoted(self._bound(tokens, given))

    def _name(self, argument: Given, number: int) -> Name:
        if argument.name:
            return self._dialect.stored("@" * self._dialect.among("bigquery") + argument.name.text)
        return self._dialect.name(
            f"${number}" if self._dialect.among("postgres") else f"p_{number}", quoted=False
        )

    def _bound(self, tokens: Tokens, given: Sequence[Given]) -> list[Token]:
        """Make a variable of each argument, and put its name in place of each `?` or `:x`."""
        for number, argument in enumerate(given, 1):
            name = self._name(argument, number)
            if name.key in self._frame.names.variables:
                self._variables.put(Target((name,)), argument.content)
            else:
                self._bind(name, argument.content)
        numbers, result = count(1), list[Token]()
        by_name: dict[str, int] = {}
        is_block = bool(tokens) and tokens[0].word in ("BEGIN", "DECLARE")
        for token in tokens if given and not self._dialect.among("postgres", "tsql") else ():
            colon = (
                result[-1] if result and result[-1].word == ":" and result[-1].end == token.start else None
            )
            is_cast = len(result) > 1 and result[-2].word == ":"
            is_marked = token.word.isdigit() or self._dialect.among("oracle")
            if colon and token.kind is Kind.WORD and is_marked and not is_cast:
                if token.word not in by_name or not is_block:
                    is_numbered = token.word.isdigit() and not self._dialect.among("oracle")
                    by_name[token.word] = int(token.word[:9]) if is_numbered else next(numbers)
                result[-1] = _variable(by_name[token.word], colon.start)
            else:
                result.append(_variable(next(numbers), token.start) if token.word == "?" else token)
        return result or list(tokens)


def _variable(number: int, start: int) -> Token:
    """It is longer than the sign that it replaces, so a space keeps it apart from the next word."""
    return Token(Kind.WORD, f"p_{number} ", start, f"P_{number}")
