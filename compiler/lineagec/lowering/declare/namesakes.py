"""Telling declarations of one name apart by their types."""

from collections.abc import Sequence
from typing import TypeVar

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.model.origin import Origin
from lineagec.model.paths import name_and_type
from lineagec.syntax.document import Text

T = TypeVar("T")


def written_type(segment: str, key: Text | None, origin: Origin, problems: Problems) -> str | None:
    """The type that `name[Type]` or the key `type` gives."""
    name, in_brackets = name_and_type(segment)
    if key and in_brackets and key.text != in_brackets:
        message = f"`{name}` is given two types, `{in_brackets}` and `{key.text}`"
        problems.clash(Code.CONFLICTING_DECLARATION, origin, key.origin, message)
    return in_brackets or (key.text if key else None)


def group_by_type(
    name: str, declarations: Sequence[tuple[str | None, Origin, T]], problems: Problems
) -> dict[str | None, list[T]]:
    """Declarations of one name, by the thing that they declare. An untyped one joins its only namesake."""
    types = list(dict.fromkeys(type_name for type_name, _, _ in declarations if type_name))
    groups: dict[str | None, list[T]] = {}
    for type_name, origin, declaration in declarations:
        if type_name is None and len(types) > 1:
            choices = [f"{name}[{each}]" for each in types]
            message = f"`{name}` has no type here, and could be {listing(choices, 'or')}"
            problems.add(Code.AMBIGUOUS_NODE, origin, message, hint="write its type", focus=name)
        groups.setdefault(type_name or next(iter(types), None), []).append(declaration)
    return groups
