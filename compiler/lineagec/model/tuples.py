"""A quicker way to make the named tuples of which there is one for each token, column or edge."""

from collections.abc import Callable, Sequence
from types import MethodType
from typing import TypeVar

_T = TypeVar("_T", bound=tuple[object, ...])


def maker_of(kind: type[_T]) -> Callable[[Sequence[object]], _T]:
    """Return a function that is given every field, and takes half the time of the class's constructor."""
    return MethodType(tuple.__new__, kind)
