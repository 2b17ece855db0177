"""What the stages report. A Problem has only a span; it becomes a Finding when it is to be shown."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.model.span import Span


class Nearest(NamedTuple):
    """A "did you mean" hint that is searched for only if it is shown."""

    name: str
    candidates: Callable[[], Iterable[str]]
    otherwise: str | None = None


class Note(NamedTuple):
    """A second place."""

    span: Span
    label: str


class Problem(NamedTuple):
    code: Code
    span: Span
    message: str
    hint: str | Nearest | None = None
    note: Note | None = None
    focus: str | None = None
    """The word to underline, at or after the span on its line."""


class Problems:
    """Collects problems. One mistake met many times, as in each pair of tables of a flow, is kept once."""

    def __init__(self) -> None:
        self._problems: dict[tuple[Code, Span, str], Problem] = {}

    def add(
        self,
        code: Code,
        span: Span,
        message: str,
        *,
        hint: str | Nearest | None = None,
        note: Note | None = None,
        focus: str | None = None,
        once: bool = False,
    ) -> None:
        """With `once`, a later problem of this code at this span is dropped even if its words differ."""
        key = (code, span, "" if once else message)
        self._problems.setdefault(key, Problem(code, span, message, hint, note, focus))

    def has(self, code: Code, span: Span) -> bool:
        """Whether a problem added with `once` is there already, so that its message need not be worded."""
        return (code, span, "") in self._problems

    def clash(self, code: Code, one: Span, other: Span, message: str, *, hint: str | None = None) -> None:
        """Two places that disagree: the problem sits on the later one."""
        earlier, later = sorted((one, other))
        note = Note(earlier, "the other is here") if earlier != later else None
        self.add(code, later, message, hint=hint, note=note)

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._problems.setdefault((problem.code, problem.span, problem.message), problem)

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._problems.values())

    def __len__(self) -> int:
        return len(self._problems)
