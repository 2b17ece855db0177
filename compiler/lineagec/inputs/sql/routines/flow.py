"""Following a body from step to step: an assignment ends a value, and branches and turns add up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.routines import model
from lineagec.inputs.sql.routines.contents import Content, Unknown, merged
from lineagec.inputs.sql.routines.frames import Names, Procedure, State, Turns, Variable, last
from lineagec.inputs.sql.routines.model import DataType, Step, Steps, Target, To, Tokens, walk
from lineagec.inputs.sql.routines.sources import Sources
from lineagec.inputs.sql.routines.syntax.phrases import as_target, is_query
from lineagec.inputs.sql.routines.variables import Variables
from lineagec.inputs.sql.values import LOST, Value, distinct
from lineagec.model.graph import Node


@dataclass
class _Enclosing:
    """A loop or a block that a jump may leave."""

    label: Name | None
    goes_on: Unknown | None = None
    """The columns that decide how many turns a loop makes."""
    exits: list[State] = field(default_factory=list)
    next_turns: list[State] = field(default_factory=list)


class Flow:
    def __init__(
        self, variables: Variables, taken_over: Mapping[Step, Callable[[], bool]] | None = None
    ) -> None:
        """Each of `taken_over` is called at its step, and returns True if that is all there is to do."""
        self._variables, self._frame, self._program = variables, variables.frame, variables.program
        self.sources = Sources(variables, self._dynamic)
        self._taken_over = taken_over or {}
        self._enclosing: list[_Enclosing] = []
        self._returns: list[State] = []
        self._gotos: dict[str, list[State]] = {}
        self._jumped_back_to: set[model.Label] = set()
        self._resuming: list[model.Handler] = []
        self._lasting_guards: tuple[Node, ...] = ()
        """A condition that jumps away guards all that follows it."""

    def run(self, body: Steps) -> None:
        labels = {}
        for step in walk(body):
            if isinstance(step, model.Label):
                labels[step.name.key] = step
            elif isinstance(step, model.Jump) and step.to is To.LABEL and step.label:
                self._jumped_back_to.update(filter(None, [labels.get(step.label.key)]))
        self._sequence(body)
        frame, ends = self._frame, [*self._returns, *chain.from_iterable(self._gotos.values())]
        if ends:  # Only what outlives the body matters now.
            changed = frame.changed_since(0)
            kept = [
                each for each in changed if each not in frame.own or each.table or each in frame.parameters
            ]
            frame.state = frame.state.joined(ends, kept)

    def _sequence(self, steps: Steps) -> None:
        for index, step in enumerate(steps):
            if isinstance(step, model.Label):
                self._join(self._gotos.pop(step.name.key, []), 0)
                if step in self._jumped_back_to:
                    rest = [*steps[index + 1 :], model.Jump(step.offset, To.END, step.name)]
                    self._loop(model.Loop(step.offset, rest, step.name))
                    return
            elif step not in self._taken_over or not self._taken_over[step]():
                with self._program.reporting(self._frame, step.offset):
                    self._step(step)

    def _step(self, step: Step) -> None:
        match step:
            case model.Block():
                self._block(step)
            case model.Branch():
                self._branch(step)
            case model.Loop():
                self._loop(step)
            case model.Jump():
                self._jump(step)
            case model.Assign():
                self._assign(step)
            case model.Unreadable():
                self._program.leave_out(self._frame, step.offset, step.reason, step.what)
            case (
                model.Declare()
                | model.DeclareType()
                | model.DeclareCursor()
                | model.Heading()
                | model.Alias()
                | model.Routine()
            ):
                self._declare(step)
            case _:
                self.sources.run(step)

    def _declare(self, step: Step) -> None:
        frame, names = self._frame, self._frame.names
        match step:
            case model.Declare():
                self._variables.declare(step.name, step.type)
            case model.DeclareType():
                names.types[step.name.key] = DataType(self._variables.fields(step.type))
            case model.DeclareCursor():
                self._variables.declare(step.name, DataType()).cursor = step, names
            case model.Heading():
                names.headings.setdefault(last(step.name).key, []).append((step, frame.place))
            case model.Alias() if found := self._variables.variable([step.variable]):
                names.variables[step.name.key] = found[0]
            case model.Routine() if (outer := frame.procedure) and outer.routine.kind != "package":
                inner = Procedure(step, frame.place, outer.schema, outer.package, names, outer.owner or outer)
                names.routines.setdefault(last(step.name).key, []).append(inner)
                self._program.inner_routines.append(inner)

    def _assign(self, step: model.Assign) -> None:
        content = Content(LOST)
        with self._program.reporting(self._frame, step.offset):
            content = self.sources.content(step.source)
        if isinstance(step.source, model.Fetch):
            self._ends_loops(self._enclosing[self._find(None) or 0 :], content.filters)
        if self._frame.last_result and _runs_sql(step.source):
            self._frame.write(self._frame.last_result, content)
        self.sources.begin(step.offset)
        self._variables.assign(step.targets, content)
        if not isinstance(step.source, model.Expression):
            self._frame.note_rows(content.filters)
            self._handle_missing_row(content.filters)

    def _handle_missing_row(self, filters: Sequence[Node]) -> None:
        """Run the handler that notes that there was no row, and then lets the block go on."""
        frame, handlers = self._frame, self._resuming
        if not handlers:
            return
        skipped, guards, since = frame.state.fork(), frame.guards, len(frame.log)
        frame.guards, self._resuming = distinct(guards, filters), []
        self._sequence(handlers[-1].body)
        frame.guards, self._resuming = guards, handlers
        self._join([skipped], since)

    @contextmanager
    def _scope(self, label: Name | None) -> Iterator[None]:
        frame, outer = self._frame, self._frame.names
        frame.names = Names(outer, label and label.key)
        try:
            yield
        finally:
            frame.names = outer

    @contextmanager
    def _inside(self, enclosing: _Enclosing) -> Iterator[_Enclosing]:
        guards = self._frame.guards
        self._enclosing.append(enclosing)
        try:
            yield enclosing
        finally:
            self._enclosing.pop()
            self._frame.guards = distinct(guards, self._lasting_guards)

    def _join(self, others: Sequence[State], since: int) -> None:
        """`since` is how long the log was when the paths parted."""
        frame = self._frame
        if others:
            frame.state = frame.state.joined(others, frame.changed_since(since))

    def _block(self, block: model.Block) -> None:
        frame, outer = self._frame, self._frame.names
        entry, since = frame.state.fork(), len(frame.log)
        with self._scope(block.label), self._inside(_Enclosing(block.label)) as enclosing:
            frame.names = frame.names if block.has_scope else outer
            guards, resuming = frame.guards, self._resuming
            self._resuming = [
                *resuming,
                *(each for each in block.handlers if each.resumes and each.counts_rows),
            ]
            handlers = [each for each in block.handlers if not (each.resumes and each.counts_rows)]
            self._sequence(block.body)
            ends, self._resuming = enclosing.exits, resuming
            held: dict[Variable, list[Content]] = {}
            for variable, content in frame.log[since:] if handlers else ():
                held.setdefault(variable, [entry.read(variable)]).append(content)
            entry.assigned |= {variable: merged(contents) for variable, contents in held.items()}
            lasting, counted = self._lasting_guards, merged(held.get(frame.found, ())[1:]).filters
            for handler in handlers:
                ends.append(frame.state)
                frame.state, frame.guards = entry.fork(), distinct(guards, counted * handler.counts_rows)
                self._sequence(handler.body)
            self._lasting_guards = lasting if handlers else self._lasting_guards
            self._join(ends, since)

    def _condition(self, tokens: Tokens) -> tuple[Node, ...]:
        if tokens:
            with self._program.reporting(self._frame, tokens[0].start, "condition"):
                return self.sources.condition(tokens)
        return ()

    def _branch(self, branch: model.Branch) -> None:
        frame, ends = self._frame, []
        before, since = frame.guards, len(frame.log)
        guards = distinct(before, self._condition(branch.subject))
        for condition, body in branch.arms:
            frame.guards = guards = distinct(guards, self._condition(condition))
            untaken = frame.state.fork()
            self._sequence(body)
            ends.append(frame.state)
            frame.state, frame.guards = untaken, guards
        self._sequence(branch.otherwise)
        self._join(ends, since)
        frame.guards = distinct(before, self._lasting_guards)

    def _loop(self, loop: model.Loop) -> None:
        frame, rows = self._frame, Content(LOST)
        if loop.over:
            with self._program.reporting(frame, loop.over.offset):
                rows = self.sources.content(loop.over)
        before, since, assigned = frame.state, len(frame.log), self._assigned_in(loop)
        turns = Turns(before, lambda variable: variable.name.key in assigned)
        goes_on = Unknown("the loop", is_local=True)
        with self._scope(loop.label), self._inside(_Enclosing(loop.label, goes_on)) as enclosing:
            frame.state = State(turns.read, is_reached=before.is_reached)
            frame.guards = distinct(frame.guards, [goes_on.symbol()], rows.filters)
            if loop.record:
                enclosing.exits.append(frame.state.fork())
                self._take_row(loop, loop.record, rows)
            self._sequence(loop.body)
            self._join(enclosing.next_turns, since)
        turns.close(frame.state)
        exits = [each for each in enclosing.exits if each.is_reached]
        paths, frame.state = exits or [frame.state], before.fork()
        frame.state.assigned |= {
            each: merged(path.read(each) for path in paths) for each in frame.changed_since(since)
        }
        frame.state.is_reached = bool(exits)

    def _take_row(self, loop: model.Loop, record: Name, rows: Content) -> None:
        variables = self._variables
        if not (variables.dialect.among("postgres", "redshift") and variables.variable([record])):
            variables.declare(record, DataType())
        variables.put(Target((record,)), rows)
        for name in rows.names if loop.declares_columns else ():
            variables.declare(name, DataType())
            variables.put(Target((name,)), Content(rows.field(name)))

    def _assigned_in(self, loop: model.Loop) -> set[str]:
        dialect = self._variables.dialect
        targets: list[Target | None] = []
        for step in walk(loop.body):
            if isinstance(step, model.Assign):
                targets += step.targets
            elif isinstance(step, model.Call | model.Dynamic):
                passed = (each for each in step.arguments if each.is_out or not dialect.among("tsql"))
                targets += [as_target(each.value, dialect) for each in passed]
        return {part.key for target in targets if target for part in target.parts}

    def _find(self, label: Name | None) -> int | None:
        """Return the index of the innermost loop, or of the innermost loop or block with this label."""
        fits = (
            index
            for index, each in reversed(list(enumerate(self._enclosing)))
            if (each.label and each.label.key == label.key if label else each.goes_on)
        )
        return next(fits, None)

    def _ends_loops(self, enclosing: Sequence[_Enclosing], filters: tuple[Node, ...]) -> None:
        for each in enclosing:
            if each.goes_on:
                each.goes_on.given.append(Content(Value(filters=filters)))

    def _jump(self, jump: model.Jump) -> None:
        frame, state = self._frame, self._frame.state.fork()
        index = self._find(jump.label) if jump.to in (To.END, To.NEXT_TURN, To.LABEL) else None
        target = None if index is None else self._enclosing[index]
        if target and jump.to is To.END:
            target.exits.append(state)
        elif target and target.goes_on:
            target.next_turns.append(state)
        elif jump.to is To.LABEL and jump.label:
            self._gotos.setdefault(jump.label.key, []).append(state)
        elif jump.to is not To.HANDLER:
            self._returns.append(state)
        self._ends_loops(self._enclosing[index or 0 :], frame.guards)
        if not (target and target.goes_on):
            self._lasting_guards = distinct(self._lasting_guards, frame.guards)
        frame.state.is_reached = False

    def _dynamic(self, choices: Sequence[Callable[[], Steps]]) -> None:
        """Run one of several texts. Each choice makes ready, and returns its steps."""
        frame, entry, ends = self._frame, self._frame.state, []
        since = len(frame.log)
        for choice in choices:
            frame.state = entry.fork()
            with self._inside(_Enclosing(None)):
                self._sequence(choice())
            ends.append(frame.state)
        frame.state.is_reached = entry.is_reached
        self._join(ends[:-1], since)


def _runs_sql(source: model.Source) -> bool:
    if isinstance(source, model.Expression):
        return is_query(source.tokens)
    return not isinstance(source, model.Fetch)
