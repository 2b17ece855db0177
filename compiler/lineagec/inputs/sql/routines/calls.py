"""Summarising each routine once, and applying its summary at every call."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.loads import Files
from lineagec.inputs.sql.reporting import Reporter, UnreadableError
from lineagec.inputs.sql.routines import model
from lineagec.inputs.sql.routines.arguments import by_parameter, fits
from lineagec.inputs.sql.routines.contents import (
    Content,
    Resolution,
    Symbol,
    Unknown,
    has_symbols,
    merged,
    merged_by_width,
    result_content,
    stored,
    substituted,
)
from lineagec.inputs.sql.routines.defaults import Defaults
from lineagec.inputs.sql.routines.flow import Flow
from lineagec.inputs.sql.routines.frames import Frame, Names, Package, Procedure, Variable, Write, last
from lineagec.inputs.sql.routines.library import Library
from lineagec.inputs.sql.routines.model import DataType, Steps, Tokens
from lineagec.inputs.sql.routines.references import Given, Outcome
from lineagec.inputs.sql.routines.scripts import names_called
from lineagec.inputs.sql.routines.triggers import fired_body
from lineagec.inputs.sql.routines.variables import Variables
from lineagec.inputs.sql.sessions import Path
from lineagec.inputs.sql.temporaries import ends_with_its_maker
from lineagec.inputs.sql.values import LOST, Column, Relation, Value, computed, distinct
from lineagec.model.graph import Node
from lineagec.model.origin import Origin

MOST_CALLS_DEEP = 25
"""How many routines may wait for one another's summaries. Callees are taken first, so few do."""


class Host(NamedTuple):
    """What the SQL reader knows of the stored tables."""

    table: Callable[[Path], Table]
    defines: Callable[[Path], bool]
    files: Files
    failed: set[Origin]
    """The statements that are left out."""


class _Recursion(NamedTuple):
    """A call of a routine whose summary is not finished, with unknowns for what it gives."""

    bound: dict[Variable, Content]
    returned: Unknown
    finals: dict[Variable, Unknown]


class Program:
    def __init__(self, catalogue: Catalogue, library: Library, host: Host) -> None:
        self.catalogue, self.library, self.host = catalogue, library, host
        self.active: list[Frame] = []
        self.writes: list[Write] = []
        self.inner_routines: list[Procedure] = []
        self.missing: dict[str, tuple[str, list[Origin]]] = {}
        """The procedures that the input lacks, with their calls."""
        self.called_words: set[str] = set()
        """Those of all code that may ask a procedure for its rows."""
        self.doubts: dict[Symbol, Problems] = {}
        """The warnings that wait to see whether their symbol reaches a write."""
        self.fired: set[Procedure] = set()
        """The functions that a trigger runs."""
        self._summaries: dict[Procedure, list[Frame]] = {}
        self._defaults = Defaults(catalogue.dialect, self._names_around)
        self._recursions: dict[Frame, list[_Recursion]] = {}
        self._provisional: dict[Frame, list[Frame]] = {}
        """The summaries that were made while this one, which they call, was not finished."""
        self._left: dict[str, Unknown] = {}
        self._lasting: dict[str, Variable | None] = {}
        self._packages_of: dict[Variable, Procedure] = {}

    @contextmanager
    def reporting(self, frame: Frame, offset: int, what: str = "statement") -> Iterator[None]:
        try:
            yield
        except (UnreadableError, RecursionError) as error:
            known = UnreadableError.of(error)
            self.leave_out(frame, offset if known.offset is None else known.offset, str(known), what)

    def leave_out(self, frame: Frame, offset: int, reason: str, what: str) -> None:
        origin = frame.origin(offset)
        self.catalogue.sink.problems.add(Code.UNREADABLE_INPUT, origin, f"this {what} is left out: {reason}")
        self.host.failed.add(origin)

    def note_missing(self, name: str, origin: Origin) -> None:
        self.missing.setdefault(name.casefold().removeprefix("dbo."), (name, []))[1].append(origin)

    def may_call(self, tokens: Tokens) -> bool:
        return any(map(self.library.has, names_called(tokens)))

    def is_called(self, frame: Frame) -> bool:
        return frame.procedure is not None and frame.procedure.name.key.casefold() in self.called_words

    def record(
        self,
        frame: Frame,
        guards: Sequence[Node],
        table: Table,
        column: Node | None,
        value: Value,
        reporter: Reporter,
    ) -> None:
        """Keep a write until every call is known, since its symbols stand for the arguments of them all."""
        value = value.filtered([*guards, *([frame.called_when.symbol()] if frame.is_guarded else [])])
        for each in value.filters:
            if each in frame.conditions:
                reporter.conditions.setdefault(each, frame.conditions[each])
        by = frame.procedure and (frame.procedure.owner or frame.procedure)
        if by or has_symbols(value) or column is table.node:
            self.writes.append(Write(table, column, value, reporter, by))
        else:
            table.link(column, value, reporter)

    def _paths(self, name: QualifiedName, frame: Frame) -> list[Path]:
        own = [frame.procedure.schema] if frame.procedure and not frame.has_switched else []
        return [frame.place.path(name, home) for home in distinct(own, [frame.place.home, *frame.search])]

    def defines(self, name: QualifiedName, frame: Frame) -> bool:
        return any(map(self.host.defines, self._paths(name, frame)))

    def stored_table(self, name: QualifiedName, frame: Frame) -> Table:
        """An unqualified name is sought in the routine's schema first."""
        self.make_table(last(name))
        if not (frame.procedure or frame.has_switched):
            return frame.place.table(name)
        paths = self._paths(name, frame)
        is_postgres = self.catalogue.dialect.among("postgres", "redshift")
        usual = frame.place.path(name, frame.place.home) if is_postgres else paths[0]
        return self.host.table(next(filter(self.host.defines, paths), usual))

    def make_table(self, name: Name) -> None:
        """Analyse the routines that create a table of this name, so that its columns are known."""
        if len(self.active) < MOST_CALLS_DEEP:
            for maker in self.library.makers.pop(name.key, ()):
                self.summarise(maker)

    def session_variable(self, name: Name) -> Variable | None:
        if name.key not in self.library.session_variables:
            return None
        return self._lasting.setdefault(name.key, Variable(name, lasting=Unknown(name.text)))

    def session_table(self, name: Name) -> Variable | None:
        """Return the temporary table that whichever routine made it has left to the connection."""
        if name.key not in self._lasting and not ends_with_its_maker(name):
            self._lasting[name.key] = None
            makers = [self.summarise(each) for each in self.library.temporary_makers.get(name.key, ())]
            made = [(frame, frame.temporaries[name.key]) for frame in makers if name.key in frame.temporaries]
            if made and (model_table := made[0][1].table):
                shared = self._lasting[name.key] = Variable(name, lasting=self._left_in(name))
                table = Variables(self, made[0][0]).make_table(shared)
                for column in distinct(*(variable.names for _, variable in made)):
                    table.column(column)
                table.complete, table.is_made = model_table.complete, True
                table.defining_query = model_table.defining_query
        return self._lasting.get(name.key)

    def _left_in(self, temporary: Name) -> Unknown:
        return self._left.setdefault(temporary.key, Unknown(temporary.text))

    def names_in(self, package: Package) -> Names:
        """Its declarations are run once. What they assign is there for every routine."""
        if package.names is None:
            names = package.names = Names(label=package.name.key)
            steps = model.walk_all([part.routine for part in package.parts])
            targets = (each for step in steps if isinstance(step, model.Assign) for each in step.targets)
            assigned = Counter(each.parts[-1].key for each in targets)
            for part in package.parts:
                frame = Frame(part.place, names, part)
                with self.analysing(frame):
                    Flow(Variables(self, frame)).run(part.routine.body)
                for variable in frame.own.intersection(names.variables.values()):
                    content = frame.read(variable)
                    variable.lasting, self._packages_of[variable] = Unknown(variable.name.text), part
                    variable.lasting.given.append(content)
                    if assigned[variable.name.key] == 1 and any(text.text for text in content.texts):
                        variable.constant = content
        return package.names

    @contextmanager
    def in_file_of(self, cursor: Variable, frame: Frame) -> Iterator[None]:
        """A package's cursor may be declared in another file than the routine that opens it."""
        place, part = frame.place, self._packages_of.get(cursor)
        frame.place = part.place if part else place
        try:
            yield
        finally:
            frame.place = place

    @contextmanager
    def analysing(self, frame: Frame) -> Iterator[None]:
        reporter = self.catalogue.reporter
        self.active.append(frame)
        try:
            yield
        finally:
            self.active.pop()
            self.catalogue.reporter = reporter
        for variable in frame.changed_since(0):
            if variable.lasting and variable not in frame.own:
                variable.lasting.given.append(frame.read(variable))
        for variable in frame.temporaries.values():
            self._left_in(variable.name).given.append(frame.read(variable))

    def summarise(self, procedure: Procedure) -> Frame:
        """Return any summary of it."""
        return (
            self._summaries[procedure][0]
            if self._summaries.get(procedure)
            else self._summary(procedure, None)
        )

    def _summary(self, procedure: Procedure, caller: Frame | None) -> Frame:
        for frame in self._summaries.setdefault(procedure, []):
            same = ((caller and caller.temporary(name)) is table for name, table in frame.borrowed.items())
            if not frame.is_done or all(same):
                return frame
        if len(self.active) >= MOST_CALLS_DEEP:
            raise UnreadableError(f"its calls lie more than {MOST_CALLS_DEEP} deep")
        outer = self._names_around(procedure)
        if self._summaries[procedure] and not caller:  # The package's own code has called it meanwhile.
            return self._summaries[procedure][0]
        frame = Frame(procedure.place, Names(outer, procedure.name.key), procedure, caller, is_guarded=True)
        self._summaries[procedure].append(frame)
        try:
            with (
                self.analysing(frame),
                self.reporting(frame, procedure.routine.offset, procedure.routine.kind),
            ):
                self._analyse(procedure, frame)
        finally:
            self._finish(frame)
        return frame

    def _names_around(self, procedure: Procedure) -> Names | None:
        return procedure.outer or (self.names_in(procedure.package) if procedure.package else None)

    def _analyse(self, procedure: Procedure, frame: Frame) -> None:
        routine, variables = procedure.routine, Variables(self, frame)
        self.catalogue.begin_statement(frame.origin(routine.offset))
        for number, parameter in enumerate(routine.parameters, 1):
            variable = variables.declare(parameter.name, parameter.type)
            frame.parameters.append(variable)
            frame.names.variables.setdefault(f"${number}", variable)
            if parameter.is_in:
                frame.own.remove(variable)
                frame.write(variable, frame.at_entry(variable))
        if "result_scan" in routine.words:
            frame.last_result = variables.declare(Name("(result)", "(result)"), DataType())
        is_postgres = self.catalogue.dialect.among("postgres")
        for name in routine.returns.fields if is_postgres and not _ends_with_query(routine.body) else ():
            variables.declare(name, DataType())
        body = fired_body(routine, variables) if routine.firing else routine.body
        if routine.is_for_triggers:
            return  # Each trigger that runs it reads its body.
        flow = Flow(variables)
        flow.run(body)
        if routine.result and (table := frame.names.variable(routine.result.key)) and table.table:
            frame.returned.append(Content(row=table.table.relation()))
        elif routine.language:
            arguments = [frame.read(each).whole() for each in frame.parameters]
            frame.returned.append(Content(computed([*arguments, LOST], None)))
        elif is_postgres and not frame.returned and any(each.is_out for each in routine.parameters):
            frame.returned.append(flow.sources.out_parameters())
        fields = variables.fields(routine.returns) or [
            each.name for each in routine.parameters if each.is_out
        ]
        if is_postgres and not fields:  # The column of its query does not name a scalar.
            frame.returned = [
                Content(each.whole()) if len(each.columns) == 1 else each for each in frame.returned
            ]
        frame.returned = [_with_names(each, fields) for each in frame.returned]

    def _finish(self, frame: Frame) -> None:
        """Put what the routine gives in terms of its parameters alone."""
        kept = [*frame.parameters, *frame.temporaries.values()]
        changed = [each for each in frame.changed_since(0) if each not in frame.own or each in kept]
        finals = {each: frame.read(each) for each in distinct(changed, frame.parameters)}
        returned = merged(frame.returned)
        for call in self._recursions.pop(frame, ()):
            outputs = [
                (call.returned, returned),
                *((call.finals[each], finals[each]) for each in call.finals),
            ]
            self._give(frame, call.bound)
            for unknown, content in outputs:
                for _ in range(len(call.bound) + 1):  # An argument may move on by one parameter in each call.
                    content = content.changed(Resolution(lambda each: each.is_local).of)
                    content = content.changed(_binding(frame, call.bound))
                    unknown.given.append(content)
                unknown.is_local = True
        inner = self._provisional.pop(frame, [])
        theirs = {unknown for each in inner for unknown in each.entries.values()}
        resolution = Resolution(lambda each: each.is_local or each in theirs)
        frame.returned = [returned.changed(resolution.of)]
        frame.result_sets = [each.changed(resolution.of) for each in merged_by_width(frame.result_sets)]
        frame.finals = {variable: content.changed(resolution.of) for variable, content in finals.items()}
        frame.is_done, frame.caller = True, None
        for each in inner if not self._recursions else ():
            assert each.procedure is not None
            if each in self._summaries[each.procedure]:
                self._summaries[each.procedure].remove(each)

    def invoke(self, caller: Frame, overloads: Sequence[Procedure], given: Sequence[Given]) -> Outcome:
        fitting = [each for each in overloads if fits(self._defaults.declared(each)[0], given)] or overloads
        if len(fitting) == 1:
            return self._invoke(caller, fitting[0], given)
        # Any one of them may be meant, so none may undo what another assigns.
        entry, since, outcomes, ends = caller.state, len(caller.log), [], []
        for procedure in fitting:
            caller.state = entry.fork()
            outcomes.append(self._invoke(caller, procedure, given))
            ends.append(caller.state)
        caller.state = caller.state.joined(ends[:-1], caller.changed_since(since))
        returned = merged(each.returned for each in outcomes)
        return Outcome(returned, [rows for each in outcomes for rows in each.result_sets])

    def _invoke(self, caller: Frame, procedure: Procedure, given: Sequence[Given]) -> Outcome:
        summary = self._summary(procedure, caller)
        matched = list(zip(summary.parameters, by_parameter(procedure.routine, given), strict=False))
        bound = {variable: merged(each.content for each in arguments) for variable, arguments in matched}
        for (variable, arguments), default in zip(matched, self._defaults.of(procedure), strict=False):
            if default and all(each.is_default for each in arguments):
                bound[variable] = self._invoke(caller, default, ()).returned
        bound |= {each: caller.read(each) for each in list(summary.entries) if each not in bound}
        reached_when = [*caller.guards, *([caller.called_when.symbol()] if caller.is_guarded else [])]
        summary.called_when.given.append(Content(Value(filters=tuple(reached_when))))
        if summary.is_done:
            self._give(summary, bound)
            bind = _binding(summary, bound)
            finals = {variable: content.changed(bind) for variable, content in summary.finals.items()}
            outcome = Outcome(
                summary.returned[0].changed(bind), [each.changed(bind) for each in summary.result_sets]
            )
        else:
            finals, outcome = self._recur(summary, bound)
        for (variable, arguments), parameter in zip(matched, procedure.routine.parameters, strict=False):
            if parameter.is_out and arguments and arguments[0].put:
                arguments[0].put(finals[variable])
        for key, variable in summary.temporaries.items() if summary.is_done else ():
            if not ends_with_its_maker(variable.name):
                caller.temporaries[key] = variable
                caller.own.add(variable)
        for variable, content in finals.items():
            if variable not in summary.parameters:
                caller.write(variable, content.filtered(caller.guards))
        return outcome

    def assume_defaults(self) -> None:
        """What the input never calls is called from outside, where any argument may be left out."""
        uncalled = [
            (procedure, summaries[0])
            for procedure, summaries in self._summaries.items()
            if summaries and not any(each.called_when.given for each in summaries)
        ]
        for procedure, summary in uncalled:
            for variable, default in zip(summary.parameters, self._defaults.of(procedure), strict=False):
                if default:
                    caller = Frame(procedure.place, Names())
                    with self.analysing(caller):
                        self._give(summary, {variable: self._invoke(caller, default, ()).returned})

    def _recur(
        self, summary: Frame, bound: dict[Variable, Content]
    ) -> tuple[dict[Variable, Content], Outcome]:
        call = _Recursion(
            bound, Unknown("the result"), {each: Unknown(each.name.text) for each in summary.parameters}
        )
        self._recursions.setdefault(summary, []).append(call)
        waiting = self.active[self.active.index(summary) + 1 :] if summary in self.active else []
        self._provisional.setdefault(summary, []).extend(
            each for each in waiting if each.procedure and each.caller
        )
        assert summary.procedure is not None
        returned = call.returned.content(summary.procedure.routine.returns.fields)
        return {each: unknown.content(each.names) for each, unknown in call.finals.items()}, Outcome(returned)

    def _give(self, summary: Frame, bound: dict[Variable, Content]) -> None:
        """The constants of many callers would crowd the logic of what the routine writes."""
        for variable, unknown in summary.entries.items():
            if variable in bound:
                unknown.given.append(bound[variable].changed(_without_constants))


def _without_constants(value: Value) -> Value:
    return value._replace(terms=tuple(term for term in value.terms if term.sources or term.unknown_calls))


def _binding(summary: Frame, bound: dict[Variable, Content]) -> Callable[[Value], Value]:
    contents = {
        unknown: bound[variable] for variable, unknown in summary.entries.items() if variable in bound
    }

    def meaning(symbol: Symbol) -> Value | None:
        return stored(symbol.within(contents[symbol.unknown])) if symbol.unknown in contents else None

    return partial(substituted, meaning=meaning)


def _with_names(content: Content, names: Sequence[Name]) -> Content:
    if content.row and content.is_result:
        return result_content(content.row, names)
    return result_content(Relation([Column(names[0], content.whole())])) if len(names) == 1 else content


def _ends_with_query(body: Steps) -> bool:
    return bool(body) and isinstance(body[-1], model.Result)
