"""One analysis of a body: the names that it sees, and what each variable holds at the step at hand."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import Reporter
from lineagec.inputs.sql.routines.contents import Content, Unknown, merged
from lineagec.inputs.sql.routines.model import DataType, DeclareCursor, Heading, Routine
from lineagec.inputs.sql.sessions import Path
from lineagec.inputs.sql.statements import Switch
from lineagec.inputs.sql.values import Value, computed, distinct
from lineagec.model.graph import Node
from lineagec.model.origin import Origin


class Place(NamedTuple):
    """Where in a script some code stands, which decides what its names mean."""

    start: Origin
    """Of its file."""
    home: Path
    path: Callable[[QualifiedName, Path], Path]
    """It completes a name, given the schema to assume."""
    table: Callable[[QualifiedName], Table]
    """It finds a table as a statement in this place would."""
    temporaries: Collection[str] = ()
    """The keys of the temporary tables that the script has made so far."""


@dataclass(eq=False)
class Variable:
    name: Name
    fields: Sequence[Name] = ()
    """Those that its type gives it."""
    table: Table | None = None
    """For a variable or temporary table that SQL can read and write."""
    cursor: "tuple[DeclareCursor, Names] | None" = None
    lasting: Unknown | None = None
    """All that any routine leaves in it, if it outlives them, as a package's variable does."""
    constant: Content | None = None
    stands_for: Table | None = None
    """The table whose row it is, in a trigger."""

    @property
    def names(self) -> Sequence[Name]:
        return self.table.names() if self.table else self.fields


@dataclass(eq=False)
class Procedure:
    """A routine in its surroundings."""

    routine: Routine
    place: Place
    schema: Path
    package: "Package | None" = None
    outer: "Names | None" = None
    """For one that is declared inside another."""
    owner: "Procedure | None" = None
    """The routine whose job it is a part of."""

    @property
    def name(self) -> Name:
        return last(self.routine.name)

    @property
    def origin(self) -> Origin:
        return self.place.start + self.routine.offset


@dataclass(eq=False)
class Package:
    name: Name
    parts: list[Procedure] = field(default_factory=list)
    """Its specification and its body."""
    names: "Names | None" = None


@dataclass
class Names:
    """What one block declares, by key."""

    outer: "Names | None" = None
    label: str | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    types: dict[str, DataType] = field(default_factory=dict)
    routines: dict[str, list[Procedure]] = field(default_factory=dict)
    headings: dict[str, list[tuple[Heading, Place]]] = field(default_factory=dict)

    def outwards(self) -> Iterator["Names"]:
        names: Names | None = self
        while names:
            yield names
            names = names.outer

    def variable(self, key: str) -> Variable | None:
        return next((names.variables[key] for names in self.outwards() if key in names.variables), None)


def last(name: QualifiedName) -> Name:
    assert name[-1] is not None
    return name[-1]


@dataclass
class State:
    """What the variables hold on one path through a body."""

    earlier: Callable[[Variable], Content]
    """It knows those that this path has not assigned."""
    assigned: dict[Variable, Content] = field(default_factory=dict)
    is_reached: bool = True

    def read(self, variable: Variable) -> Content:
        return self.assigned[variable] if variable in self.assigned else self.earlier(variable)

    def fork(self) -> "State":
        return replace(self, assigned=dict(self.assigned))

    def joined(self, others: Sequence["State"], changed: Iterable[Variable]) -> "State":
        """Return the state where the paths meet. `changed` are the variables in which they may differ."""
        paths = [each for each in (self, *others) if each.is_reached]
        if not paths:
            return self
        met = {each: merged(path.read(each) for path in paths) for each in changed}
        return State(self.earlier, self.assigned | met)


class Turns:
    """What the variables hold at the start of any turn of a loop."""

    def __init__(self, before: State, is_assigned: Callable[[Variable], bool]) -> None:
        self._before, self._is_assigned = before, is_assigned
        self._end: State | None = None
        self._unknowns: dict[Variable, tuple[Unknown, Content]] = {}

    def read(self, variable: Variable) -> Content:
        if variable not in self._unknowns:
            before = self._before.read(variable)
            unknown = Unknown(variable.name.text, is_local=True)
            unknown.given.append(before)
            content = _shaped_like(before, unknown, variable)
            texts = () if self._is_assigned(variable) else before.texts
            self._unknowns[variable] = unknown, content._replace(texts=texts, is_result=before.is_result)
            if self._end:
                unknown.given.append(self._end.read(variable))
        return self._unknowns[variable][1]

    def close(self, end: State) -> None:
        """`end` is the state after a turn."""
        self._end = end
        for variable, (unknown, _) in self._unknowns.items():
            unknown.given.append(end.read(variable))


def _shaped_like(model: Content, unknown: Unknown, variable: Variable) -> Content:
    names = variable.names or model.names
    if not (model.row and model.row.unlisted):
        is_closed = variable.table.complete if variable.table else model.is_result or bool(variable.names)
        return unknown.content(names, is_closed=is_closed)
    unlisted = model.row.unlisted[0]._replace(value_of=unknown.content().field)
    return Content(row=replace(unknown.content(names).row or model.row, unlisted=[unlisted]))


class Write(NamedTuple):
    table: Table
    column: Node | None
    """None if rows are removed."""
    value: Value
    reporter: Reporter
    by: Procedure | None


@dataclass(eq=False)
class Frame:
    """Once the analysis is done, this is the routine's summary, which each call applies."""

    place: Place
    names: Names
    procedure: Procedure | None = None
    caller: "Frame | None" = None
    """It is known only during the analysis, and lends its temporary tables."""
    is_done: bool = False
    is_guarded: bool = False
    """Conditions outside it, which `called_when` stands for, may decide whether it runs."""
    parameters: list[Variable] = field(default_factory=list)
    entries: dict[Variable, Unknown] = field(default_factory=dict)
    """What the variables that it reads held when it was called."""
    finals: dict[Variable, Content] = field(default_factory=dict)
    """What it leaves in its parameters and in the variables that are not its own."""
    own: set[Variable] = field(default_factory=set)
    returned: list[Content] = field(default_factory=list)
    result_sets: list[Content] = field(default_factory=list)
    temporaries: dict[str, Variable] = field(default_factory=dict)
    borrowed: dict[Name, Variable | Table | None] = field(default_factory=dict)
    """The temporary tables that it asked its caller for. The summary serves callers that have the same."""
    called_when: Unknown = field(default_factory=lambda: Unknown("the call"))
    guards: tuple[Node, ...] = ()
    """The columns that decide whether the step at hand is run."""
    conditions: dict[Node, Origin] = field(default_factory=dict)
    log: list[tuple[Variable, Content]] = field(default_factory=list)
    """Every assignment so far."""
    updates: bool = False
    """The statement at hand adds no rows."""
    overwrites: bool = False
    """It sets its columns in all rows."""
    has_switched: bool = False
    """It has chosen a schema, which then counts before its own."""
    search: Sequence[Path] = ()
    """The further schemas of the search path that it has set."""
    is_statement: bool = False
    """It is one statement of a script, which tells later what the variables held."""
    found: Variable = field(default_factory=lambda: Variable(Name("(found)", "(found)")))
    """Its filters decide whether the latest statement met any rows."""
    last_result: Variable | None = None
    """It holds the rows of the latest statement, in a routine that uses Snowflake's RESULT_SCAN."""
    assigned_by_query: dict[Variable, Unknown] = field(default_factory=dict)
    """What the rows of the statement at hand leave in MySQL's variables, with `:=`."""
    pinned: Origin | None = None
    """The place of all that is read, in dynamic SQL that was put together from pieces."""

    def __post_init__(self) -> None:
        self.state = State(self.at_entry)
        self.outermost = self.names
        self.own.add(self.found)

    def at_entry(self, variable: Variable) -> Content:
        if variable.constant or variable in self.own:
            return variable.constant or Content()
        if variable not in self.entries:
            unknown = self.entries[variable] = Unknown(variable.name.text)
            if not self.is_statement:
                unknown.given.append(
                    variable.lasting.content() if variable.lasting else _outside(variable.name)
                )
        is_closed = not variable.table or variable.table.complete
        return self.entries[variable].content(variable.names, is_closed=is_closed)

    def read(self, variable: Variable) -> Content:
        return self.state.read(variable)

    def write(self, variable: Variable, content: Content) -> None:
        self.state.assigned[variable] = content
        self.log.append((variable, content))

    def switch(self, to: Switch) -> None:
        place, names = self.place, [(*to.name, *[None] * to.is_database), *to.further]
        home, *further = (place.path((*each, Name("", "")), place.home)[:-1] for each in names)
        # The input's own tables stay in reach, since `--into` may give their schema another name.
        self.search = [*further, place.home] if to.is_search_path else []
        self.place, self.has_switched = place._replace(home=home), True

    def note_rows(self, filters: Iterable[Node]) -> None:
        self.write(self.found, Content(Value(filters=tuple(filters))))

    def changed_since(self, length: int) -> Sequence[Variable]:
        return distinct(variable for variable, _ in self.log[length:])

    def origin(self, offset: int) -> Origin:
        return self.pinned or self.place.start + offset

    def temporary(self, name: Name) -> Variable | Table | None:
        """Find its own temporary table, or else its caller's. Those of a script are stored tables."""
        if name.key in self.temporaries:
            return self.temporaries[name.key]
        if not self.procedure:
            return self.place.table((name,)) if name.key in self.place.temporaries else None
        if name not in self.borrowed:
            self.borrowed[name] = self.caller.temporary(name) if self.caller else None
        return self.borrowed[name]


def _outside(name: Name) -> Content:
    """What comes from outside the input comes from no column, and its logic is its name."""
    return Content(computed([], name.text))
