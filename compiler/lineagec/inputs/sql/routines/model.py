"""The blocks that every dialect's procedural code is read into. SQL and expressions stay tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.tokens import Token

SCHEDULED = {"snowflake": "task", "mysql": "event"}
"""The kind of routine that the database runs by itself, and that nothing can call."""
KINDS = ("procedure", "function", "trigger", "package", *SCHEDULED.values())
Tokens: TypeAlias = Sequence[Token]
Steps: TypeAlias = Sequence["Step"]


class Target(NamedTuple):
    """A variable, or a field of one, that is assigned."""

    parts: tuple[Name, ...]
    is_element: bool = False
    """It is one element of a collection, so the others keep their values."""


class DataType(NamedTuple):
    """As much of a type as tells the fields of a record. A collection counts as one of its elements."""

    fields: Sequence[Name] = ()
    like: QualifiedName = ()
    """The type, table, cursor or variable that has the fields."""
    is_row: bool = False
    """`like` is known to name a table or a cursor, as in `orders%ROWTYPE`."""


class Parameter(NamedTuple):
    name: Name
    type: DataType = DataType()
    default: Tokens = ()
    is_in: bool = True
    is_out: bool = False
    is_variadic: bool = False
    is_table: bool = False


class Argument(NamedTuple):
    value: Tokens
    name: Name | None = None
    is_out: bool = False
    """The call says so, as T-SQL's must."""


@dataclass(frozen=True, eq=False)
class Step:
    offset: int

    def inner(self) -> Steps:
        return ()


@dataclass(frozen=True, eq=False)
class Statement(Step):
    """One SQL statement. Its rows are those of a query, or of RETURNING."""

    tokens: Tokens


@dataclass(frozen=True, eq=False)
class Expression(Step):
    tokens: Tokens
    is_status: bool = False
    """It asks the database how a statement went."""


@dataclass(frozen=True, eq=False)
class Call(Step):
    name: QualifiedName
    arguments: Sequence[Argument] = ()
    status: Target | None = None
    """It takes what the procedure returns."""


@dataclass(frozen=True, eq=False)
class Dynamic(Step):
    """It runs the SQL that an expression spells."""

    text: Tokens
    arguments: Sequence[Argument] = ()
    declarations: Tokens = ()
    """The expression that spells the list of its parameters, as `sp_executesql` takes one."""
    database: Name | None = None
    """The one that it runs in, as with `other.sys.sp_executesql`."""


@dataclass(frozen=True, eq=False)
class Open(Step):
    """It runs the query that a cursor was declared with."""

    cursor: tuple[Name, ...]
    arguments: Sequence[Argument] = ()


@dataclass(frozen=True, eq=False)
class Fetch(Step):
    cursor: tuple[Name, ...]


Source: TypeAlias = Statement | Expression | Call | Dynamic | Open | Fetch
"""The steps that can give a value or rows to another step."""


@dataclass(frozen=True, eq=False)
class Assign(Step):
    """Several targets take a column each, and a single one takes the whole row."""

    targets: Sequence[Target]
    source: Source

    def inner(self) -> Steps:
        return [self.source]


@dataclass(frozen=True, eq=False)
class Insert(Step):
    """It puts the rows of a call, or of OUTPUT, into a table."""

    table: QualifiedName
    columns: Sequence[Name]
    source: Source

    def inner(self) -> Steps:
        return [self.source]


@dataclass(frozen=True, eq=False)
class Result(Step):
    """It gives the caller a value or rows. A RETURN is this and then a jump."""

    source: Source | None
    """None for the present values of the OUT parameters."""

    def inner(self) -> Steps:
        return [self.source] if self.source else ()


@dataclass(frozen=True, eq=False)
class Declare(Step):
    name: Name
    type: DataType = field(default_factory=DataType)


@dataclass(frozen=True, eq=False)
class DeclareType(Step):
    name: Name
    type: DataType
    is_table: bool = False


@dataclass(frozen=True, eq=False)
class DeclareCursor(Step):
    name: Name
    query: Source
    parameters: Sequence[Parameter] = ()
    is_result: bool = False
    """Opening it gives its rows to the caller."""


@dataclass(frozen=True, eq=False)
class Heading(Step):
    """It announces a routine, whose definition need not repeat the defaults."""

    name: QualifiedName
    parameters: Sequence[Parameter]


@dataclass(frozen=True, eq=False)
class Alias(Step):
    name: Name
    variable: Name


class Handler(NamedTuple):
    body: Steps
    counts_rows: bool = False
    """It runs when a query finds no row, or too many."""
    resumes: bool = False
    """The block goes on after it."""


@dataclass(frozen=True, eq=False)
class Block(Step):
    body: Steps
    handlers: Sequence[Handler] = ()
    label: Name | None = None
    has_scope: bool = True
    """What it declares ends with it. T-SQL's variables last to the end of the batch."""

    def inner(self) -> Steps:
        return [*self.body, *(step for handler in self.handlers for step in handler.body)]


@dataclass(frozen=True, eq=False)
class Branch(Step):
    arms: Sequence[tuple[Tokens, Steps]]
    """Each has its condition."""
    otherwise: Steps = ()
    subject: Tokens = ()
    """What a CASE compares with each condition."""

    def inner(self) -> Steps:
        return [*(step for _, body in self.arms for step in body), *self.otherwise]


@dataclass(frozen=True, eq=False)
class Loop(Step):
    """A condition is a step of its body, which jumps out."""

    body: Steps
    label: Name | None = None
    over: Source | None = None
    record: Name | None = None
    """It takes each row of `over` in turn."""
    declares_columns: bool = False
    """Each column of `over` is also a variable, as in Db2."""

    def inner(self) -> Steps:
        return [*filter(None, [self.over]), *self.body]


class To(Enum):
    END = auto()
    """Of the loop or block that has the label, or else of the innermost loop."""
    NEXT_TURN = auto()
    LABEL = auto()
    CALLER = auto()
    HANDLER = auto()


@dataclass(frozen=True, eq=False)
class Jump(Step):
    to: To
    label: Name | None = None


@dataclass(frozen=True, eq=False)
class Label(Step):
    name: Name


@dataclass(frozen=True, eq=False)
class Unreadable(Step):
    reason: str
    what: str = "statement"


class Firing(NamedTuple):
    """What a trigger is on."""

    table: QualifiedName
    rows: Sequence[Name]
    """The names by which its body reads that table."""
    condition: Tokens = ()
    function: QualifiedName = ()
    """PostgreSQL keeps the body in a function."""


@dataclass(frozen=True, eq=False)
class Routine(Step):
    kind: str
    """One of KINDS."""
    name: QualifiedName
    parameters: Sequence[Parameter] = ()
    body: Steps = ()
    returns: DataType = field(default_factory=DataType)
    result: Name | None = None
    """The table variable that a T-SQL function returns."""
    firing: Firing | None = None
    language: str | None = None
    """That of a body which is not SQL."""
    words: frozenset[str] = frozenset()
    """The words of its text in lower case, which tell cheaply what it may use."""
    signature: str = ""
    """The types of its parameters, which tell overloads apart, or `body` for that of a package."""

    replaces: bool = False
    is_temporary: bool = False
    digest: str = ""
    """Equal for two that have the same text, however it is laid out."""

    @property
    def is_for_triggers(self) -> bool:
        return self.returns.like[-1:] == (Name("trigger", "trigger"),)


@dataclass(frozen=True, eq=False)
class DropRoutine(Step):
    name: QualifiedName
    kind: str
    signature: str | None = None
    table: QualifiedName = ()
    """That of a trigger, if the statement names it."""


def walk(steps: Steps) -> Iterator[Step]:
    """Yield the steps and all inside them in the order of the text, but not the bodies of routines."""
    pending = list(reversed(steps))
    while pending:
        yield (step := pending.pop())
        pending += reversed(step.inner())


def walk_all(steps: Steps) -> Iterator[Step]:
    """Yield the steps in the bodies of routines too."""
    for step in walk(steps):
        yield step
        if isinstance(step, Routine):
            yield from walk_all(step.body)
