"""The defaults of a routine's parameters."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.routines import model
from lineagec.inputs.sql.routines.frames import Names, Place, Procedure

_CONSTANTS = ("NULL", "TRUE", "FALSE")


def default_may_read(parameter: model.Parameter, dialect: Dialect) -> bool:
    """Most defaults are constants. In T-SQL all are, and a bare word there is a string."""
    names = (each.word for each in parameter.default if each.may_be_name)
    return not dialect.among("tsql") and any(not each.isdigit() and each not in _CONSTANTS for each in names)


class Defaults:
    def __init__(self, dialect: Dialect, names_around: Callable[[Procedure], Names | None]) -> None:
        self._dialect, self._names_around = dialect, names_around
        self._functions: dict[Procedure, list[Procedure | None]] = {}

    def declared(self, procedure: Procedure) -> tuple[Sequence[model.Parameter], Place]:
        """Return its parameters from where they have their defaults, such as a package's specification."""
        own, names = procedure.routine.parameters, self._names_around(procedure)
        headings = [
            (heading.parameters, place)
            for heading, place in (names.headings.get(procedure.name.key, ()) if names else ())
            if [each.name for each in heading.parameters] == [each.name for each in own]
        ]
        # Types tell overloads apart, but one type may be spelled in two ways.
        same = (pair for pair in headings if [each.type for each in pair[0]] == [each.type for each in own])
        choices = [(own, procedure.place), *(list(same) or headings)]
        return max(choices, key=lambda pair: sum(bool(each.default) for each in pair[0]))

    def of(self, procedure: Procedure) -> list[Procedure | None]:
        """A default that may read something is followed as a function that stands beside the routine."""
        if procedure not in self._functions:
            parameters, place = self.declared(procedure)
            self._functions[procedure] = [
                replace(procedure, routine=_returning(each.default, procedure), place=place)
                if default_may_read(each, self._dialect)
                else None
                for each in parameters
            ]
        return self._functions[procedure]


def _returning(expression: model.Tokens, beside: Procedure) -> model.Routine:
    offset = expression[0].start
    body = [model.Result(offset, model.Expression(offset, expression))]
    return model.Routine(offset, "function", beside.routine.name, body=body)
