"""What the stages report. A Problem has only an origin; it becomes a Finding when it is to be shown."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from lineagec.diagnostics.codes import Code, Severity
from lineagec.diagnostics.sources import SourceMap
from lineagec.model.origin import Origin


class Nearest(NamedTuple):
    """A "did you mean" hint that is searched for only if it is shown."""

    name: str
    candidates: Callable[[], Iterable[str]]
    otherwise: str | None = None


class Note(NamedTuple):
    """A second place."""

    origin: Origin
    label: str


Faults: TypeAlias = Callable[[], Iterable[str]]
"""It words each fault that a message sums up, so that a baseline can tell whether there are more."""


class Problem(NamedTuple):
    code: Code
    origin: Origin
    message: str
    hint: str | Nearest | None = None
    note: Note | None = None
    focus: str | None = None
    """The word to underline, at or after the origin on its line."""
    faults: Faults | None = None


def each_of(names: Iterable[str], before: str, after: str = "") -> Faults:
    """Return the faults of a message that lists these names between these words."""
    every = list(names)
    return lambda: (f"{before}`{name}`{after}" for name in every)


class Problems:
    """Collects problems. One mistake met many times, as in each pair of tables of a flow, is kept once."""

    def __init__(self, sources: SourceMap | None = None) -> None:
        self.sources = sources or SourceMap()
        """The files that the problems are in."""
        self._problems: dict[tuple[Code, Origin, str], Problem] = {}

    def add(
        self,
        code: Code,
        origin: Origin,
        message: str,
        *,
        hint: str | Nearest | None = None,
        note: Note | None = None,
        focus: str | None = None,
        faults: Faults | None = None,
        once: bool = False,
    ) -> None:
        """With `once`, a later problem of this code at this origin is dropped even if its words differ."""
        key = (code, origin, "" if once else message)
        self._problems.setdefault(key, Problem(code, origin, message, hint, note, focus, faults))

    def has(self, code: Code, origin: Origin) -> bool:
        """Whether a problem added with `once` is there already, so that its message need not be worded."""
        return (code, origin, "") in self._problems

    def has_errors(self) -> bool:
        return any(problem.code.severity is Severity.ERROR for problem in self)

    def clash(self, code: Code, one: Origin, other: Origin, message: str, *, hint: str | None = None) -> None:
        """Two places that disagree: the problem sits on the later one."""
        earlier, later = sorted((one, other), key=self.sources.reading_order)
        note = Note(earlier, "the other is here") if earlier != later else None
        self.add(code, later, message, hint=hint, note=note)

    def withdraw(self, code: Code) -> None:
        """Drop the problems of this code, which an error has turned out to explain."""
        self._problems = {key: each for key, each in self._problems.items() if each.code is not code}

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._problems.setdefault((problem.code, problem.origin, problem.message), problem)

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._problems.values())

    def __len__(self) -> int:
        return len(self._problems)
