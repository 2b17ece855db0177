"""Which argument of a call goes to which parameter."""

from collections.abc import Iterator, Sequence

from lineagec.inputs.sql.routines.model import Parameter, Routine
from lineagec.inputs.sql.routines.references import Given


def fits(parameters: Sequence[Parameter], given: Sequence[Given]) -> bool:
    """Overloads are told apart by the number and the names of their parameters, and not by types."""
    needed = sum(each.is_in and not each.default for each in parameters)
    keys = {each.name.key for each in parameters}
    has_room = len(given) <= len(parameters) or any(each.is_variadic for each in parameters)
    return has_room and needed <= len(given) and all(each.name.key in keys for each in given if each.name)


def by_parameter(routine: Routine, given: Sequence[Given]) -> Iterator[list[Given]]:
    """Yield the arguments of each parameter. A call of a function may leave out those that are only OUT."""
    positional = [each for each in given if not each.name]
    skips_out = routine.kind == "function" and len(given) < len(routine.parameters)
    for parameter in routine.parameters:
        named = [each for each in given if each.name and each.name.key == parameter.name.key]
        if named or (skips_out and not parameter.is_in):
            yield named
        else:
            length = len(positional) if parameter.is_variadic else 1
            yield positional[:length]
            del positional[:length]
