"""One analysis of a body: the names that it sees, and what each variable holds at the step at hand."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.routines.contents import Content, Unknown, merged
from lineagec.inputs.sql.routines.model import DataType, DeclareCursor, Routine
from lineagec.inputs.sql.values import Value, computed, distinct
from lineagec.model.graph import Node
from lineagec.model.origin import Origin

Path: TypeAlias = tuple[Name, ...]


class Place(NamedTuple):
    """Where in a script some code stands, which decides what its names mean."""

    start: Origin
    """Of its file."""
    home: Path
    path: Callable[[QualifiedName, Path], Path]
    """It completes a name, given the schema to assume."""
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

    def joined(self, others: Sequence["State"]) -> "State":
        """Return the state where the paths meet. The others may be from loops inside this one's block."""
        paths = [each for each in (self, *others) if each.is_reached]
        if not paths:
            return self
        changed = distinct(*(each.assigned for each in paths))
        return State(self.earlier, {each: merged(path.read(each) for path in paths) for each in changed})


class Turns:
    """What the variables hold at the start of any turn of a loop."""

    def __init__(self, before: State, may_change: Callable[[Variable], bool]) -> None:
        self._before, self._may_change = before, may_change
        self._unknowns: dict[Variable, tuple[Unknown, Content]] = {}

    def read(self, variable: Variable) -> Content:
        before = self._before.read(variable)
        if not self._may_change(variable):
            return before
        if variable not in self._unknowns:
            unknown = Unknown(variable.name.text, is_local=True)
            is_closed = before.value == Value() and not (before.row and before.row.unlisted)
            content = unknown.content(before.names or variable.names, is_closed=is_closed)
            if before.row and before.row.unlisted:
                unlisted = before.row.unlisted[0]._replace(value_of=unknown.content().field)
                content = Content(row=replace(content.row or before.row, unlisted=[unlisted]))
            self._unknowns[variable] = unknown, content._replace(is_result=before.is_result)
        return self._unknowns[variable][1]

    def close(self, end: State) -> None:
        for variable, (unknown, _) in list(self._unknowns.items()):
            unknown.given += [self._before.read(variable), end.read(variable)]


class Write(NamedTuple):
    table: Table
    column: Node
    value: Value
    origin: Origin
    conditions: dict[Node, Origin]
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
    parameters: list[Variable] = field(default_factory=list)
    entries: dict[Variable, Unknown] = field(default_factory=dict)
    """What the variables that it reads held when it was called."""
    finals: dict[Variable, Content] = field(default_factory=dict)
    """What it leaves in its parameters and in the variables that are not its own."""
    own: set[Variable] = field(default_factory=set)
    returned: list[Content] = field(default_factory=list)
    result_sets: list[Content] = field(default_factory=list)
    temporaries: dict[str, Variable] = field(default_factory=dict)
    borrowed: dict[str, Variable | Table | None] = field(default_factory=dict)
    """The temporary tables that it asked its caller for. The summary serves callers that have the same."""
    called_when: Unknown = field(default_factory=lambda: Unknown("the call"))
    guards: tuple[Node, ...] = ()
    """The columns that decide whether the step at hand is run."""
    conditions: dict[Node, Origin] = field(default_factory=dict)
    watchers: list[list[tuple[Variable, Content]]] = field(default_factory=list)
    """Each gathers the assignments of a block, after any of which its handlers may run."""
    pinned: Origin | None = None
    """The place of all that is read, in dynamic SQL that was put together from pieces."""

    def __post_init__(self) -> None:
        self.state = State(self.at_entry)

    def at_entry(self, variable: Variable) -> Content:
        if variable.constant or variable in self.own:
            return variable.constant or Content()
        if variable not in self.entries:
            unknown = self.entries[variable] = Unknown(variable.name.text)
            unknown.given.append(variable.lasting.content() if variable.lasting else _outside(variable.name))
        is_closed = not variable.table or variable.table.complete
        return self.entries[variable].content(variable.names, is_closed=is_closed)

    def read(self, variable: Variable) -> Content:
        return self.state.read(variable)

    def write(self, variable: Variable, content: Content) -> None:
        self.state.assigned[variable] = content
        for watcher in self.watchers:
            watcher.append((variable, content))

    def origin(self, offset: int) -> Origin:
        return self.pinned or self.place.start + offset

    def temporary(self, key: str, table_of: Callable[["Frame"], Table]) -> Variable | Table | None:
        """Find its own temporary table, or else its caller's. Those of a script are stored tables."""
        if key in self.temporaries:
            return self.temporaries[key]
        if not self.procedure:
            return table_of(self) if key in self.place.temporaries else None
        if key not in self.borrowed:
            self.borrowed[key] = self.caller.temporary(key, table_of) if self.caller else None
        return self.borrowed[key]


def _outside(name: Name) -> Content:
    """What comes from outside the input comes from no column, and its logic is its name."""
    return Content(computed([], name.text))
