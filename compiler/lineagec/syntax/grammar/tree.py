"""Finding and counting brackets, to say where text went wrong."""

import re
from collections.abc import Iterator

CLOSING = {"(": ")", "[": "]", "{": "}"}
OPENING = CLOSING.keys()

_TEXT_OR_BRACKET = re.compile(
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"|#(?<!\S#).*|\$\{\w+\}|([(){}\[\]])'
)


def brackets_in(source: str) -> Iterator[tuple[str, int]]:
    """Each bracket of a text in the grammar, with its position, outside quotes and comments."""
    return ((found[0], found.start()) for found in _TEXT_OR_BRACKET.finditer(source) if found[1])


def is_closed(source: str, opening: int) -> bool:
    """Whether the bracket at this position is closed by one of its own kind."""
    depth = 0
    for bracket, _ in brackets_in(source[opening:]):
        depth += 1 if bracket in OPENING else -1
        if depth == 0:
            return bracket == CLOSING[source[opening]]
    return False


def innermost_open(source: str) -> tuple[str, int] | None:
    """The last bracket that a text in the grammar leaves open."""
    opened: list[tuple[str, int]] = []
    for bracket, position in brackets_in(source):
        if bracket in OPENING:
            opened.append((bracket, position))
        elif opened:
            opened.pop()
    return opened[-1] if opened else None
