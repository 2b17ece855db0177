"""Drawing a tree as lines of text."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def outline(root: T, label: Callable[[T], str], children: Callable[[T], Sequence[T]]) -> Iterator[str]:
    pending = [(root, "", "")]
    while pending:
        item, branch, indent = pending.pop()
        yield branch + label(item)
        for position, child in enumerate(reversed(children(item))):
            fork, trunk = ("├── ", "│   ") if position else ("└── ", "    ")
            pending.append((child, indent + fork, indent + trunk))
